import { isCutOff } from '../../../apis/common/replies/events';
import { clientSaw, serverSaw } from '../../../model/capture';
import { NO_RECALL, type Subject } from '../../../model/decoded';
import type { RuleChoice, Severity } from '../../../model/finding';
import type { JsonObject } from '../../../model/json';
import type { Report } from '../../check';
import type { Emit } from '../../events';
import type { Rule, Sign } from '../../rule';
import { answerOf, atFrame, isSecondHand, isStream, requestOf, shared } from '../../support/answer';
import { clientHas } from '../../support/clients';
import { isPassed } from './payloads';
import { allEvents, type RecordedEvent, tellingEvents } from './recorded-events';

/** The ways in which one fault shows. */
export type Signs = Record<string, Sign>;

interface Outcome {
  sightings: Map<Sign, { frame: number; about: string; count: number }>;
  helps: boolean;
}

/** Runs a rule over events of a recorded reply. */
function play(subject: Subject, rule: Rule, options: JsonObject, events: RecordedEvent[]): Outcome {
  const { api, capture } = subject;
  const [answer, head] = [answerOf(subject), clientSaw(capture)];
  const sightings: Outcome['sightings'] = new Map();
  if (!answer || !head || !rule.apis.includes(api)) return { sightings, helps: false };
  let frame = 0;

  function note(sign: Sign, about = ''): void {
    const sighting = sightings.get(sign) ?? { frame, about, count: 0 };
    sightings.set(sign, { ...sighting, count: sighting.count + 1 });
  }

  const { url, headers } = serverSaw(capture);
  const request = { api, url, headers, body: requestOf(subject), recall: NO_RECALL };
  const [prompt, streamed] = [subject.request.prompt ?? undefined, isStream(answer)];
  const reply = { request, prompt, status: 200, headers: head.headers, streamed, note };
  const rewriter = rule.reply?.(reply, rule.options?.parse(options) ?? {});
  if (!rewriter) return { sightings, helps: false };

  let changed = false;
  let held = 0;
  const count = (emits: Emit[] = []): void => {
    changed ||= !emits.every((emit) => isPassed(emit));
    held -= emits.length;
  };
  if (streamed) {
    for (const event of events.filter((each) => !each.frame.problem && !isCutOff(each.frame))) {
      frame = event.frame.index;
      const emits = rewriter.event?.(event);
      if (emits) held++;
      count(emits);
    }
    count(rewriter.release?.());
    const clean = capture.outcome === 'complete' && !events.some((each) => isCutOff(each.frame));
    if (capture.outcome === 'complete' || capture.outcome === 'upstream-failed') count(rewriter.finish?.({ clean }));
  } else if (events[0]?.json !== undefined || !events[0]?.data?.trim()) {
    const edits = rewriter.body?.(events[0]?.json ?? null) ?? [];
    changed = !Array.isArray(edits) || edits.length > 0;
  }
  const canEdit = rewriter.inPlace === true || (answer.framing !== 'eventstream' && answer.framing !== 'json-array');
  // A reply that goes on may yet be changed, and a second-hand one may not be what the server sent.
  return {
    sightings,
    helps: canEdit && (changed || held !== 0 || capture.outcome === 'open' || isSecondHand(capture)),
  };
}

const GRAVEST_FIRST: Severity[] = ['error', 'warning', 'info'];

/**
 * A rule, run over a recorded reply. A check reports what the rule noted on its way, so the two cannot disagree, and
 * offers the rule only if it changed something.
 */
class Trial {
  private readonly outcomes = new Map<RecordedEvent[], Outcome>();

  constructor(
    private readonly subject: Subject,
    private readonly rule: Rule,
    private readonly options: JsonObject,
  ) {}

  /** The rule with its options, unless it would do nothing: a fault can come in a shape that it does not dare to edit. */
  get fix(): RuleChoice[] | undefined {
    if (!this.over(allEvents).helps) return undefined;
    return [{ rule: this.rule.id, ...(Object.keys(this.options).length > 0 && { options: this.options }) }];
  }

  /** One report for each event at which these signs first showed, since what shows together has one cause. */
  reports(signs: Signs): Report[] {
    const wanted = Object.values(signs);
    if (wanted.length === 0 || this.over(tellingEvents).sightings.size === 0) return [];
    const byFrame = new Map<number, Report>();
    for (const [sign, { frame, about, count }] of this.over(allEvents).sightings) {
      if (!wanted.includes(sign)) continue;
      const [usual, words, habit] = sign;
      const own = habit && clientHas(this.subject, habit) ? 'warning' : usual;
      const message = count > 1 ? words(about).replace(/\.$/, ` (and ${count - 1} more like it).`) : words(about);
      const earlier = byFrame.get(frame);
      byFrame.set(frame, {
        severity: GRAVEST_FIRST.find((severity) => severity === earlier?.severity || severity === own) ?? own,
        message: earlier ? `${earlier.message} ${message}` : message,
        place: atFrame(frame),
        fix: this.fix,
      });
    }
    return [...byFrame.values()];
  }

  /** The same, for signs that the rule meets and cannot mend. */
  beyondRepair(signs: Signs): Report[] {
    return this.reports(signs).map((report) => ({ ...report, fix: undefined }));
  }

  private over(eventsOf: (subject: Subject) => RecordedEvent[]): Outcome {
    const events = eventsOf(this.subject);
    const outcome = this.outcomes.get(events) ?? play(this.subject, this.rule, this.options, events);
    this.outcomes.set(events, outcome);
    return outcome;
  }
}

const trials = shared(() => new Map<string, Trial>());

/** Related checks share one trial. */
export function tried(subject: Subject, rule: Rule, options: JsonObject = {}): Trial {
  const [known, key] = [trials(subject), rule.id + JSON.stringify(options)];
  const trial = known.get(key) ?? new Trial(subject, rule, options);
  known.set(key, trial);
  return trial;
}
