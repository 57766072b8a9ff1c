import { UserError } from '../../model/errors';
import { asObject, formatPath, isObject, type Json, type JsonObject, type JsonPath, valueAt } from '../../model/json';
import { allParts, emptyPrompt, type Generation, type Loss, type Message, type Prompt } from '../../model/prompt';
import { keyOf } from '../../wire/changes';
import { withValueAt } from '../common/requests/edit-request';
import { type RequestWriter, Source } from '../common/requests/request-writer';

/** A long history loses the same thing in every turn. */
const MOST_OF_ONE_KIND = 20;

export class Losses {
  private readonly places = new Map<string, { material: boolean; paths: (JsonPath | string)[] }>();

  add(place: JsonPath | string, what: string, material: boolean): void {
    const kind = this.places.get(what) ?? { material, paths: [] };
    kind.paths.push(place);
    this.places.set(what, kind);
  }

  list(): Loss[] {
    return [...this.places].flatMap(([what, { material, paths }]) =>
      paths.slice(0, MOST_OF_ONE_KIND).map((path, at) => {
        const more = at === MOST_OF_ONE_KIND - 1 ? paths.length - MOST_OF_ONE_KIND : 0;
        const place = typeof path === 'string' ? path : formatPath(path);
        return { place, what: more > 0 ? `${what} So it is in ${more} more places.` : what, material };
      }),
    );
  }
}

/** These say how a request or an item is sent, stored or billed, and nothing of what the model reads. */
const BOOKKEEPING = new Set(
  `type id status index role model tools execution cache_control cachePoint stream_options store include metadata user
   safety_identifier client_metadata keep_alive anthropic_version stream_id`.split(/\s+/),
);
/** Without these, the answer may be another. */
const MATERIAL =
  /^(logit_bias|(top_)?logprobs|web_search_options|mcp_servers|container|prompt|suffix|audio|(response_?)?modalities|response(Json)?Schema|functions?(_call)?|images|role)$/i;

const saysNothing = (value: Json | undefined): boolean =>
  !value || (typeof value === 'object' && Object.keys(value).length === 0);

/** Text is what every server gives, and an empty object is what switches a search on. */
const asksNothing = (name: string, value: Json | undefined): boolean =>
  name === 'web_search_options'
    ? !value
    : saysNothing(value) || (/modalities$/i.test(name) && /^text$/i.test(`${value}`));

/** The members of what was sent that our own spelling of it lacks: those that no reader understood. */
function findUnread(sent: Json | undefined, ours: Json | undefined, path: JsonPath): JsonPath[] {
  if (sent === ours) return [];
  if (Array.isArray(sent) && Array.isArray(ours) && ours.length === sent.length) {
    return sent.flatMap((each, at) => findUnread(each, ours[at], [...path, at]));
  }
  if (!isObject(sent) || !isObject(ours)) return [];
  const names = new Map(Object.keys(ours).map((name) => [keyOf(sent, name), name]));
  return Object.entries(sent).flatMap(([key, value]) => {
    const holdsMaterial = !BOOKKEEPING.has(key) && Object.keys(asObject(value)).some((name) => MATERIAL.test(name));
    const known = ours[names.get(key) ?? key] ?? (holdsMaterial ? {} : undefined);
    if (known !== undefined) return findUnread(value, known, [...path, key]);
    return asksNothing(key, value) || BOOKKEEPING.has(key) ? [] : [[...path, key]];
  });
}

const malformed = (path: JsonPath, fault: string): UserError =>
  new UserError(`The request's ${formatPath(path)} ${fault}.`);

/** Readers pass over what has the wrong form, which here would send the model a question without its words. */
function refuseMalformed({ path, parts }: Message, sent: Json | undefined): void {
  if (typeof path.at(-1) === 'number' && !isObject(sent)) throw malformed(path, 'is not an object');
  const { content } = asObject(sent);
  if (parts.length === 0 && !saysNothing(content) && typeof content !== 'string' && !Array.isArray(content)) {
    throw malformed([...path, 'content'], 'is neither a text nor a list');
  }
}

/** A message that a request repeats is the same object again, so it is spelled once. */
const unreadByMessage = new WeakMap<Message, { writer: RequestWriter; paths: JsonPath[] }>();

function unreadIn(message: Message, writer: RequestWriter, source: Source): JsonPath[] {
  const known = unreadByMessage.get(message);
  if (known?.writer === writer) return known.paths;
  refuseMalformed(message, source.sent(message));
  const paths = writer
    .arrange({ ...emptyPrompt(), messages: [message] }, source)
    .flatMap((item) => findUnread(source.sent(item), writer.message(item, source), item.path));
  // A role that no reader knows is read as the user's.
  const { role } = asObject(source.sent(message));
  if (message.role === 'user' && role && !/^user$/i.test(String(role))) paths.push([...message.path, 'role']);
  unreadByMessage.set(message, { writer, paths });
  return paths;
}

/** Lists each field of a request that is not in its prompt, and so cannot be written to another API. Refuses a malformed one. */
export function loseUnreadFields(writer: RequestWriter, body: JsonObject, prompt: Prompt, losses: Losses): void {
  const source = new Source(body);
  let head = writer.head(prompt, source);
  const lists = [
    { path: writer.historyAt(body) ?? ['prompt'], read: prompt.messages },
    { path: writer.toolsAt(body), read: prompt.tools },
  ];
  for (const { path, read } of lists) {
    const sent = valueAt(body, path);
    if (read.length === 0 && !saysNothing(sent) && !Array.isArray(sent)) throw malformed(path, 'is not a list');
    head = withValueAt(head, path, true);
  }
  const nameless = prompt.tools.find(({ name }) => !name);
  if (nameless) throw malformed(nameless.path, 'has no name');
  const inTools = prompt.tools
    .filter(({ type }) => type === 'function')
    .flatMap((tool) => findUnread(source.sent(tool), writer.tool(tool, asObject(source.sent(tool))), tool.path));
  const inMessages = prompt.messages.flatMap((message) => unreadIn(message, writer, source));
  for (const path of [...findUnread(body, head, []), ...inMessages, ...inTools]) {
    const name = String(path.at(-1));
    losses.add(path, `The field ${name} has no counterpart.`, MATERIAL.test(name));
  }
}

/** Lists the reasoning and the tools that had to be left out for the server's API to take the prompt. */
export function loseUnfitting(asked: Prompt, fitted: Prompt, losses: Losses): void {
  const kept = new Set([...allParts(fitted), ...fitted.tools].map(({ path }) => path));
  for (const { path } of allParts(asked).filter(({ kind }) => kind === 'reasoning')) {
    if (!kept.has(path)) losses.add(path, 'This server takes only reasoning that it signed.', false);
  }
  const strictOnes = new Set(fitted.tools.filter(({ strict }) => strict).map(({ path }) => path));
  for (const { path, strict } of asked.tools) {
    if (!kept.has(path)) losses.add(path, 'A tool that may not be called is not declared.', false);
    else if (strict && !strictOnes.has(path))
      losses.add(path, "The server is not asked to enforce the tool's schema.", false);
  }
}

/** Each setting in words, and whether the answer depends on it. */
const SETTINGS: [keyof Generation, words: string, material: boolean][] = [
  ['maxTokens', 'The output limit', true],
  ['stop', 'The stop strings', true],
  ['choices', 'The number of replies', true],
  ['toolChoice', 'The choice of tool', true],
  ['output', 'The demand for JSON', true],
  ['parallelCalls', 'The ban on parallel calls', false],
  ['temperature', 'The temperature', false],
  ['topP', 'Top-p sampling', false],
  ['topK', 'Top-k sampling', false],
  ['presencePenalty', 'The presence penalty', false],
  ['frequencyPenalty', 'The frequency penalty', false],
  ['seed', 'The seed', false],
];

function amountOfReasoning({ reasons, effort, reasoningBudget }: Generation): string | number | undefined {
  return reasons === false ? 'off' : (effort ?? reasoningBudget ?? (reasons ? 'on' : undefined));
}

function isUsual({ choices, parallelCalls, toolChoice }: Generation, name: keyof Generation): boolean {
  if (name === 'toolChoice') return toolChoice?.mode !== 'required';
  return name === 'choices' ? choices === 1 : name === 'parallelCalls' && parallelCalls === true;
}

/** Lists each setting that was asked for, and that the written request does not give back when it is read. */
export function loseSettings(asked: Generation, written: Generation, losses: Losses): void {
  for (const [name, words, material] of SETTINGS) {
    if (asked[name] === undefined || isUsual(asked, name)) continue;
    const given = written[name];
    if (given === undefined) losses.add('settings', `${words} could not be passed on.`, material);
    else if (Array.isArray(given) && given.length < (asked.stop?.length ?? 0))
      losses.add('settings', `${words} could not all be passed on.`, material);
    else if (typeof given === 'number' && given !== asked[name])
      losses.add('settings', `${words} became ${given}.`, false);
  }
  const [wanted, given] = [amountOfReasoning(asked), amountOfReasoning(written)];
  if (wanted === undefined || wanted === given) return;
  // An effort and a budget stand for each other, and any amount meets a bare wish to reason.
  const areAmounts = wanted !== 'off' && given !== 'on' && given !== undefined;
  if (areAmounts && (wanted === 'on' || typeof wanted !== typeof given)) return;
  const outcome = given === undefined ? 'could not be passed on' : `became "${given}"`;
  losses.add('settings', `The request to reason, "${wanted}", ${outcome}.`, false);
}
