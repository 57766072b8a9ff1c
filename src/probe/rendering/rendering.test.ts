import { expect, test } from 'vitest';
import { decodeCapture } from '../../apis';
import { requestOf } from '../../faults/examples/constraints';
import { exampleCapture } from '../../faults/examples/exchange';
import { assistant, call, functionTool, result, text, thought, tool, user } from '../../faults/support/sketch';
import { passagesOf } from '../../service/rendering';
import { renderPrompt } from '.';
import { SERVER_RENDERERS } from './renderers';
import { templateRenderer } from './template-file';

const LOOP = {
  model: 'm',
  system: [text('Be brief.')],
  tools: [functionTool('run')],
  messages: [user('run'), assistant(thought('I will.'), call('c1', { arguments: '{"a":"b"}' })), tool(result('c1'))],
};

const SOUND = {
  tools: '{% for t in tools or [] %}{{ t | tojson }}{% endfor %}',
  reasoning: '{% if m.reasoning_content %}<think>{{ m.reasoning_content }}</think>{% endif %}',
  content: '{{ m.content | trim }}',
  arguments: '{{ c.function.arguments | tojson }}',
};

function template(changes = {}) {
  const parts = { ...SOUND, ...changes };
  const calls = `{% for c in m.tool_calls or [] %}{"name": "{{ c.function.name }}", "arguments": ${parts.arguments} }{% endfor %}`;
  return `${parts.tools}{% for m in messages %}<|{{ m.role }}|>\n${parts.reasoning}${parts.content}${calls}{% endfor %}<|assistant|>`;
}

const subjectOf = (api, sketch) => ({
  ...decodeCapture(exampleCapture(api, { request: requestOf(api, sketch) })),
  previous: null,
});
const render = (source, api = 'chat', sketch = LOOP) =>
  renderPrompt(subjectOf(api, sketch), templateRenderer(source, true), false);
const found = async (...args) => (await render(...args)).findings.map(({ id }) => id);

test.each(['chat', 'responses', 'anthropic', 'gemini', 'ollama'])('links each part of a %s request', async (api) => {
  const rendered = await render(template(), api);
  const cut = (stretches) => stretches.map(({ start, end }) => rendered.text.slice(start, end));
  expect(rendered.findings).toEqual([]);
  expect(cut(rendered.spans)).toEqual(expect.arrayContaining(['Be brief.', 'run', 'I will.', 'passed']));
  expect(cut(rendered.specialTokens)).toEqual(expect.arrayContaining(['<|user|>', '<think>', '</think>']));
  expect(
    passagesOf(rendered)
      .flatMap(({ pieces }) => pieces.map((piece) => piece.text))
      .join(''),
  ).toBe(rendered.text);
});

test.each([
  ['template-drops-tool', { tools: '' }],
  ['template-drops-reasoning', { reasoning: '' }],
  // The user's one word is also the tool's name.
  ['template-drops-message', { content: "{% if m.role != 'user' %}{{ m.content }}{% endif %}" }],
  ['template-encodes-arguments-twice', { arguments: '{{ c.function.arguments | tojson | tojson }}' }],
  ['template-breaks-cache', { tools: `{{ messages | length }}${SOUND.tools}` }],
])('finds %s', async (id, changes) => {
  expect(await found(template(changes))).toEqual([id]);
});

test('reasoning from before the user last spoke may be left out', async () => {
  const later = { ...LOOP, messages: [...LOOP.messages, assistant('Done.'), user('Thanks')] };
  expect(await found(template({ reasoning: '' }), 'chat', later)).toEqual([]);
});

test('a template that the marks change still has its parts found', async () => {
  const { findings, spans } = await render(template({ content: '{{ m.content | length }} {{ m.content }}' }));
  expect(findings).toEqual([]);
  expect(spans.map(({ label }) => label)).toContain('tool result');
});

test.each([
  ['CRLF', template().replaceAll('\n', '\r\n')],
  ['a code fence', `\`\`\`jinja\n${template()}\n\`\`\`\n`],
  ['a configuration', JSON.stringify({ chat_template: [{ name: 'tool_use', template: template() }] })],
])('a template in %s renders the same', async (_, source) => {
  expect((await render(source)).text).toBe((await render(template())).text);
});

test.each([
  ['{{ range .Messages }}{{ end }}', "Go's syntax"],
  ['{"bos_token": "<s>"}', 'no chat_template'],
  ['{{ messages.append(1) }}', 'Midstream cannot render'],
  ['{{ {0: messages}[0] }}', 'Midstream cannot render'],
  ['Hello', 'not a Jinja chat template'],
  ['{% for m in messages %}', 'not valid Jinja'],
  ["{{ raise_exception('No ' ~ messages[0].role) }}", 'fails on this request: No system'],
])('%s is refused with its cause', async (source, cause) => {
  await expect(async () => render(source)).rejects.toThrow(cause);
});

test('vLLM is asked for tokens, and then for their text', async () => {
  const post = async (path, { messages, tokens }) =>
    path === '/tokenize'
      ? { tokens: [...Buffer.from(messages.at(-1).content)] }
      : { prompt: Buffer.from(tokens).toString() };
  const sketch = { messages: [user('One'), user('Two')] };
  const rendered = await renderPrompt(subjectOf('chat', sketch), SERVER_RENDERERS.get('vllm')(post), true);
  expect(rendered).toMatchObject({ text: 'Two', findings: [{ id: 'template-drops-message' }] });
});
