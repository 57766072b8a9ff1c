import type { Api } from '../../../model/capture';
import type { CarriedError } from './reply-errors';

export const OVERFLOW_CODE = 'context_length_exceeded';
export const OVERFLOW_PHRASE = 'prompt is too long';

const WORDINGS = [
  /maximum (context|prompt|model) length/,
  /exceed(s|ed)? (the )?(\w+'s )?(available |maximum |max )?context/,
  /context[ _](length|size|window|limit)[ _](has been |is |was )?exceed/,
  /(longer|greater|larger) than the (model's )?(maximum )?(context|model) (length|size|window)/,
  /(prompt|input) (is )?too (long|large)/,
  /input token count .{0,30}exceeds the maximum/,
  /prompt token count of \d+ exceeds|prompt exceeds max length|range of input length should be/,
  /exceeds the maximum allowed input length|but the configured context size is/,
  /tokens \+ `max_new_tokens` must be/,
  /too large for model with \d+ maximum context/,
  /exceeded model token limit|context (the )?overflows|reduce the length of the (messages|input)/,
];

export const saysOverflow = (text: string): boolean => WORDINGS.some((wording) => wording.test(text.toLowerCase()));

/** Whether clients of this API will take the error for an overflow, and compact. */
export function isMarkedOverflow(api: Api, { message, fields }: CarriedError): boolean {
  return api === 'anthropic' ? message.toLowerCase().includes(OVERFLOW_PHRASE) : fields.code === OVERFLOW_CODE;
}
