import { describe, expect, it } from 'vitest';
import { done, edited, pass } from '../faults/events';
import { ruleFromForm } from '../user-rules/form-rule';
import { set } from '../wire/edit';
import { startRewrite } from './rewrite';

const HEAD = { method: 'POST', url: 'http://127.0.0.1/v1/chat/completions', headers: [['X-Team', 'red']] };
const SSE = { status: 200, headers: [['content-type', 'text/event-stream']] };

const start = (...rules) =>
  startRewrite(
    rules.map((rule, at) => ({ rule: { id: `r${at}`, apis: ['chat'], ...rule }, options: {} })),
    HEAD,
  );
const joined = (pieces) => Buffer.concat(pieces).toString();

function stream(rewriter, head = SSE) {
  const rewrite = start({ reply: () => rewriter });
  const pipe = rewrite.reply(head);
  return {
    rewrite,
    pipe,
    push: (text) => joined(pipe.push(Buffer.from(text))),
    end: (clean = true) => joined(pipe.end(clean)),
  };
}

describe('a request', () => {
  it('goes on without a rule that throws, with the edits of the others', () => {
    const rewrite = start({ request: () => [set(['a'], 2), set(['n', 'x'], 1)] }, { request: () => [set(['b'], 3)] });
    expect(String(rewrite.request(Buffer.from('{"a":1,"n":1.0}')).body)).toBe('{"a":1,"n":1.0,"b":3}');
    expect(rewrite.log.notes).toMatchObject([{ kind: 'rule-failed', rule: 'r0' }]);
    expect(rewrite.log.changes).toEqual([{ rule: 'r1', leg: 'request', count: 1, places: ['b'] }]);
  });

  it.each(['', '{"a":', '[1]'])('that is not a JSON object passes: %j', (body) => {
    expect(start({ request: () => [set(['a'], 1)] }).request(Buffer.from(body))).toBeNull();
  });

  it('gets no header with a line break', () => {
    const rewrite = start({ request: () => ({ body: [], headers: { 'x-a': 'b\r\nx-c: d' } }) });
    expect(rewrite.request(Buffer.from('{}'))).toBeNull();
    expect(rewrite.log.notes).toHaveLength(1);
  });
});

describe('a stream', () => {
  it('forwards each event at once, keeping its other lines and line ends', () => {
    const { push } = stream({ event: (event) => (event.json ? [edited(event, [set(['a'], 2)])] : undefined) });
    expect(push('id: 7\r\ndata:{"a":1,"n":1.0}\r\n\r\n')).toBe('id: 7\r\ndata:{"a":2,"n":1.0}\r\n\r\n');
    expect(push(': ping\n\n')).toBe(': ping\n\n');
  });

  it('releases what a rule held when the rule throws', () => {
    const held = [];
    const event = (event) => (event.json.boom ? event.json.boom.no.such : held.push(event) && []);
    const { push, rewrite } = stream({ event, release: () => held.splice(0).map(pass) });
    expect(push('data: {}\n\n')).toBe('');
    expect(push('data: {"boom":1}\n\ndata: {"z":1}\n\n')).toBe('data: {}\n\ndata: {"boom":1}\n\ndata: {"z":1}\n\n');
    expect([rewrite.log.changes.length, rewrite.log.notes.length]).toEqual([0, 1]);
  });

  it('counts a dropped event as a change', () => {
    const { push, end, pipe } = stream({ event: () => [] });
    expect(push('data: {}\n\n') + end()).toBe('');
    expect(pipe.changed).toBe(true);
  });

  it('ends an unterminated last event before adding another, and passes a cut-off one as it is', () => {
    const finishing = () => stream({ finish: ({ clean }) => (clean ? [done()] : []) });
    const [whole, cut] = [finishing(), finishing()];
    expect(whole.push('data: {}') + whole.end()).toBe('data: {}\n\ndata: [DONE]\n\n');
    expect(cut.push('data: {"a') + cut.end()).toBe('data: {"a');
  });

  it('is recognised under a wrong content type', () => {
    const { push, pipe } = stream(
      { body: () => [], event: (event) => [edited(event, [set(['a'], 2)])] },
      { status: 200, headers: [['content-type', 'application/json']] },
    );
    expect(push('data: {"a":1}\n\n')).toBe('data: {"a":2}\n\n');
    expect(pipe.head.status).toBe(200);
  });
});

describe('a rule made in the form', () => {
  const body = '{"messages":[{"name":"a","content":"x x"},{"content":"y"}]}';
  const apply = (form) =>
    start(ruleFromForm({ id: 'f', leg: 'request', target: 'body', ...form })).request(Buffer.from(body));

  it.each([
    [{ at: 'messages[*].name', action: 'remove' }, '{"messages":[{"content":"x x"},{"content":"y"}]}'],
    [
      { at: 'messages.0.name', action: 'rename', value: 'who' },
      '{"messages":[{"who":"a","content":"x x"},{"content":"y"}]}',
    ],
    [
      { at: '$.messages[*].content', action: 'replace', find: 'x', value: '$&' },
      '{"messages":[{"name":"a","content":"$& $&"},{"content":"y"}]}',
    ],
    [{ at: 'extra["a.b"]', action: 'set', value: [1] }, `${body.slice(0, -1)},"extra":{"a.b":[1]}}`],
  ])('%j', (form, expected) => expect(String(apply(form).body)).toBe(expected));

  it('renames a header', () => {
    expect(apply({ target: 'header', at: 'X-Team', action: 'rename', value: 'x-group' }).headers).toEqual([
      ['x-group', 'red'],
    ]);
  });

  it.each([
    [{ at: 'a[', action: 'remove' }, 'is not a path'],
    [{ at: 'a', action: 'replace' }, 'needs a text to find'],
    [{ target: 'header', at: 'Authorization', action: 'set', value: 'Bearer k' }, 'credential'],
  ])('%j is refused', (form, message) => expect(() => apply(form)).toThrow(message));
});
