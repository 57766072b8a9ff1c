/** The value that this share of the values is at or below. */
export function quantile(values, share) {
  if (values.length === 0) throw new Error('Nothing was measured.');
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
}

export const median = (values) => quantile(values, 0.5);

/** The median of each figure, over records that have the same figures. */
export const medians = (records) =>
  Object.fromEntries(Object.keys(records[0]).map((figure) => [figure, median(records.map((each) => each[figure]))]));

/** Measures every subject once in each round, so that a slow minute costs them all alike. */
export async function inRounds(rounds, subjects, measure) {
  const records = new Map(subjects.map((subject) => [subject, []]));
  for (let round = 1; round <= rounds; round++) {
    for (const subject of subjects) {
      if (process.stderr.isTTY) process.stderr.write(`Round ${round} of ${rounds}: ${subject}\x1b[K\r`);
      try {
        records.get(subject).push(await measure(subject));
      } catch (cause) {
        throw new Error(`Measuring ${subject} failed.`, { cause });
      }
    }
  }
  return Object.fromEntries([...records].map(([subject, each]) => [subject, medians(each)]));
}

/** Milliseconds on a clock that every process on the machine shares. */
export const clock = () => Number(process.hrtime.bigint() / 1000n) / 1000;

export const together = (count, work) => Promise.all(Array.from({ length: count }, (_, index) => work(index)));
