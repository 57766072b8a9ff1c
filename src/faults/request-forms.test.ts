import { describe, expect, it } from 'vitest';
import { rewriteCapture } from '../pipeline/rewrite-capture';
import { isConstraint } from './define/constraint';
import { ruleExamples } from './examples/constraints';
import { exampleCapture } from './examples/exchange';
import { faults } from './registry';
import { activate, findRule } from './rules';
import { textOf } from './testing/harness';
import { run } from './testing/run';

/** Each example of a repair in one API, with the request that the repair makes of it. */
function examplesIn(api) {
  return faults
    .flatMap((fault) => {
      if (!isConstraint(fault))
        return fault.rules.flatMap((rule) =>
          rule.examples.filter((each) => each.api === api).map((each) => [rule.id, each]),
        );
      const fitting = fault.examples.filter((example) => example.apis.includes(api));
      return ruleExamples(
        fault.rule,
        fitting.map((example) => ({ ...example, api })),
      ).map((each) => [fault.rule.id, each]);
    })
    .filter(([, { becomes, reply }]) => becomes.request && !reply);
}

const url = '/v1internal:streamGenerateContent?alt=sse';
const wrap = (request) => ({ model: 'm', request });

describe("inside Code Assist's wrapper", () => {
  const cases = examplesIn('gemini').filter(([, { recall }]) => !recall);

  it.each(cases)('%s edits a request as it does a plain one', (rule, { options, request, becomes }) => {
    expect(run([{ rule, options }], 'gemini', { url, request: wrap(request) }).request).toEqual(wrap(becomes.request));
  });

  it('a shortened name is given back in the reply', () => {
    const name = 'long_'.repeat(40);
    const request = wrap({ tools: [{ functionDeclarations: [{ name }] }] });
    const [{ name: short }] = run(['shorten-tool-names'], 'gemini', { url, request }).request.request.tools[0]
      .functionDeclarations;
    const events = [
      { response: { candidates: [{ content: { parts: [{ functionCall: { name: short, args: {} } }] } }] } },
    ];
    expect(short.length).toBeLessThan(name.length);
    expect(run(['shorten-tool-names'], 'gemini', { url, request, reply: { events } }).choices).toEqual([
      [[name, '{}']],
    ]);
  });
});

it('edits a tool that stands in place of its list', () => {
  const schema = { type: 'object', additionalProperties: false };
  const declaring = (more) => ({ tools: { functionDeclarations: { name: 'read', ...more } } });
  const { request } = run(['gemini-json-schema'], 'gemini', { request: declaring({ parameters: schema }) });
  expect(request).toEqual(declaring({ parametersJsonSchema: schema }));
});

describe("under Bedrock's InvokeModel", () => {
  const cases = examplesIn('anthropic').filter(([id]) => findRule(id).apis.includes('bedrock'));

  it.each(cases)("%s edits Claude's request as one for Messages", (rule, { options, request, recall, becomes }) => {
    const version = { anthropic_version: 'bedrock-2023-05-31', messages: [] };
    const sent = exampleCapture('bedrock', {
      url: 'http://localhost:8080/model/claude/invoke',
      request: { ...version, ...request },
    });
    const replies = recall?.replies.map((reply) => ({ ...reply, api: 'bedrock' })) ?? [];
    const { forwarded } = rewriteCapture(sent, activate([{ rule, options }]), { toolOrder: [], ...recall, replies });
    expect(JSON.parse(textOf(forwarded))).toEqual({ ...version, ...becomes.request });
  });
});
