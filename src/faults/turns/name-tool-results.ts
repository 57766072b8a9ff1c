import type { Prompt } from '../../model/prompt';
import { type Breach, defineConstraint, replacing } from '../define';
import { calling, toolMessage } from '../examples/requests';
import { type Call, isPlainCall, isPlainResult } from './support/pairing';

/** A result without a name answers the waiting call with its id, or else the first that no other result names. */
function nameless({ messages }: Prompt): Breach[] {
  let waiting: Call[] = [];
  const take = (matches: (call: Call) => boolean): Call | undefined => {
    const at = waiting.findIndex(matches);
    return at < 0 ? undefined : waiting.splice(at, 1)[0];
  };
  return messages.flatMap(({ parts }) => {
    if (parts.some(isPlainCall)) waiting = parts.filter(isPlainCall);
    const results = parts.filter(isPlainResult);
    for (const { name } of results) if (name) take((call) => call.name === name);
    return results.flatMap((result) => {
      if (result.name) return [];
      const call = take(({ callId }) => callId === result.callId) ?? take(() => true);
      const what = `is the result of ${call?.name}, and has no name`;
      return call?.name ? replacing(what, result, { ...result, name: call.name }) : [];
    });
  });
}

const answered = (...names: string[]) => ({
  contents: [
    { role: 'user', parts: [{ text: 'Run the tests' }] },
    { role: 'model', parts: ['build', 'test'].map((name) => ({ functionCall: { name, args: {} } })) },
    { role: 'user', parts: names.map((name) => ({ functionResponse: { name, response: { output: 'passed' } } })) },
  ],
});

export const nameToolResults = defineConstraint({
  id: 'name-tool-results',
  title: 'Give each result the name of its call',
  description:
    'Gemini pairs a result with its call by name, also behind Chat Completions. A result without one gets the name of the call it answers.',
  group: 'History',
  apis: ['gemini', 'chat'],
  find: nameless,
  finding: {
    id: 'tool-result-nameless',
    title: 'A tool result has no name',
    description: 'The client keeps results by the id of their call, as other APIs do, and has lost the name.',
    affects: 'Gemini, on every later turn',
    wording: /function_?response\.name/i,
  },
  examples: {
    'A result in Chat Completions': {
      api: 'chat',
      request: { messages: [calling('a'), toolMessage('a')] },
      becomes: { messages: [calling('a'), { ...toolMessage('a'), name: 'run' }] },
    },
    'One of two results has no name': {
      request: answered('build', ''),
      refusal: 'GenerateContentRequest.contents[2].parts[1].function_response.name: Name cannot be empty.',
      becomes: answered('build', 'test'),
    },
  },
});
