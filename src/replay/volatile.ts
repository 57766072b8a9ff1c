// What changes from run to run in a request, without changing what is asked.

/** Members that name a run, a user or a cache position. */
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

/** How the instructions of Codex, Claude Code, opencode, pi and Gemini CLI say who is speaking. */
const AGENTS = [
  /^You are Codex\b|running in the Codex CLI/m,
  /^You are (?:Claude Code|a Claude agent)\b|^x-anthropic-billing-header:/m,
  /^You are opencode\b|<env>\s*Working directory:/im,
  /operating inside pi\b/,
  /^You are (?:Gemini CLI\b|an? (?:non-)?interactive CLI agent specializing)/m,
];

export const isKnownAgent = (instructions: string): boolean => AGENTS.some((agent) => agent.test(instructions));

const MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*';
const WEEKDAY = '(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?';
const SEGMENT = String.raw`[\w.@+~-][\w.@+~-]*`;

/** A folder differs from one machine to the next. The name of a file in it does not. */
const PATHS = new RegExp(
  String.raw`(?<![\w:/.<-])(?:/${SEGMENT}){2,256}|/root\b|\b[A-Za-z]:(?:\\+${SEGMENT}){1,256}`,
  'g',
);
const FILE_NAME = /(?<=[\\/])[^\\/][^\\/]*\.[a-z]{1,5}\.?$|\.$/;

const IDS = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<![0-9a-z])(?=\d*[a-f])[0-9a-f]{16}[0-9a-f]*\b/gi;

const MACHINE_FACTS = [
  /(?<=^\W*(?:OS Version|Platform|Shell|Is a git repository|Is directory a git repo|My operating system is|Be aware: OS):).*/gm,
  /(?<=^\W*(?:(?:Primary |Current )?working directory:|Current date(?: and time)?:|Today's date(?::| is))).*/gim,
  /(?<=^gitStatus:)[\s\S]*/gm,
  PATHS,
];

const TOOL_OUTPUT = [
  PATHS,
  IDS,
  /\b\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?|\b\d\d:\d\d:\d\d\b/g,
  new RegExp(String.raw`\b${WEEKDAY}(?:${MONTH} \d\d?,?|\d\d? ${MONTH}) \d{4}\b`, 'g'),
  /(?<=Wall time: |"duration_seconds": ?|"duration_ms": ?|Process Group PGID: |session ID )[\d.]+/g,
  /(?<=^Chunk ID:).*/gm,
  /(?<=(?:localhost|127\.0\.0\.1):)\d+/g,
];

/** Agents put these anywhere, in the user's turn too. Nobody types them. */
const AGENT_NOTES = [
  /<environment_context>[\s\S]*?<\/environment_context>/g,
  /<env>\s*Working directory:[\s\S]*?<\/env>/g,
  /(?<=^x-anthropic-billing-header:).*/gm,
  /(?<=^# AGENTS\.md instructions for ).*/gm,
];

/** These also hold the user's own files, such as CLAUDE.md, so only what they say of the machine is volatile. */
const MIXED_NOTES = /<(system-reminder|session_context)>[\s\S]*?<\/\1>/g;

/** Whose text it is. `anything` takes all that looks volatile to be so, whoever wrote it. */
export type Author = 'user' | 'agent' | 'tool' | 'id' | 'anything';

const PATTERNS: Record<Author, RegExp[]> = {
  user: AGENT_NOTES,
  agent: [...AGENT_NOTES, ...MACHINE_FACTS],
  tool: [...AGENT_NOTES, ...TOOL_OUTPUT],
  id: [IDS],
  anything: [...AGENT_NOTES, MIXED_NOTES, /<env>[\s\S]*?<\/env>/g, ...MACHINE_FACTS, ...TOOL_OUTPUT],
};

export type Span = [start: number, end: number];

export function spansOf(text: string, patterns: RegExp[], offset = 0): Span[] {
  return patterns.flatMap((pattern) =>
    Array.from(text.matchAll(pattern), ({ 0: found, index }): Span => {
      const kept = pattern === PATHS ? (FILE_NAME.exec(found)?.[0].length ?? 0) : 0;
      return [offset + index, offset + index + found.length - kept];
    }),
  );
}

/** Where a text is volatile. The spans may overlap, and are in no order. */
export function volatileSpans(text: string, author: Author): Span[] {
  const inNotes = Array.from(text.matchAll(MIXED_NOTES), ({ 0: note, index }) => spansOf(note, MACHINE_FACTS, index));
  return [...spansOf(text, PATTERNS[author]), ...inNotes.flat()];
}
