import { type RefObject, useEffect } from 'react';
import { useList } from '../state/list';

const NAME = 'found';
const MOST_MARKS = 1000;

/** Each word or "phrase" of a search, whatever its case and whatever stands between its parts. */
function patternOf(typed: string): RegExp | null {
  const terms = (typed.match(/"[^"]*"|[^\s"]+/g) ?? []).flatMap(
    (term) =>
      term
        .replace(/(?<=[a-z\d])(?=[A-Z])/g, ' ')
        .match(/[\p{L}\p{N}]+/gu)
        ?.join('[^\\p{L}\\p{N}]{0,8}') ?? [],
  );
  return terms.length ? new RegExp(terms.join('|'), 'giu') : null;
}

function marksIn(root: Node, pattern: RegExp): Highlight {
  const marks = new Highlight();
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    for (const { index, 0: found } of node.textContent?.matchAll(pattern) ?? []) {
      if (marks.size === MOST_MARKS) return marks;
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + found.length);
      marks.add(range);
    }
  }
  return marks;
}

/** Marks the words that are searched for wherever `pane` shows them. It paints, and changes no element. */
export function useSearchMarks(pane: RefObject<HTMLElement | null>): void {
  const typed = useList(({ filter }) => filter.text ?? '');
  useEffect(() => {
    const [root, pattern] = [pane.current, patternOf(typed)];
    if (!root || !pattern || !CSS.highlights) return;
    const paint = (): void => void CSS.highlights.set(NAME, marksIn(root, pattern));
    const observer = new MutationObserver(paint);
    observer.observe(root, { subtree: true, childList: true, characterData: true });
    paint();
    return () => {
      observer.disconnect();
      CSS.highlights.delete(NAME);
    };
  }, [pane, typed]);
}
