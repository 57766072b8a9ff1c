import { editRequest, translateRequest } from '../../apis';
import { diagnose } from '../../faults/diagnose';
import { API_TITLES } from '../../model/apis';
import { serverSaw } from '../../model/capture';
import type { Subject } from '../../model/decoded';
import { UserError } from '../../model/errors';
import { asObject, type JsonObject, parseJson } from '../../model/json';
import type { Prompt, ToolSpec } from '../../model/prompt';
import type { PromptSpan, RenderedPrompt, Stretch } from '../../service/rendering';
import { applyEdits } from '../../wire/splice';
import { utf8 } from '../../wire/text';
import { droppedFindings, encodedTwiceFindings, type Layout, rerenderedFindings } from './findings';
import { type MarkedPart, Marks } from './marks';
import type { Renderer } from './renderers';

/** Forms that only a special token has, and forms that ordinary text has too. */
const SURE_TOKEN = /^<[|｜]|[|｜]>$/;
const TOKEN_FORM = /<[|｜][^\s<>]{1,40}>|<\/?[a-z_][\w:▁.-]{0,40}[|｜]?>|\[\/?[A-Z_]{3,30}\]/g;
const MOST_TOKENS_ASKED = 40;

async function specialTokensIn(
  text: string,
  spans: PromptSpan[],
  isToken: (text: string) => Promise<boolean> | undefined,
): Promise<Stretch[]> {
  const answers = new Map<string, boolean>();
  const tokens: Stretch[] = [];
  let next = 0;
  for (const { 0: found, index: start } of text.matchAll(TOKEN_FORM)) {
    while ((spans[next]?.end ?? Number.POSITIVE_INFINITY) <= start) next++;
    const isInPart = (spans[next]?.start ?? Number.POSITIVE_INFINITY) <= start;
    if (isInPart && !SURE_TOKEN.test(found)) continue;
    if (!answers.has(found) && answers.size < MOST_TOKENS_ASKED)
      answers.set(found, (await isToken(found)?.catch(() => true)) ?? true);
    if (answers.get(found) ?? true) tokens.push({ start, end: start + found.length });
  }
  return tokens;
}

/** For a template that the marks themselves changed. Each part is looked for after the one before, and then anywhere. */
function searched(text: string, parts: MarkedPart[]): Layout {
  const places = new Map<MarkedPart, Stretch>();
  let from = 0;
  for (const part of parts) {
    for (const words of [part.words, JSON.stringify(part.words).slice(1, -1)]) {
      const later = text.indexOf(words, from);
      const start = later < 0 ? text.indexOf(words) : later;
      if (start < 0) continue;
      from = start + words.length;
      places.set(part, { start, end: from });
      break;
    }
  }
  return { text, places };
}

function spansOf({ places }: Layout): PromptSpan[] {
  const spans: PromptSpan[] = [];
  for (const [{ path, label }, place] of [...places].sort(([, a], [, b]) => a.start - b.start)) {
    if (place.end > place.start && place.start >= (spans.at(-1)?.end ?? 0)) spans.push({ ...place, path, label });
  }
  return spans;
}

/** Tools that the server is known to discard before its template runs. A translation would bring them back. */
function discardedTools(subject: Subject, { tools }: Prompt): ToolSpec[] {
  const isWarned = diagnose(subject).some(
    ({ severity, place }) => severity === 'warning' && place?.leg === 'request' && place.path.at(-2) === 'tools',
  );
  return isWarned ? tools.filter(({ type, namespace }) => type !== 'function' || namespace) : [];
}

/** What a template makes of the request that the server received. `isOwn` says that it is that very server's. */
export async function renderPrompt(subject: Subject, renderer: Renderer, isOwn: boolean): Promise<RenderedPrompt> {
  const { api } = subject.serverLeg ?? subject;
  const { prompt, json, problem } = subject.request;
  if (api === 'http' || !prompt) throw new UserError(`This exchange is not a readable model request. ${problem ?? ''}`);
  const request = { api, url: serverSaw(subject.capture).url, body: asObject(json) };
  const original = JSON.stringify(json);
  const spoken = renderer.apis.find((each) => each === api) ?? renderer.apis[0];
  const discarded = isOwn && spoken !== api ? discardedTools(subject, prompt) : [];
  const discardedPaths = new Set(discarded.map(({ path }) => path));

  const bodyOf = (version: Prompt): JsonObject => {
    const tools = version.tools.filter(({ path }) => !discardedPaths.has(path));
    const edits = editRequest(request, prompt, { ...version, tools });
    const body = asObject(parseJson(utf8(applyEdits(Buffer.from(original), request.body, edits))));
    return spoken === api ? body : asObject(parseJson(utf8(translateRequest({ ...request, body }, spoken).bytes)));
  };
  const text = await renderer.render(bodyOf(prompt), spoken);

  const marks = new Marks(prompt, original);
  const layOut = (version: Prompt): Promise<Layout | null> =>
    renderer.render(bodyOf(version), spoken).then(
      (marked) => marks.read(marked),
      () => null,
    );
  const given = marks.read(JSON.stringify(bodyOf(marks.prompt))).places;
  const parts = marks.parts.filter((part) => given.has(part) || discardedPaths.has(part.path));
  const marked = await layOut(marks.prompt);
  const layout = marked?.text === text ? marked : searched(text, parts);
  const missing = parts.filter((part) => !layout.places.has(part) && !marked?.places.has(part));

  const lastTurn = prompt.messages.findLastIndex(({ role }) => role === 'assistant');
  const before = { ...marks.prompt, messages: marks.prompt.messages.slice(0, lastTurn) };
  const earlier = marked && lastTurn > 0 ? await layOut(before) : null;
  const spans = spansOf(layout);
  const translation = `The request was translated from ${API_TITLES[api]} to ${API_TITLES[spoken]} to be rendered. A server's own conversion may differ.`;
  return {
    text,
    source: renderer.source,
    spans,
    specialTokens: await specialTokensIn(text, spans, (found) => renderer.isToken?.(found, prompt.model)),
    findings: [
      ...droppedFindings(missing, prompt),
      ...encodedTwiceFindings(layout),
      ...(earlier && marked ? rerenderedFindings(earlier, marked) : []),
    ],
    notes: spoken === api ? [] : [translation],
  };
}
