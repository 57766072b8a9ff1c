import { expect, test } from 'vitest';
import { nameOf, payloadOf, previewOf } from './event-text';

test('the data lines of an event are joined', () => {
  expect(payloadOf('event: x\r\ndata: {"a":\r\ndata:1}\r\n\r\n')).toBe('{"a":\n1}');
});

test.each([
  [
    'data: {"id":"c","model":"m","choices":[{"index":0,"delta":{"content":"Hi"},"finish_reason":null}]}\n\n',
    'content: "Hi"',
  ],
  ['{"message":{"thinking":"Hm"},"done":false}\n', 'thinking: "Hm", done: false'],
  ['data: {"id":"c","choices":[{"delta":{"content":""}}]}\n\n', 'content: ""'],
  ['data: {"choices":[{"delta":{"role":"assistant","content":""}}]}\n\n', 'role: "assistant"'],
  ['data: {"type":"ping"}\n\n', '{"type":"ping"}'],
  ['{"args":{"ticket":9007199254740993}}\n', '{"args":{"ticket":9007199254740993}}'],
  [': keep-alive\n\n', ': keep-alive'],
])('previews %j', (frame, preview) => {
  expect(previewOf(frame)).toBe(preview);
});

test('an event with no name on the wire goes by its type', () => {
  const text = '{"type":"response.created"}';
  expect([
    nameOf({ name: null, text }),
    nameOf({ name: 'ping', text }),
    nameOf({ name: null, text: '[DONE]' }),
  ]).toEqual(['response.created', 'ping', undefined]);
});
