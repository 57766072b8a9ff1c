/** Members that name a run, a user or a cache position, and say nothing about what is asked. */
const VOLATILE_AT_TOP = new Set([
  'metadata',
  'client_metadata',
  'requestMetadata',
  'user',
  'safety_identifier',
  'prompt_cache_key',
  'promptCacheKey',
  'session_id',
  'user_prompt_id',
  'request_id',
]);

export const isVolatileMember = (key: string, depth: number): boolean =>
  key === 'cache_control' ||
  key.startsWith('internal_chat_message_metadata') ||
  (depth === 0 && VOLATILE_AT_TOP.has(key));

const MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*';
const WEEKDAY = '(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?';
const SEGMENT = String.raw`[\w.@+~-]+`;

/** A folder differs from one machine to the next. The name of a file in it does not. */
const fileNameOf = (path: string): string => `<path>${/[\\/]([^\\/]+\.[a-z]{1,5})\.?$/.exec(path)?.[1] ?? ''}`;

/** What agents put in a prompt that changes from run to run. */
const VOLATILE_TEXT: [pattern: RegExp, replace: (found: string) => string][] = [
  [/<(environment_context|env|system-reminder|session_context)>[\s\S]*?<\/\1>/g, () => '<context>'],
  [/^gitStatus: [\s\S]*/m, () => ''],
  [
    /^\W*(?:x-anthropic-billing-header|OS Version|Platform|Shell|Is a git repository|Chunk ID):.*$/gm,
    () => '<machine>',
  ],
  [/[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<![0-9a-z])(?=\d*[a-f])[0-9a-f]{16,}\b/gi, () => '<id>'],
  [new RegExp(String.raw`(?<![\w:/.<-])(?:/${SEGMENT}){2,}|/root\b|\b[A-Za-z]:(?:\\+${SEGMENT})+`, 'g'), fileNameOf],
  [
    /\b\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?|\b\d\d:\d\d:\d\d\b/g,
    () => '<time>',
  ],
  [new RegExp(String.raw`\b${WEEKDAY}(?:${MONTH} \d\d?,?|\d\d? ${MONTH}) \d{4}\b`, 'g'), () => '<time>'],
  [/(?<=Wall time: |"duration_seconds": ?|"duration_ms": ?|Process Group PGID: |session ID )[\d.]+/g, () => '<number>'],
  [/(?<=(?:localhost|127\.0\.0\.1):)\d+/g, () => '<port>'],
];

/** The text with its volatile parts replaced by their kinds. */
export const steadied = (text: string): string =>
  VOLATILE_TEXT.reduce((result, [pattern, replace]) => result.replace(pattern, replace), text).trim();
