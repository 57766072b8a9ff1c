import { type ReactNode, useId } from 'react';
import { useEngine } from '../state/engine';
import { Field, Input } from '../ui/fields';

interface ServerFieldProps {
  label: string;
  placeholder: string;
  required?: boolean;
  value: string;
  onChange(server: string): void;
}

/** Takes a base URL or a route's name, and suggests the routes. */
export function ServerField({ label, ...rest }: ServerFieldProps): ReactNode {
  const routes = useEngine(({ state }) => state?.settings.routes);
  const list = useId();
  return (
    <>
      <Field label={label}>
        <Input list={list} {...rest} />
      </Field>
      <datalist id={list}>
        {routes?.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </>
  );
}
