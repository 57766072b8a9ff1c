function format(value) {
  if (typeof value === 'string') return value;
  if (!Number.isFinite(value)) return '';
  return value.toLocaleString('en', value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });
}

/** Prints Markdown, which reads as well in a terminal as on a page. */
export function printTable(header, rows) {
  const cells = [header, ...rows].map((row) => row.map(format));
  const widths = header.map((_, column) => Math.max(3, ...cells.map((row) => row[column].length)));
  const rule = widths.map((width) => '-'.repeat(width));
  for (const row of cells.toSpliced(1, 0, rule)) {
    console.log(`| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`);
  }
  console.log();
}

/** A row for each of `titles`, and a column for each subject. */
export function printFigures(titles, bySubject) {
  const subjects = Object.entries(bySubject);
  printTable(
    ['', ...subjects.map(([subject]) => subject)],
    Object.entries(titles).map(([figure, title]) => [title, ...subjects.map(([, figures]) => figures[figure])]),
  );
}

export const atMost = (limit, title, value) => ({ title, value, target: `≤ ${format(limit)}`, holds: value <= limit });
export const atLeast = (limit, title, value) => ({ title, value, target: `≥ ${format(limit)}`, holds: value >= limit });

export function printTargets(targets) {
  printTable(
    ['Target', 'Measured', 'Limit', ''],
    targets.map(({ title, value, target, holds }) => [title, value, target, holds ? 'holds' : 'MISSED']),
  );
}
