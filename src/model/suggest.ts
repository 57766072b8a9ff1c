function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, at) => at);
  for (const [i, letter] of [...a].entries()) {
    const above = row;
    row = [i + 1];
    for (let j = 0; j < b.length; j++)
      row.push(Math.min((above[j + 1] ?? 0) + 1, (row[j] ?? 0) + 1, (above[j] ?? 0) + (letter === b[j] ? 0 : 1)));
  }
  return row.at(-1) ?? 0;
}

/** The known name of which this one may be a misspelling. */
export function nearestName(name: string, known: string[]): string | undefined {
  const typed = name.toLowerCase().slice(0, 100);
  const [nearest] = known
    .map((candidate) => ({ candidate, distance: editDistance(typed, candidate) }))
    .filter(
      ({ candidate, distance }) =>
        distance <= Math.max(2, typed.length / 3) || (typed.length > 3 && candidate.includes(typed)),
    )
    .sort((a, b) => a.distance - b.distance);
  return nearest?.candidate;
}

/** The message for a mistyped name: the nearest known one, or else `otherwise`. */
export function unknownName(kind: string, name: string, known: string[], otherwise: string): string {
  const nearest = nearestName(name, known);
  return `There is no ${kind} ${JSON.stringify(name)}. ${nearest ? `Did you mean ${nearest}?` : otherwise}`;
}

/** `known`, with those first that hold the name or are most like it. */
export function nearestFirst(name: string, known: string[]): string[] {
  const typed = name.toLowerCase().slice(0, 100);
  const distanceTo = (other: string): number => (other.includes(typed) ? 0 : editDistance(typed, other.slice(0, 100)));
  const distances = new Map(known.map((other) => [other, distanceTo(other.toLowerCase())]));
  return [...distances].sort(([, a], [, b]) => a - b).map(([other]) => other);
}
