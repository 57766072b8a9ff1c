import { describe, expect, it } from 'vitest';
import { decodeCapture } from '../apis';
import { serverSaw } from '../model/capture';
import { rewriteCapture } from '../pipeline/rewrite-capture';
import { isConstraint } from './define/constraint';
import { diagnose } from './diagnose';
import { asExchange, writtenIn } from './examples/constraints';
import { exampleCapture } from './examples/exchange';
import { faults } from './registry';
import { activate, parseOptions, safetyOf } from './rules';
import { asReceived, outline, textOf, withFrozenInput } from './testing/harness';

const findingsOf = (capture, id) =>
  diagnose({ ...decodeCapture(capture), previous: null }).filter((found) => [id, 'check-failed'].includes(found.id));

it('lists the rule of each constraint once', () => {
  const constraints = faults.filter(isConstraint);
  expect(faults.flatMap(({ rules }) => rules).filter((rule) => rule.constraint)).toEqual(
    constraints.map(({ rule }) => rule),
  );
});

for (const {
  rule,
  checks: [finding],
  examples,
} of faults.filter(isConstraint)) {
  const cases = examples.flatMap((example) => example.apis.map((api) => writtenIn(api, example)));
  const run = (capture, { options, recall }) =>
    rewriteCapture(capture, [{ rule: withFrozenInput(rule), options: parseOptions(rule, options) }], recall);

  describe(rule.id, () => {
    it('is shown to repair a request of each of its APIs', () => {
      const repaired = new Set(cases.filter(({ becomes }) => becomes).map(({ api }) => api));
      expect(rule.apis.filter((api) => !repaired.has(api))).toEqual([]);
    });

    it('records a loss if, and only if, it is lossy', () => {
      const outcomes = (safety) =>
        cases
          .filter(({ options }) => safetyOf(rule, options) === safety)
          .map((example) => run(exampleCapture(example.api, example), example).losses);
      expect(outcomes('safe').flat()).toEqual([]);
      if (outcomes('lossy').length) expect(outcomes('lossy').flat()).not.toEqual([]);
    });

    it.each(cases)('$title, on $api', (example) => {
      const { api, becomes, refusal } = example;
      const result = run(exampleCapture(api, example), example);
      expect(result.notes).toEqual([]);
      if (!becomes) expect(result.forwarded).toBeNull();
      else {
        const wanted = exampleCapture(api, { ...example, request: becomes });
        expect(outline(result), textOf(serverSaw(result))).toEqual(outline(wanted));
        expect(result.forwarded).not.toBeNull();
        expect(run(asReceived(result), example).changes).toEqual([]);
      }
      if (!refusal || !finding) return;

      const refused = exampleCapture(api, asExchange(example, true));
      const found = findingsOf(refused, finding.id);
      expect(found.map(({ severity }) => severity)).toEqual(becomes ? ['error'] : []);
      if (!becomes) return;
      const fixed = rewriteCapture(refused, activate(found[0].fix), example.recall);
      expect(findingsOf(fixed, finding.id)).toEqual([]);
    });
  });
}
