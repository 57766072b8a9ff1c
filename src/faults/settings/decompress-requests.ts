import { serverSaw } from '../../model/capture';
import { headerValue } from '../../model/headers';
import { defineRequestRule, MODEL_APIS } from '../define';
import { refusing } from '../examples/replies';
import { refusalOf } from '../refusals';

const UNREADABLE = /invalid character|pars(e|ing)|decod|utf-?8|encoding|invalid json|unexpected token/i;

export const decompressRequests = defineRequestRule({
  id: 'decompress-requests',
  title: 'Send request bodies uncompressed',
  description: 'Codex compresses its requests with zstd under a ChatGPT login. Most other servers cannot read that.',
  group: 'Request fields',
  apis: MODEL_APIS,
  // Rules see the decoded body, and any change sends that.
  request: ({ headers }) =>
    headerValue(headers, 'content-encoding') ? { body: [], headers: { 'content-encoding': null } } : [],
  finding: {
    id: 'compressed-request',
    title: 'The server cannot read a compressed request',
    description: 'The client compressed the body, as Codex does under a ChatGPT login.',
    affects: 'llama.cpp, and Ollama for gzip',
    run(subject, fix) {
      const refusal = refusalOf(subject);
      const encoding = headerValue(serverSaw(subject.capture).headers, 'content-encoding');
      if (!refusal || !encoding || !(refusal.status === 415 || UNREADABLE.test(refusal.text))) return [];
      const message = `The request body has the content encoding ${encoding}, which this server cannot read.`;
      return [{ severity: 'error', message, fix }];
    },
  },
  examples: {
    'A body with a content encoding': {
      api: 'responses',
      headers: [['content-encoding', 'identity']],
      request: { input: 'Run the tests' },
      reply: refusing('Unsupported Media Type', 415),
      finds: 'error',
      becomes: { input: 'Run the tests' },
      headersBecome: { 'content-encoding': null },
    },
  },
});
