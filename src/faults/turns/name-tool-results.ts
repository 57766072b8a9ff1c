import { defineConstraint, replacing } from '../define';
import { calling, toolMessage } from '../examples/requests';
import { isPlainCall, isPlainResult, pairingOf } from './support/pairing';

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
  find: (prompt, { api }) =>
    pairingOf(prompt, api).links.flatMap(({ call, answer }) => {
      const { name } = call;
      if (!answer || answer.result.name || !name || !isPlainCall(call) || !isPlainResult(answer.result)) return [];
      return replacing(`is the result of ${name}, and has no name`, answer.result, { ...answer.result, name });
    }),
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
