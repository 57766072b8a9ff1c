const LIMIT = /^(length|model_length|max_tokens|max_output_tokens|model_context_window_exceeded)$/i;

export const isLimit = (reason: string | null): boolean => LIMIT.test(reason ?? '');

export const GAVE_UP = /^(abort(ed)?|network_error|insufficient_system_resource|(server_)?timeout|no_image)$/i;

const WITHHOLDINGS: [reasons: RegExp, what: string][] = [
  [
    /^(content_filter(ed)?|refusal|sensitive|guardrail_intervened|(image_)?(safety|recitation|prohibited_content|other))$/i,
    'stopped the reply with a filter',
  ],
  [/^(blocklist|spii|model_armor|jailbreak|language|error_toxic)$/i, 'stopped the reply with a filter'],
  [
    /^(malformed_\w+|unexpected_tool_call|too_many_tool_calls|schema_enforcement_failed|repetition)$/i,
    'discarded what the model wrote as invalid',
  ],
  [GAVE_UP, 'gave up on the reply'],
  [/^missing_thought_signature$/i, 'gave no answer, because the history lacks a thought signature'],
];

/** What the provider did, if this finish reason says that it withheld the output or part of it. */
export const withholding = (reason: string | null): string | undefined =>
  WITHHOLDINGS.find(([reasons]) => reasons.test(reason ?? ''))?.[1];

/** `stop`, or what another API or a bridge calls it. */
export const isPlainStop = (reason: string | null): boolean =>
  reason !== null && /^(stop|eos(_token)?|end_turn|completed?)$/i.test(reason);

/** Whether a reply with this finish reason ended because the model had said all it meant to. */
export const endedByItself = (reason: string | null): boolean =>
  isPlainStop(reason) || reason === 'tool_calls' || reason === 'function_call';
