import { type Change, clientSaw, type Note, serverSaw, wholeBody } from '../model/capture';
import type { RuleChoice } from '../model/finding';
import type { HeaderList } from '../model/headers';
import { activate, builtInRules } from '../rules';
import { exampleCapture } from '../rules/example';
import { rewriteCapture } from '../rules/rewrite-capture';
import type { Rule } from '../rules/rule';
import { framingOf } from '../wire/framers';
import { utf8 } from '../wire/text';
import { type BodyInput, bytesIn } from './decode';

export interface RuleInput {
  /** A path such as `/v1/responses`, or a whole URL. It says which API this is. */
  url: string;
  headers?: HeaderList;
  /** JSON, as text or as a value. */
  request?: string | object;
  /** The body of the reply, streamed or whole. */
  reply?: BodyInput;
  status?: number;
}

export interface RuleOutput {
  request: string;
  /** Null when no reply was given. */
  reply: string | null;
  changes: Change[];
  /** A rule that throws changes nothing, and is named here. */
  notes: Note[];
}

/** What the proxy would make of an exchange. A rule is a built-in's id, an id with options, or one of your own. */
export function applyRules(rules: (string | RuleChoice | Rule)[], input: RuleInput): RuleOutput {
  const { url, headers, request = {}, status = 200 } = input;
  const own = rules.filter((rule) => typeof rule === 'object' && 'id' in rule);
  const choices = rules.map((rule) => (typeof rule === 'string' ? { rule } : 'id' in rule ? { rule: rule.id } : rule));
  const blank = exampleCapture('http', { url, headers });
  const sent = wholeBody(bytesIn(typeof request === 'string' ? request : JSON.stringify(request)));
  const reply = input.reply === undefined ? null : wholeBody(bytesIn(input.reply));
  const type = { sse: 'text/event-stream', ndjson: 'application/x-ndjson' }[
    framingOf(undefined, reply?.bytes) as string
  ];
  const rewritten = rewriteCapture(
    {
      ...blank,
      request: { ...blank.request, body: sent },
      response: reply && {
        status,
        statusText: '',
        at: 0,
        headers: [['content-type', type ?? 'application/json']],
        body: reply,
      },
      outcome: 'complete',
    },
    activate(choices, [...builtInRules, ...own]),
  );
  const delivered = clientSaw(rewritten);
  return {
    request: utf8(serverSaw(rewritten).body.bytes),
    reply: delivered && utf8(delivered.body.bytes),
    changes: rewritten.changes,
    notes: rewritten.notes,
  };
}
