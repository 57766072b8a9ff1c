/** Pieces of requests, in each API's own shape. */
export const user = (content: unknown) => ({ role: 'user', content });
export const system = (content: unknown) => ({ role: 'system', content });
export const developer = (content: unknown) => ({ role: 'developer', content });
export const assistant = (content: unknown, fields = {}) => ({ role: 'assistant', content, ...fields });
export const text = (words: unknown, type = 'text') => ({ type, text: words });

export const ASK = user('Why does the build fail?');
export const ARGS = '{"path":"Makefile"}';
export const SCHEMA = { type: 'object', properties: { path: { type: 'string' } } };

export const chat = {
  call: (id: unknown, args: unknown = ARGS, name: unknown = 'read') => ({
    id,
    type: 'function',
    function: { name, arguments: args },
  }),
  calls: (ids: unknown[], fields = {}) => assistant(null, { tool_calls: ids.map((id) => chat.call(id)), ...fields }),
  result: (id: unknown, content: unknown = 'all: build') => ({ role: 'tool', tool_call_id: id, content }),
  tool: (name: unknown = 'read', parameters: object = SCHEMA) => ({ type: 'function', function: { name, parameters } }),
};

export const responses = {
  call: (id: string, fields = {}) => ({ type: 'function_call', call_id: id, name: 'read', arguments: ARGS, ...fields }),
  result: (id: string, output: unknown = 'all: build') => ({ type: 'function_call_output', call_id: id, output }),
  tool: (name: unknown = 'read', parameters: object = SCHEMA) => ({ type: 'function', name, parameters }),
  reasoning: (id: string, fields = {}) => ({ type: 'reasoning', id, summary: [], ...fields }),
  message: (id: unknown, words: string) => ({
    type: 'message',
    id,
    status: 'completed',
    role: 'assistant',
    content: [{ type: 'output_text', text: words, annotations: [] }],
  }),
};

export const anthropic = {
  call: (id: unknown, name: unknown = 'read') => ({ type: 'tool_use', id, name, input: JSON.parse(ARGS) }),
  result: (id: unknown, content = 'all: build') => ({ type: 'tool_result', tool_use_id: id, content }),
  tool: (name: unknown = 'read', schema: object = SCHEMA) => ({ name, input_schema: schema }),
  thinking: (thinking: string, signature: string) => ({ type: 'thinking', thinking, signature }),
};

export const gemini = {
  ask: { role: 'user', parts: [{ text: ASK.content }] },
  model: (...parts: object[]) => ({ role: 'model', parts }),
  user: (...parts: object[]) => ({ role: 'user', parts }),
  call: (name: string, fields = {}) => ({ functionCall: { name, args: JSON.parse(ARGS) }, ...fields }),
  result: (name: string, response: unknown = { output: 'all: build' }) => ({ functionResponse: { name, response } }),
};
