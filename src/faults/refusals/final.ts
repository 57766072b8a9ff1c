import { failureOf } from '../../apis/common/replies/failure';
import type { Decoded } from '../../model/decoded';
import { anyOf } from '../define/request-check';
import { NOT_THE_REQUEST, refusalOf } from './refusal';

/** The causes of `NOT_THE_REQUEST`, from servers that answer them with 400 or 500. */
const FINAL_WORDS = anyOf(
  /(invalid|incorrect|missing|no|expired|valid)\W{1,3}(x-)?api[ _-]?key|api[ _-]?key\W.{0,20}(valid|missing|expired|required|found)/,
  /unauthori[sz]ed|unauthenticated|authentication|permission.denied|access.denied/,
  /credit balance|insufficient.(credits?|balance|funds)|quota|payment|too many requests|usage limit|余额|欠费|额度/,
  /timed out|timeout (error|exceeded|occurred|after)|(request|gateway|read|upstream|connect\w*).?timeout|deadline.exceeded/,
  /content.?(filter|policy|management)|moderation|usage polic|\bflagged\b|guardrail|ResponsibleAI|prohibited.content/,
  /(safety|sensitive|unsafe|inappropriate) (system|filter|reasons|content|words)|data.?inspection|content exists risk|high risk|_sensitive|敏感|违规/,
  /out of memory|loading model|no models? (is )?loaded/,
);

/**
 * What an error is about when it is not about the request: the account, the place, the load or the server's health.
 * Such an error may still name a feature that the account lacks, so it rules out only guessing.
 */
const OTHER_SUBJECTS = anyOf(
  /\b(account|organi[sz]ation|subscription|billing|credentials?|credits|your plan|usage|expired|suspended|sign in)\b/,
  /budget.{0,20}exceeded|user location|\b(region|country|policy|terms of)\b|渠道|负载|繁忙|账[户号]/,
  /\b(busy|capacity|temporar\w+|maintenance|decommissioned|CUDA)\b|try again later|load (the )?model|process has terminated/,
  /\bmodel.(is.)?not.(supported|available)(?! (for|with|on|in|by))/,
);

/** The start of an error tells its kind. The rest may be a copy of the request. */
const TELLING_CHARACTERS = 1000;

/** A tool or its parameter may be called `create_payment`, and that says nothing of the account. */
function tellingWords(decoded: Decoded): string {
  const tools = new Set(decoded.request.prompt?.tools.map(({ name }) => name));
  return (refusalOf(decoded)?.ownWords ?? '')
    .slice(0, TELLING_CHARACTERS)
    .replace(/properties\W{1,4}[\w-]+|[\w-]+/g, (word) => (tools.has(word) || /^properties\W/.test(word) ? '' : word));
}

/** Whether the server refused for a cause that no change of form can or should get round. */
export function isFinal(decoded: Decoded): boolean {
  const refusal = refusalOf(decoded);
  if (!refusal) return false;
  const message = tellingWords(decoded);
  const error = { message, code: /^[45]\d\d$/m.exec(message)?.[0] };
  const { kind, status } = failureOf(error, { status: refusal.status, headers: [] });
  return NOT_THE_REQUEST.includes(status) || status === 413 || kind !== 'other' || FINAL_WORDS.test(message);
}

/** Whether nothing but a part of the request that the words name is worth changing. */
export const isBesideForm = (decoded: Decoded): boolean =>
  isFinal(decoded) || OTHER_SUBJECTS.test(tellingWords(decoded).replace(/https?:\S+/g, ''));
