import type { Content, Usage } from '../model/block';
import { formatPath } from '../model/json';
import { countShared, type Part, type Prompt, type ToolSpec } from '../model/prompt';
import type { CacheBreak } from '../model/turn';
import { canonicalArguments, canonicalJson, isBillingLine, isCall, textOf } from './content';
import { isInstruction, lengthOf, sizeOf, toolText, totalOf } from './context-size';
import { describeEdit, firstDifference, lineAt, quoteAt } from './excerpt';

/** For a server that reports no usage. */
const CHARACTERS_PER_TOKEN = 4;

export interface PricedPrompt {
  prompt: Prompt;
  usage: Usage | null;
}

/** `kept` is how many characters of the earlier prompt come before it. */
type Difference = Omit<CacheBreak, 'tokens' | 'measured'> & { kept: number };

/**
 * Null when `after` begins with all of `before`. Prompts are read as servers cache them: tools, system text, messages.
 * Reasoning is left out, since servers drop it from old turns themselves, and so is the billing line.
 */
export function findCacheBreak(before: PricedPrompt, after: PricedPrompt): CacheBreak | null {
  const [old, now] = [before.prompt, after.prompt];
  const found = modelDifference(old, now) ?? toolDifference(old, now) ?? textDifference(old, now);
  if (!found) return null;
  const { kept, ...difference } = found;
  const characters = Math.max(1, totalOf(sizeOf(old)));
  const input = before.usage?.input || characters / CHARACTERS_PER_TOKEN;
  const lost = Math.round(input * Math.max(0, 1 - kept / characters));
  const read = after.usage?.cacheRead;
  const measured = read !== undefined && Boolean(before.usage?.input);
  return {
    ...difference,
    tokens: measured ? Math.max(0, Math.min(input, after.usage?.input ?? input) - read) : lost,
    measured,
  };
}

function modelDifference(old: Prompt, now: Prompt): Difference | null {
  if (!old.model || !now.model || old.model === now.model) return null;
  const description = `the model changed from \`${old.model}\` to \`${now.model}\``;
  return { section: 'model', cause: 'changed', description, path: ['model'], kept: 0 };
}

export const toolName = ({ namespace, name }: ToolSpec): string => (namespace ? `${namespace}.${name}` : name);

function toolDifference(old: Prompt, now: Prompt): Difference | null {
  // The server keeps the tools of a stored response.
  if (now.previousResponseId && (now.tools.length === 0 || old.tools.length === 0)) return null;
  const [oldNames, names] = [old.tools.map(toolName), now.tools.map(toolName)];
  let kept = 0;
  for (let at = 0; at < Math.max(oldNames.length, names.length); at++) {
    const [was, is] = [old.tools[at], now.tools[at]];
    const found = (cause: CacheBreak['cause'], description: string): Difference => {
      return { section: 'tools', cause, description, path: is?.path ?? ['tools'], kept };
    };
    if (was && !names.includes(toolName(was))) return found('removed', `the tool \`${toolName(was)}\` was removed`);
    if (!is) return found('removed', 'a repeated tool was removed');
    const tool = `the tool \`${toolName(is)}\``;
    const from = oldNames.indexOf(toolName(is));
    if (!was || from < 0) return found(was ? 'tool-moved' : 'added', `${tool} was added at place ${at + 1}`);
    if (oldNames[at] !== names[at])
      return found('tool-moved', `${tool} moved from place ${from + 1} to place ${at + 1}`);
    const [oldText, text] = [toolText(was), toolText(is)];
    if (oldText !== text) {
      return was.description === is.description && canonicalJson(was.schema) === canonicalJson(is.schema)
        ? found('keys-moved', `the schema of ${tool} has its keys in another order`)
        : found('changed', `${tool} changed from ${describeEdit(oldText, text)}`);
    }
    kept += text.length;
  }
  return null;
}

function textDifference(old: Prompt, now: Prompt): Difference | null {
  const stored = now.previousResponseId !== null;
  const differenceFrom = (message: number): Difference | null => {
    const [was, is] = [readingOf(old, stored, message), readingOf(now, stored, message)];
    return partDifference('system', was.system, is.system, old) ?? partDifference('messages', was.rest, is.rest, old);
  };
  // The whole history is read only to say where in it a difference lies.
  return differenceFrom(countShared(old.messages, now.messages)) && differenceFrom(0);
}

/** With `stored`, the server holds the messages, and only the system field is sent again. */
function readingOf(prompt: Prompt, stored: boolean, from = 0): { system: Part[]; rest: Part[] } {
  const messages = stored ? [] : prompt.messages;
  const firstTurn = messages.findIndex((message) => !isInstruction(message));
  const split = firstTurn < 0 ? messages.length : firstTurn;
  return {
    system: [prompt.system, ...messages.slice(0, split).map((message) => message.parts)].flat().filter(isCached),
    rest: messages.slice(Math.max(split, from)).flatMap((message) => message.parts.filter(isCached)),
  };
}

export const isCached = (part: Content): boolean =>
  part.kind === 'text' ? /\S/.test(part.text) && !isBillingLine(part) : part.kind !== 'reasoning';

function partDifference(section: 'system' | 'messages', was: Part[], is: Part[], old: Prompt): Difference | null {
  // New messages are expected. New system text is not, since the messages come after it.
  const compared = section === 'system' && is.length > was.length ? is : was;
  const at = compared.findIndex((_, index) => !readAlike(was[index], is[index]));
  if (at < 0) return null;
  const [before, after] = [was[at], is[at]];
  const [oldText, text] = [before ? textOf(before) : '', after ? textOf(after) : ''];
  const offset = firstDifference(oldText, text);
  const ahead = sizeOf(old).tools + (section === 'system' ? 0 : lengthOf(readingOf(old, false).system));
  const place = { section, path: after?.path ?? [], kept: ahead + lengthOf(was.slice(0, at)) + offset };
  const whole = section === 'system' ? 'the system prompt' : 'the history';
  if (!after) return { ...place, cause: 'removed', description: `${whole} lost ${quoteAt(oldText, 0)}` };
  if (!before) return { ...place, cause: 'added', description: `${whole} gained ${quoteAt(text, 0)}` };
  const where = section === 'system' ? `line ${lineAt(text, offset)} of ${whole}` : `\`${formatPath(after.path)}\``;
  const edit = oldText === text ? '' : ` from ${describeEdit(oldText, text)}`;
  return { ...place, cause: 'changed', description: `${where} changed${edit}` };
}

function readAlike(before: Part | undefined, after: Part | undefined): boolean {
  if (!before || !after || before.kind !== after.kind) return false;
  if (before.kind === 'other' && after.kind === 'other') return before.media?.data === after.media?.data;
  const [oldText, text] = [textOf(before), textOf(after)];
  if (!isCall(before) || !isCall(after)) return oldText === text || oldText.trim() === text.trim();
  return before.name === after.name && (oldText === text || canonicalArguments(oldText) === canonicalArguments(text));
}
