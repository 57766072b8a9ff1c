import { created, type Emit, pass, type StreamEvent } from '../../../faults/events';
import type { ReplyRewriter } from '../../../faults/rule';
import { mapList, rewritten } from '../../../faults/streams/support/payloads';
import { asArray, asObject, isObject, type JsonObject } from '../../../model/json';
import { changes } from '../../../wire/changes';
import { numeric } from '../../common/content';
import { isDone } from '../../common/replies/events';
import { chunkLike } from '../mending';
import { finishReasonOf } from '../read-reply';

/** One choice of a chunk, or of a whole reply, whose message is then its only delta. */
interface ChoiceStep {
  index: number;
  delta: JsonObject;
  finish: string | null;
}

/** Edits the deltas of one choice, streamed or whole. */
export interface ChoiceEditor {
  /**
   * What to send in a delta's place, or a function that gives it once `waits` is false again. The last delta stays in
   * its chunk, and the others get chunks before it.
   */
  see(step: ChoiceStep): StepEdit | (() => StepEdit);
  /** While this is true, chunks wait unedited, so that they can still pass byte for byte if nothing is wrong. */
  waits?(): boolean;
}

type StepEdit = JsonObject[] | undefined;

const deltaKey = (choice: JsonObject): string => (!isObject(choice.delta) && choice.message ? 'message' : 'delta');

const stepsOf = (payload: JsonObject): ChoiceStep[] =>
  asArray(payload.choices).map((entry, at) => {
    const choice = asObject(entry);
    const finish = finishReasonOf(choice) ?? null;
    return { index: numeric(choice.index) ?? at, delta: asObject(choice[deltaKey(choice)]), finish };
  });

/** Runs one editor for each choice of a reply. */
export function editChoices(create: (index: number) => ChoiceEditor): ReplyRewriter {
  const editors = new Map<number, ChoiceEditor>();
  const waiting = new Set<number>();
  const held: { event: StreamEvent; edits: ReturnType<typeof see> }[] = [];

  function see(payload: JsonObject): ReturnType<ChoiceEditor['see']>[] {
    return stepsOf(payload).map((step) => {
      const editor = editors.get(step.index) ?? create(step.index);
      editors.set(step.index, editor);
      const edit = editor.see(step);
      if (editor.waits?.()) waiting.add(step.index);
      else waiting.delete(step.index);
      return edit;
    });
  }

  /** The chunks to add, and the payload as edited. */
  function edited(payload: JsonObject, edits: ReturnType<typeof see>): [JsonObject[], JsonObject] {
    const before: JsonObject[] = [];
    const after = mapList(payload, 'choices', (choice, at) => {
      const edit = edits[at];
      const deltas = typeof edit === 'function' ? edit() : edit;
      if (!deltas) return choice;
      for (const delta of deltas.slice(0, -1)) before.push(chunkLike(payload, choice.index ?? at, delta));
      return { ...choice, [deltaKey(choice)]: deltas.at(-1) };
    });
    return [before, after];
  }

  function send({ event, edits }: (typeof held)[number]): Emit[] {
    if (!edits.some(Boolean)) return [pass(event)];
    const [before, after] = edited(asObject(event.json), edits);
    return [...before.map((chunk) => created(chunk)), rewritten(event, after)];
  }

  function release(): Emit[] {
    waiting.clear();
    return held.splice(0).flatMap(send);
  }

  return {
    body: (json) => (isObject(json) ? changes(json, edited(json, see(json))[1]) : []),
    event(event) {
      const payload = asObject(event.json);
      const edits = see(payload);
      if (held.length === 0 && waiting.size === 0) return edits.some(Boolean) ? send({ event, edits }) : undefined;
      held.push({ event, edits });
      const isOver = isDone(event.data) || (payload.error && edits.length === 0);
      return waiting.size > 0 && !isOver ? [] : release();
    },
    release,
  };
}
