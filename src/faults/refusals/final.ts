import { failureOf } from '../../apis/common/replies/failure';
import type { Decoded } from '../../model/decoded';
import { refusalOf } from './refusal';

/** These are about the account, the load, the size or the time, whatever words come with them. */
const FINAL_STATUSES = [401, 402, 403, 407, 408, 409, 413, 423, 429, 451, 499, 503, 504, 522, 524, 529];

/** The same causes, from servers that answer them with 400 or 500. */
const FINAL_WORDS = new RegExp(
  [
    /(invalid|incorrect|missing|no|expired|valid)\W{1,3}(x-)?api[ _-]?key|api[ _-]?key\W.{0,20}(valid|missing|expired|required|found)/,
    /unauthori[sz]ed|unauthenticated|authentication|permission.denied|access.denied/,
    /credit balance|insufficient.(credits?|balance|funds)|quota|payment|too many requests|usage limit/,
    /timed out|timeout (error|exceeded|occurred|after)|(request|gateway|read|upstream|connect\w*).?timeout|deadline.exceeded/,
    /content.?(filter|policy|management)|moderation|usage polic|\bflagged\b|guardrail|ResponsibleAI|prohibited.content/,
    /(safety|sensitive|unsafe|inappropriate) (system|filter|reasons|content|words)|data.?inspection|content exists risk|敏感/,
    /out of memory|loading model|no models? (is )?loaded/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'i',
);

/** The start of an error tells its kind. The rest may be a copy of the request. */
const TELLING_CHARACTERS = 1000;

/** Whether the server refused for a cause that no change of form can or should get round. */
export function isFinal(decoded: Decoded): boolean {
  const refusal = refusalOf(decoded);
  if (!refusal) return false;
  // A tool or its parameter may be called `create_payment`, and that says nothing of the account.
  const tools = new Set(decoded.request.prompt?.tools.map(({ name }) => name));
  const message = refusal.ownWords
    .slice(0, TELLING_CHARACTERS)
    .replace(/properties\W{1,4}[\w-]+|[\w-]+/g, (word) => (tools.has(word) || /^properties\W/.test(word) ? '' : word));
  const error = { message, code: /^[45]\d\d$/m.exec(message)?.[0] };
  const { kind, status } = failureOf(error, { status: refusal.status, headers: [] });
  return FINAL_STATUSES.includes(status) || kind !== 'other' || FINAL_WORDS.test(message);
}
