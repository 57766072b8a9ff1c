/** The items before the first that meets `stops`, or all of them. */
export function takeUntil<Item>(items: readonly Item[], stops: (item: Item) => boolean): Item[] {
  const end = items.findIndex(stops);
  return items.slice(0, end < 0 ? undefined : end);
}

/** Adds an item to the list that a map has under a key. */
export function pushTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** The first item with each key. */
export function distinctBy<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[] {
  const seen = new Set<string>();
  return items.filter((item) => !seen.has(keyOf(item)) && seen.add(keyOf(item)));
}
