import type { ReactNode } from 'react';
import { service } from '../state/service';
import { Callout } from '../ui/badge';
import { Field, Input } from '../ui/fields';
import { useQuery } from '../ui/use-query';

const WITHOUT_ONE = { none: 'The request had none', held: 'The captured one', gone: 'None: the captured one is gone' };
const GONE = 'The key of this request is gone, since keys are never saved. Type one, unless the server needs none.';

/** What becomes of the captured key, as a placeholder, and as a warning while no key is typed in its place. */
export function useCapturedKey(id: number, typed: string): { placeholder: string; warning: ReactNode } {
  const { data: state } = useQuery(() => service.getKeyState({ id }), [id]);
  const warning = state === 'gone' && !typed.trim() && <Callout tone="warning">{GONE}</Callout>;
  return { placeholder: state ? WITHOUT_ONE[state] : '', warning };
}

interface KeyFieldProps {
  /** What happens without one. */
  placeholder: string;
  value: string;
  onChange(key: string): void;
}

export function KeyField(props: KeyFieldProps): ReactNode {
  return (
    <Field label="API key (never saved)">
      <Input type="password" autoComplete="off" {...props} />
    </Field>
  );
}
