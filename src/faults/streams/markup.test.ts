import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { itemEvents } from '../../apis/responses/item-stream';
import { CREATED, callChunk, chunk, completed, completion, DONE, finishedCall, messageItem } from '../examples/replies';
import { cut, run } from '../testing/run';
import { THINK_TAGS } from './support/think-splitter';

const sizes = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 });
const saying = (pieces, finish = 'stop') => ({
  reply: { events: [...pieces.map((content) => chunk({ content })), chunk({}, finish), DONE] },
});
const split = (reasoning, text) => [
  ['reasoning', reasoning],
  ['text', text],
];

describe('split-think-tags', () => {
  const rules = ['split-think-tags'];
  const inside = [{ rule: 'split-think-tags', options: { startInside: true } }];

  it('finds every spelling wherever the chunks fall, and leaves later tags alone', () => {
    fc.assert(
      fc.property(fc.constantFrom(...THINK_TAGS), sizes, ({ open, close }, sizes) => {
        const answer = `Write ${open}x${close} <`;
        const { choices } = run(rules, 'chat', saying(cut(`\n${open}a < b </ c${close}${answer}`, sizes)));
        expect(choices[0]).toEqual(split('a < b </ c', answer));
      }),
    );
  });

  it('passes an answer that starts like a tag byte for byte', () => {
    fc.assert(
      fc.property(fc.constantFrom('\n\n<thinker>', '[THIN] air', '<', '  '), sizes, (text, sizes) => {
        expect(run(rules, 'chat', saying(cut(text, sizes))).capture.delivered).toBeNull();
      }),
    );
  });

  it('forwards each event at once, except while a tag may be opening', () => {
    const { releasedBy } = run(rules, 'chat', saying(['<thi', 'nk>a', 'b', '</think>c', 'd']));
    expect(releasedBy).toEqual([2, 2, 3, 4, 5, 6, 7]);
  });

  it('keeps interleaved choices apart', () => {
    const both = (first, second, finish_reason = null) => ({
      choices: [first, second].map((content, index) => ({ index, delta: { content }, finish_reason })),
    });
    const events = [both('<think>a', '<'), both('</th', 'b>'), both('ink>c', '', 'stop'), DONE];
    expect(run(rules, 'chat', { reply: { events } }).choices).toEqual([split('a', 'c'), [['text', '<b>']]]);
  });

  it('gives up held text when the stream is cut, or a call begins', () => {
    const start = chunk({ content: '<think>a</th' });
    expect(run(rules, 'chat', { reply: { events: [start] } }).choices[0]).toEqual([['reasoning', 'a</th']]);
    const { choices } = run(rules, 'chat', { reply: { events: [start, callChunk(0, 'a', 'read', '{}')] } });
    expect(choices[0]).toEqual([
      ['reasoning', 'a</th'],
      ['read', '{}'],
    ]);
  });

  it('loses no answer when it wrongly starts inside', () => {
    expect(run(inside, 'chat', saying(['Just ', 'this.'])).choices[0].at(-1)).toEqual(['text', 'Just this.']);
    expect(
      run(inside, 'chat', { reply: { body: completion({ content: 'Just this.' }) } }).capture.delivered,
    ).toBeNull();
    expect(run(inside, 'chat', saying(['<think>a</think>b'])).choices[0]).toEqual(split('a', 'b'));
  });

  it('takes other tags, another field, and keeps the content', () => {
    const options = { tags: [{ open: '«', close: '»' }], to: 'reasoning', keep: true };
    const { events } = run([{ rule: 'split-think-tags', options }], 'chat', saying(['«a', 'b»c']));
    expect(events.slice(0, 2)).toEqual([
      chunk({ content: '«a', reasoning: 'a' }),
      chunk({ content: 'b»c', reasoning: 'b' }),
    ]);
  });

  it("splits Ollama's lines", () => {
    const line = (content, done = false) => ({ model: 'm', message: { role: 'assistant', content }, done });
    const { choices, events } = run(rules, 'ollama', {
      reply: { events: [line('<think>'), line('a</think>b', true)] },
    });
    expect(choices[0]).toEqual(split('a', 'b'));
    expect(events.map(({ done, message }) => [done, message.role])).toEqual([
      [false, 'assistant'],
      [false, 'assistant'],
      [true, 'assistant'],
    ]);
  });
});

describe('split-harmony-channels', () => {
  const text = '<|channel|>analysis<|message|>a <| b<|end|><|start|>assistant<|channel|>final<|message|>c<|return|>';

  it('reads the channels wherever the chunks fall', () => {
    fc.assert(
      fc.property(sizes, (sizes) => {
        expect(run(['split-harmony-channels'], 'chat', saying(cut(text, sizes))).choices[0]).toEqual(
          split('a <| b', 'c'),
        );
      }),
    );
  });

  it('moves later Responses items up, and numbers the events again', () => {
    const [message, call] = [messageItem(text), finishedCall('read', '{}')];
    const given = [CREATED, ...itemEvents(message, 0), ...itemEvents(call, 1), completed(message, call)];
    const reply = { events: given.map((event, sequence_number) => ({ ...event, sequence_number })) };
    const { choices, events } = run(['split-harmony-channels'], 'responses', {
      request: { model: 'gpt-oss-20b' },
      reply,
    });
    expect(choices[0]).toEqual([...split('a <| b', 'c'), ['read', '{}']]);
    expect(events.map((event) => event.sequence_number)).toEqual([...events.keys()]);
    expect(events.filter((event) => event.item).map((event) => event.output_index)).toEqual([0, 0, 1, 1, 2, 2]);
  });
});

describe('rename-reply-reasoning', () => {
  const renamed = (options, ...deltas) =>
    run([{ rule: 'rename-reply-reasoning', options }], 'chat', {
      reply: { events: deltas.map((delta) => chunk(delta)) },
    }).events.map((event) => event.choices[0].delta);
  const detail = (text, rest) => ({ reasoning_details: [{ type: 'reasoning.text', text, index: 0, ...rest }] });

  it('writes reasoning_details once', () => {
    const to = 'reasoning_details';
    expect(renamed({ to }, { reasoning: 'a' }, { reasoning: 'b', ...detail('b') })).toEqual([detail('a'), detail('b')]);
  });

  it('does not repeat the text that a signed entry repeats', () => {
    const closing = detail('ab', { signature: 's' });
    const deltas = renamed({}, detail('a'), detail('b'), closing);
    expect(deltas.map((delta) => delta.reasoning_content)).toEqual(['a', 'b', undefined]);
  });

  it('leaves an encrypted entry alone', () => {
    const delta = { reasoning_details: [{ type: 'reasoning.encrypted', data: 'x' }] };
    expect(renamed({}, delta)).toEqual([delta]);
  });
});

it('index-thoughts puts thoughts in their places, also beside their mirrored text', () => {
  const thought = (id, text) =>
    chunk({ tensorzero_extra_content: [{ type: 'thought', id: `${id}`, insert_index: id, text }] });
  const events = [thought(0, 'a'), chunk({ content: 'b' }), callChunk(0, 'c', 'read', '{}'), thought(1, 'd')];
  for (const rules of [['index-thoughts'], ['index-thoughts', 'rename-reply-reasoning']]) {
    expect(run(rules, 'chat', { reply: { events } }).choices[0]).toEqual([
      ...split('a', 'b'),
      ['read', '{}'],
      ['reasoning', 'd'],
    ]);
  }
});
