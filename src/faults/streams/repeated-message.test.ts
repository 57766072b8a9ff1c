import { describe, expect, it } from 'vitest';
import { callChunk, chatCall, chatTool, chunk, DONE } from '../examples/replies';
import { cut, run } from '../testing/run';

describe.each([{}, undefined])('a last chunk whose message repeats the deltas, beside the delta %j', (delta) => {
  function mended(rule, deltas, message, request = { tools: [chatTool('read')] }) {
    const last = { choices: [{ index: 0, delta, message, finish_reason: 'stop' }] };
    const { events, reply, capture } = run([rule], 'chat', { request, reply: { events: [...deltas, last, DONE] } });
    return { message: events.at(-2).choices[0].message, blocks: reply.choices[0].blocks, capture };
  }
  const saying = (rule, content) =>
    mended(
      rule,
      cut(content, [3]).map((piece) => chunk({ content: piece })),
      { content },
    );
  const calling = (rule, [id, name, text], request?) =>
    mended(rule, [callChunk(0, id, name, text)], { tool_calls: [chatCall(id, name, text)] }, request);

  it('has its think tags split', () => {
    expect(saying('split-think-tags', '<think>Add.</think>7').message).toEqual({
      content: '7',
      reasoning_content: 'Add.',
    });
  });

  it('has its markup turned into the same call', () => {
    const { message, blocks } = saying(
      'parse-leaked-tool-calls',
      'So.<tool_call>{"name":"read","arguments":{}}</tool_call>',
    );
    expect(message).toMatchObject({ content: 'So.', tool_calls: [chatCall(blocks[1].callId, 'read', '{}')] });
  });

  it.each([
    ['clean-tool-names', ['a', 'functions.read', '{}']],
    ['repair-tool-calls', ['', 'read', '{}']],
    ['repair-tool-arguments', ['a', 'read', '']],
    ['repair-argument-json', ['a', 'read', '{}}']],
  ])('has the call that %s sent', (rule, call) => {
    const { message, blocks } = calling(rule, call);
    expect(message.tool_calls).toEqual([chatCall(blocks[0].callId, 'read', '{}')]);
  });

  it('has the new id of a call', () => {
    const request = { messages: [{ role: 'assistant', tool_calls: [chatCall('a', 'read', '{}')] }] };
    expect(calling('unique-reply-call-ids', ['a', 'read', '{}'], request).message.tool_calls[0].id).toBe('a_r2');
  });

  it('has its reasoning renamed', () => {
    const { message } = mended('rename-reply-reasoning', [chunk({ reasoning: 'Hm.' })], { reasoning: 'Hm.' });
    expect(message).toEqual({ reasoning_content: 'Hm.' });
  });

  it('passes byte for byte when nothing is wrong', () => {
    expect(saying('split-think-tags', 'Seven.').capture.delivered).toBeNull();
    expect(calling('repair-tool-calls', ['a', 'read', '{}']).capture.delivered).toBeNull();
  });
});
