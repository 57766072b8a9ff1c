const LIMIT = /^(length|model_length|max_tokens|max_output_tokens|model_context_window_exceeded)$/i;
const FILTER =
  /^(content_filter(ed)?|refusal|sensitive|guardrail_intervened|(image_)?(safety|recitation|prohibited_content)|blocklist|spii|model_armor|jailbreak|other)$/i;
const MALFORMED = /^(malformed_\w+|unexpected_tool_call|too_many_tool_calls)$/i;

export const isLimit = (reason: string | null): boolean => LIMIT.test(reason ?? '');
export const isMalformed = (reason: string | null): boolean => MALFORMED.test(reason ?? '');

/** The server withheld the output, or part of it. */
export const isFiltered = (reason: string | null): boolean => FILTER.test(reason ?? '') || isMalformed(reason);
