import type { Decoded, Subject } from '../model/decoded';
import { messageOf } from '../model/errors';
import type { Finding, Severity } from '../model/finding';
import type { Check } from './check';
import { refusalChecks } from './refusals/checks';
import { faults } from './registry';
import { asFix } from './rules';

export const checks: Check[] = [...faults.flatMap((fault) => fault.checks), ...refusalChecks];

/** Repeats what the server said, so it gives way to any finding that names the cause. */
const LAST_RESORT = 'server-refused';
/** Has only the server's words to go by, so it gives way to a fault that is known. */
const FROM_THE_WORDS = 'named-part-refused';
/** These say how an error arrived, or repeat it. */
const NAME_NO_CAUSE = [LAST_RESORT, FROM_THE_WORDS, 'error-in-stream', 'error-inside-200', 'error-in-array'];
/** Only guesses, so `fix` should not switch its rules on beside those of a known fault. */
const GUESS = 'stricter-servers-refuse';
const MOST_OF_ONE_KIND = 5;
const RANK: Record<Severity, number> = { error: 0, warning: 1, info: 2 };

/** The findings of one exchange, gravest first. It never throws. */
export function diagnose(subject: Subject): Finding[] {
  const all = subject.serverLeg ? runOnLegs(subject, subject.serverLeg) : runAll(checks, subject);
  const hasKnownCause = all.some(({ id, severity }) => severity === 'error' && !NAME_NO_CAUSE.includes(id));
  const findings = all.filter(({ id }) => !(hasKnownCause && id === FROM_THE_WORDS));
  const explained = findings.some(({ id, severity }) => severity === 'error' && id !== LAST_RESORT);
  // A fix for something beside the refusal, such as a billing line, does not make its cause known.
  const failed = findings.some(({ id }) => id === LAST_RESORT);
  const known = explained || (!failed && findings.some(({ id, fix }) => fix && id !== GUESS));
  return findings
    .filter(({ id }) => !(explained && id === LAST_RESORT) && !(known && id === GUESS))
    .sort((a, b) => RANK[a.severity] - RANK[b.severity]);
}

const runAll = (chosen: Check[], subject: Subject): Finding[] =>
  chosen.filter((check) => check.apis.includes(subject.api)).flatMap((check) => run(check, subject));

function runOnLegs(subject: Subject, serverLeg: Decoded): Finding[] {
  const { previous, capture, response } = subject;
  const hasFailed = Boolean(response?.reply.error);
  const ofServer = checks.filter(({ translated }) => !translated || (translated === 'mended' && hasFailed));
  const ofClient = checks.filter(({ translated }) => translated === 'client');
  // The server's reply is recorded as it came, with the faults that rules then repaired.
  const repairs = new Set(capture.changes.filter(({ leg }) => leg === 'reply').map(({ rule }) => rule));
  // The server never had a turn in the client's API, such as a warm-up that Midstream answered.
  const before = previous?.serverLeg ?? (previous?.api === serverLeg.api ? previous : null);
  const found = runAll(ofServer, { ...serverLeg, previous: before })
    .filter(({ place, fix }) => place?.leg === 'request' || !fix?.every(({ rule }) => repairs.has(rule)))
    .map((finding) =>
      finding.place?.leg === 'reply' ? { ...finding, place: { ...finding.place, served: true as const } } : finding,
    );
  return [...found, ...runAll(ofClient, subject)];
}

function run(check: Check, subject: Subject): Finding[] {
  try {
    // Past the first few, a report is kept only if it adds a graver severity or another fix.
    const shown = new Set<string>();
    return check
      .run(subject)
      .filter((report, at) => {
        const kind = JSON.stringify([report.severity, report.fix]);
        return (at < MOST_OF_ONE_KIND || !shown.has(kind)) && shown.add(kind);
      })
      .map(({ severity, message, affects, place, fix }) => ({
        id: check.id,
        severity,
        message,
        affects: affects ?? check.affects,
        place: place ?? null,
        fix: fix?.length ? fix.map(asFix) : null,
      }));
  } catch (error) {
    const message = `The check ${check.id} could not read this exchange: ${messageOf(error)}`;
    return [{ id: 'check-failed', severity: 'info', message, affects: null, place: null, fix: null }];
  }
}
