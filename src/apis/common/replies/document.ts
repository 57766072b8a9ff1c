import { isObject, type JsonObject, parseJson } from '../../../model/json';
import { copy, set } from '../../../wire/edit';
import { applyEdits } from '../../../wire/splice';
import { utf8 } from '../../../wire/text';
import { apiOfEvent } from '../../detect';

/** The member under which a gateway has put the reply, as in `{"data": …, "success": true}`. */
export function envelopeOf(body: JsonObject): string | undefined {
  if (apiOfEvent(body, null)) return undefined;
  return Object.entries(body).find(([, value]) => isObject(value) && apiOfEvent(value, null))?.[0];
}

/** The JSON of a whole reply, without an envelope round it or a `[DONE]` after it. */
export function documentIn(text: string): string | undefined {
  const bare = text
    .trim()
    .replace(/data: ?\[DONE\]$/, '')
    .trimEnd();
  const json = parseJson(bare);
  if (!isObject(json)) return undefined;
  const member = envelopeOf(json);
  return member === undefined ? bare : utf8(applyEdits(Buffer.from(bare), json, [set([], copy([member]))]));
}
