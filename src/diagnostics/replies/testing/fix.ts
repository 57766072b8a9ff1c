import { decodeCapture } from '../../../dialects';
import type { Capture } from '../../../model/capture';
import type { Finding } from '../../../model/finding';
import { activate, mergeChoices } from '../../../rules';
import { rewriteCapture } from '../../../rules/rewrite-capture';
import { diagnose } from '../..';

export const findingsOf = (capture: Capture): Finding[] => diagnose({ ...decodeCapture(capture), previous: null });

/** The exchange again, after `midstream fix`: with the rules that its findings name, and no others. */
export function fixed(capture: Capture, { lossy = false } = {}): Capture {
  const fixes = findingsOf(capture).map(({ fix }) => fix ?? []);
  const allowed = fixes.filter((fix) => lossy || fix.every((choice) => !choice.lossy));
  return rewriteCapture(capture, activate(mergeChoices(allowed.flat())));
}
