import { create } from 'zustand';

const useDrafts = create<Record<string, string | undefined>>(() => ({}));

/** An edited text that outlives its dialog, so that a stray Escape loses nothing. */
export function useDraft(name: string): [draft: string | undefined, setDraft: (draft: string | undefined) => void] {
  return [useDrafts((drafts) => drafts[name]), (draft) => useDrafts.setState({ [name]: draft })];
}
