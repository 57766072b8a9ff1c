import type { ReplyRewriter, RuleReply } from '../../../faults/rule';
import { mendEvents } from '../../../faults/streams/support/mend-blocks';
import { asArray, asObject, isObject, type JsonObject, withValue } from '../../../model/json';
import { numeric } from '../../common/content';
import type { Step } from '../../common/replies/mending';
import { chunkLike } from '../mending';
import { finishReasonOf } from '../read-reply';

type Deltas = JsonObject[] | undefined;

/** Edits the deltas of one choice, streamed or whole. */
export interface ChoiceEditor {
  /**
   * What to send in a delta's place, or a function that gives it once `waits` is false again. The last delta stays in
   * its chunk, and the others get chunks before it.
   */
  see(delta: JsonObject, finish?: string): Deltas | (() => Deltas);
  /** While this is true, chunks wait unedited, so that they can still pass byte for byte if nothing is wrong. */
  waits?(): boolean;
}

interface DeltaEdit {
  at: number;
  index: number;
  member: 'delta' | 'message';
  deltas: Deltas | (() => Deltas);
}

/** Runs one editor for each choice of a reply. A `message` that repeats the deltas is edited as a whole reply is. */
export function editChoices(
  { streamed }: RuleReply,
  create: (streamed: boolean, index: number) => ChoiceEditor,
): ReplyRewriter {
  const editors = new Map<number, ChoiceEditor>();
  const waiting = new Set<ChoiceEditor>();
  const edits = new Map<Step, DeltaEdit[]>();
  let hasDeltas = false;

  function keep(step: Step, edit: DeltaEdit): void {
    edits.set(step, [...(edits.get(step) ?? []), edit]);
  }

  function seeChoice(step: Step, choice: JsonObject, at: number): void {
    const index = numeric(choice.index) ?? at;
    if (!editors.has(index)) editors.set(index, create(streamed, index));
    const editor = editors.get(index) as ChoiceEditor;
    hasDeltas ||= isObject(choice.delta);
    const member = choice.message && !hasDeltas ? 'message' : 'delta';
    const deltas = editor.see(asObject(choice[member]), finishReasonOf(choice));
    if (deltas) keep(step, { at, index, member, deltas });
    if (editor.waits?.()) waiting.add(editor);
    else if (waiting.size > 0) waiting.delete(editor);
    const repeat = hasDeltas && isObject(choice.message) && create(false, index).see(choice.message);
    if (repeat) keep(step, { at, index, member: 'message', deltas: repeat });
  }

  const rewriter = mendEvents({
    see(step) {
      const choices = asArray(step.event.choices);
      for (let at = 0; at < choices.length; at++) seeChoice(step, asObject(choices[at]), at);
    },
    waits: () => waiting.size > 0,
    end: () => waiting.clear(),
    send(step) {
      if (edits.size === 0) return;
      for (const { at, index, member, deltas } of edits.get(step) ?? []) {
        const made = (typeof deltas === 'function' ? deltas() : deltas) ?? [];
        const last = made.pop();
        if (last) step.json &&= withValue(step.json, ['choices', at, member], last);
        step.before.push(...made.map((delta) => chunkLike(step.event, index, delta)));
      }
      edits.delete(step);
    },
  });
  return { ...rewriter, inPlace: false };
}
