import { useEffect, useRef, useState } from 'react';
import { messageOf } from '../../src/model/errors';
import { coalesce } from '../state/coalesce';

export interface Query<Data> {
  /** Undefined until the first answer. It stays while a later one is awaited. */
  data: Data | undefined;
  error: string | null;
  reload(): void;
}

/** Runs `load`, and again whenever the JSON of `key` changes. Only one call is under way at a time. */
export function useQuery<Data>(load: () => Promise<Data>, key: readonly unknown[]): Query<Data> {
  const [answer, setAnswer] = useState<Omit<Query<Data>, 'reload'>>({ data: undefined, error: null });
  const latest = useRef(load);
  latest.current = load;
  const [reload] = useState(() =>
    coalesce(async () => {
      try {
        setAnswer({ data: await latest.current(), error: null });
      } catch (error) {
        setAnswer({ data: undefined, error: messageOf(error) });
      }
    }),
  );
  const signature = JSON.stringify(key);
  useEffect(() => void reload(), [signature]);
  return { ...answer, reload };
}
