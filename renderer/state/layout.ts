import { create } from 'zustand';
import { createJSONStorage, persist, type StateStorage } from 'zustand/middleware';

export const THEMES = ['system', 'light', 'dark'] as const;

interface Layout {
  theme: (typeof THEMES)[number];
  listWidth: number;
  rulesWidth: number;
  /** In a wide window the rules are a pane; in a narrow one they are a drawer, which starts shut. */
  rulesPane: boolean;
  rulesDrawer: boolean;
  narrow: boolean;
  /** Above a conversation. */
  timeline: boolean;
}

const YEAR_SECONDS = 365 * 24 * 60 * 60;

function setCookie(name: string, value: string, seconds: number): void {
  // biome-ignore lint/suspicious/noDocumentCookie: the first paint needs the value, and the Cookie Store API is asynchronous.
  document.cookie = `${name}=${encodeURIComponent(value)}; max-age=${seconds}; samesite=strict`;
}

/** The page's port is new at each start. Local storage belongs to one port, and a cookie to all of them. */
const cookies: StateStorage = {
  getItem(name) {
    const pair = document.cookie.split('; ').find((each) => each.startsWith(`${name}=`));
    return pair ? decodeURIComponent(pair.slice(name.length + 1)) : null;
  },
  setItem: (name, value) => setCookie(name, value, YEAR_SECONDS),
  removeItem: (name) => setCookie(name, '', 0),
};

const narrowWindow = matchMedia('(max-width: 1040px)');

export const useLayout = create<Layout>()(
  persist(
    (): Layout => ({
      theme: 'system',
      listWidth: 320,
      rulesWidth: 300,
      rulesPane: true,
      rulesDrawer: false,
      narrow: narrowWindow.matches,
      timeline: true,
    }),
    {
      name: 'midstream.layout',
      storage: createJSONStorage(() => cookies),
      partialize: ({ narrow: _narrow, rulesDrawer: _drawer, ...remembered }) => remembered,
    },
  ),
);

narrowWindow.addEventListener('change', ({ matches }) => useLayout.setState({ narrow: matches, rulesDrawer: false }));

export const rulesShown = (layout: Layout): boolean => (layout.narrow ? layout.rulesDrawer : layout.rulesPane);

export function showRules(shown: boolean): void {
  useLayout.setState(({ narrow }) => (narrow ? { rulesDrawer: shown } : { rulesPane: shown }));
}

const MOST_FOCUS_FRAMES = 120;

/** Waits for the element, since it may be in a pane that is only now being opened. */
export function focusSoon(id: string, frames = MOST_FOCUS_FRAMES): void {
  requestAnimationFrame(() => {
    const element = document.getElementById(id);
    if (element) element.focus();
    else if (frames > 0) focusSoon(id, frames - 1);
  });
}
