import { selectExchange, useSelection } from './selection';

/** The open exchange and its view live in the URL's fragment, so a reload comes back to them. */
export function keepSelectionInUrl(): void {
  const restore = (url: string): void => {
    const [, id, tab] = /^#(\d+)(?:\/([\w-]+))?$/.exec(new URL(url).hash) ?? [];
    if (id) selectExchange(Number(id), { tab });
  };
  restore(location.href);
  // The event comes a moment late, and by then the fragment may have been written again below.
  window.addEventListener('hashchange', ({ newURL }) => restore(newURL));
  // The desktop app sends this after it has opened a file.
  window.addEventListener(
    'midstream:select',
    (event) => event instanceof CustomEvent && selectExchange(Number(event.detail)),
  );
  useSelection.subscribe(({ id, tab, following }) => {
    const hash = id === null || following ? '' : `#${id}/${tab}`;
    if (hash !== location.hash) history.replaceState(null, '', location.href.replace(/#.*|$/, hash));
  });
}
