import fc from 'fast-check';
import type { Message, Prompt } from '../../model/prompt';
import {
  ASK,
  assistant,
  call,
  developer,
  functionTool,
  IMAGE,
  result,
  system,
  text,
  thought,
  tool,
  user,
} from '../support/sketch';

const some = <T>(item: fc.Arbitrary<T>): fc.Arbitrary<T[]> => fc.array(item, { minLength: 1, maxLength: 3 });

const id = fc.constantFrom('a', 'b', 'c:0');
const words = fc.constantFrom('', ' ', 'Go on', 'Go on');

/** Any messages in any order, as interrupts, compactions and careless clients leave them. */
export const anyHistory: fc.Arbitrary<Partial<Prompt>> = fc.record({
  system: fc.constantFrom([], [text('You write code.')]),
  messages: fc.array(
    fc.oneof(
      some(fc.oneof(words, fc.constant(IMAGE))).map((parts) => user(...parts)),
      words.map((said) => system(said)),
      words.map((said) => developer(said)),
      words.map((said) => assistant(said)),
      fc.constant(assistant(thought('Think'))),
      fc.tuple(words, some(id)).map(([said, ids]) => assistant(said, ...ids.map((each) => call(each)))),
      id.map((each) => tool(result(each))),
      id.map((each) => tool(result(each, { content: [text('passed'), IMAGE] }))),
    ),
    { maxLength: 9 },
  ),
});

/** Every call has its result, so no repair needs to take anything away. */
export const soundHistory: fc.Arbitrary<Partial<Prompt>> = fc
  .array(fc.constantFrom('user', 'system', 'developer', 'answer', 'call', 'calls'), { maxLength: 6 })
  .map((steps) => {
    const turns = steps.flatMap((step, at): Message[] => {
      if (step === 'user') return [user('Now lint', 'And this', IMAGE)];
      if (step === 'system' || step === 'developer') return [{ ...system('Be quick.'), role: step }];
      if (step === 'answer') return [assistant('Done')];
      const ids = step === 'call' ? [`call_${at}`] : [`call_${at}a`, `call_${at}b`];
      return [assistant('Running.', ...ids.map((each) => call(each))), ...ids.map((each) => tool(result(each)))];
    });
    return { system: [text('You write code.')], tools: [functionTool('run')], messages: [...turns, ASK] };
  });
