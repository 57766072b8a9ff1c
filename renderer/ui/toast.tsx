import type { ReactNode } from 'react';
import { create } from 'zustand';
import { messageOf } from '../../src/model/errors';
import { Callout, type Tone } from './badge';

const MOST_TOASTS = 3;
const useToasts = create<{ key: number; message: string; tone: Tone }[]>(() => []);
let nextKey = 0;

export function toast(message: string, tone: Tone = 'ok'): void {
  const key = nextKey++;
  useToasts.setState((shown) => [...shown, { key, message, tone }].slice(-MOST_TOASTS), true);
  const remove = (): void => useToasts.setState((shown) => shown.filter((item) => item.key !== key), true);
  setTimeout(remove, tone === 'ok' ? 3500 : 9000);
}

/** Runs something the user asked for, and tells them if it fails. Resolves with undefined then. */
export async function attempt<Result>(action: () => Result): Promise<Awaited<Result> | undefined> {
  try {
    return await action();
  } catch (error) {
    toast(messageOf(error), 'error');
    return undefined;
  }
}

export function Toasts(): ReactNode {
  return (
    <section className="toasts" aria-label="Messages" aria-live="polite">
      {useToasts().map(({ key, message, tone }) => (
        <Callout key={key} tone={tone}>
          {message}
        </Callout>
      ))}
    </section>
  );
}
