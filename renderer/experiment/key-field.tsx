import type { ReactNode } from 'react';
import type { Api } from '../../src/model/capture';
import { type HeaderList, headerValue } from '../../src/model/headers';
import type { ExchangeDetail } from '../../src/service/captures';
import { Field, Input } from '../ui/fields';
import { KEY_HEADERS } from './snippets/request';

const USUAL_HEADER: Partial<Record<Api, string>> = { anthropic: 'x-api-key', gemini: 'x-goog-api-key' };

/** The key in each header where the client had one, or else where its API expects it. */
export function keyHeaders({ api, request }: ExchangeDetail, key: string): HeaderList {
  const secret = key.trim();
  if (!secret) return [];
  const used = KEY_HEADERS.filter((name) => headerValue(request.headers, name) !== undefined);
  const names = used.length > 0 ? used : [USUAL_HEADER[api] ?? 'authorization'];
  return names.map((name) => [name, name === 'authorization' ? `Bearer ${secret}` : secret]);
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
