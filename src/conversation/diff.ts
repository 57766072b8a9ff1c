import { diffArrays } from 'diff';
import type { Content } from '../model/block';
import { clientSaw, serverSaw } from '../model/capture';
import type { Decoded } from '../model/decoded';
import { asObject, formatPath, type Json } from '../model/json';
import { shownJson, shownValue, withDigits } from '../model/long-integers';
import { isInstruction, type Prompt } from '../model/prompt';
import type { CacheBreak, DiffEntry, DiffSection } from '../model/turn';
import { markLongIntegers } from '../wire/exact-integers';
import { utf8 } from '../wire/text';
import { canonicalArguments, digest } from './content';
import { toolName } from './context-size';
import { isCached } from './prefix';
import { sealsOf } from './similarity';

/** Past this many edits two lists have little in common, and are compared by place. */
const MOST_EDITS = 2000;

/** One thing in a section. Two items of one `slot` are versions of each other. */
interface Item {
  slot: string;
  label: string;
  text: string;
  cached?: boolean;
  thought?: boolean;
}

/** What differs between two exchanges, in the order in which a model reads it. */
export function diffExchanges(before: Decoded, after: Decoded, broken: CacheBreak | null): DiffSection[] {
  const countsReasoning = broken?.cause === 'reasoning' || broken?.cause === 'past-reasoning';
  const readers: [DiffSection['name'], (decoded: Decoded) => Item[]][] = [
    ['request', requestItems],
    ['tools', ({ request }) => toolItems(request.prompt)],
    ['system', ({ request }) => messageItems(request.prompt).system],
    [
      'messages',
      ({ request }) =>
        messageItems(request.prompt).rest.map((item) => (item.thought ? { ...item, cached: countsReasoning } : item)),
    ],
    ['reply', replyItems],
  ];
  return readers
    .map(([name, read]) => ({ name, entries: diffItems(read(before), read(after)) }))
    .filter((section) => section.entries.length > 0);
}

const named = (label: string, value: Json | undefined): Item => ({
  slot: label,
  label,
  text: shownValue(value ?? null),
});

function requestItems({ capture, request: { prompt, json } }: Decoded): Item[] {
  const { method, url, headers, body } = serverSaw(capture);
  const fields = prompt
    ? {
        ...prompt.parameters,
        model: prompt.model,
        stream: prompt.stream,
        previous_response_id: prompt.previousResponseId,
      }
    : asObject(json);
  const items = [
    ...Object.entries(fields).flatMap(([key, value]) => (value === null ? [] : named(key, value))),
    ...headers.map(([name, value]) => named(`header ${name.toLowerCase()}`, value)),
  ].filter((item) => item.label !== 'header content-length');
  const unread = !prompt && fields !== json && body.bytes.length > 0 ? [named('body', utf8(body.bytes))] : [];
  return [named('URL', `${method} ${url}`), ...items.sort((a, b) => a.label.localeCompare(b.label)), ...unread];
}

const toolItems = (prompt: Prompt | null): Item[] =>
  (prompt?.tools ?? []).map((tool) =>
    named(toolName(tool), { type: tool.type, description: tool.description, schema: tool.schema }),
  );

function describePart(part: Content): { what: string; text: string } {
  if (part.kind === 'tool_call')
    return { what: `call of ${part.name}`, text: withDigits(canonicalArguments(markLongIntegers(part.arguments))) };
  if (part.kind !== 'other') return { what: part.kind.replace('_', ' '), text: part.text };
  const { type, media, wire } = part;
  return {
    what: type,
    text: shownJson(media?.data ? { type: media.type, data: digest(media.data) } : (wire ?? {})),
  };
}

function partItem(part: Content, role: string, place: string): Item {
  const seals = sealsOf(part).map((seal) => `\n[signature ${digest(seal).slice(0, 8)}]`);
  const { what, text } = describePart(part);
  const slot = part.kind === 'text' ? `${role} text` : what;
  return {
    slot,
    label: `${place} · ${slot}`,
    text: text + seals.join(''),
    cached: isCached(part),
    thought: part.kind === 'reasoning',
  };
}

function messageItems(prompt: Prompt | null): { system: Item[]; rest: Item[] } {
  const system = (prompt?.system ?? []).map((part) => partItem(part, 'system', formatPath(part.path)));
  const rest: Item[] = [];
  for (const message of prompt?.messages ?? []) {
    const section = rest.length === 0 && isInstruction(message) ? system : rest;
    for (const part of message.parts) section.push(partItem(part, message.role, formatPath(part.path.slice(0, 2))));
  }
  return { system, rest };
}

function replyItems({ api, capture, response }: Decoded): Item[] {
  if (!response) return [];
  const { choices, error, usage } = response.reply;
  const facts = { status: clientSaw(capture)?.status, error: error?.message, finish: choices[0].finishReason };
  return [
    ...Object.entries(facts).flatMap(([label, value]) => (value ? named(label, value) : [])),
    ...choices[0].blocks.map((block) => partItem(block, 'assistant', `block ${block.index}`)),
    ...(usage ? [named('usage', JSON.stringify(usage))] : []),
    ...(api === 'http' ? [named('body', response.frames.map((frame) => frame.data ?? '').join('\n'))] : []),
  ];
}

const same = (a: Item, b: Item): boolean => a.slot === b.slot && a.text === b.text;

function diffItems(before: Item[], after: Item[]): DiffEntry[] {
  const runs = diffArrays(before, after, { comparator: same, maxEditLength: MOST_EDITS }) ?? [
    { removed: true, added: false, value: before },
    { removed: false, added: true, value: after },
  ];
  const gone = runs.flatMap((run) => (run.removed ? run.value : []));
  const come = runs.flatMap((run) => (run.added ? run.value : []));
  const origins = new Map<Item, Item>();
  const claimed = new Set<Item>();
  const claim = (item: Item, among: Item[], fits: (old: Item, item: Item) => boolean): void => {
    const origin = origins.has(item) ? undefined : among.find((old) => !claimed.has(old) && fits(old, item));
    if (!origin) return;
    origins.set(item, origin);
    claimed.add(origin);
  };
  for (const item of come) claim(item, gone, same);
  for (const [at, run] of runs.entries()) {
    const replaced = run.added && runs[at - 1]?.removed ? (runs[at - 1]?.value ?? []) : [];
    for (const item of run.value) claim(item, replaced, (old) => old.slot === item.slot);
  }

  // What replaced a stretch is listed before what was left over from it.
  const listed = runs.map((run, at) => {
    if (run.removed && runs[at + 1]?.added) return runs[at + 1] ?? run;
    return run.added && runs[at - 1]?.removed ? (runs[at - 1] ?? run) : run;
  });
  return listed.flatMap((run): DiffEntry[] => {
    if (!run.added && !run.removed) return [{ change: 'same', count: run.value.length }];
    return run.value.flatMap((item): DiffEntry[] => {
      const { label, text, cached = true } = item;
      if (run.removed) return claimed.has(item) ? [] : [{ change: 'removed', label, before: text, after: '', cached }];
      const origin = origins.get(item);
      if (!origin) return [{ change: 'added', label, before: '', after: text, cached }];
      if (!same(origin, item)) return [{ change: 'changed', label, before: origin.text, after: text, cached }];
      const places = `from place ${before.indexOf(origin) + 1} to ${after.indexOf(item) + 1}`;
      return [{ change: 'moved', label: `${label}, ${places}`, before: '', after: text, cached }];
    });
  });
}
