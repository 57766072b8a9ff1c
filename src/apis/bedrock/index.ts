import { asObject } from '../../model/json';
import type { Dialect } from '../dialect';
import { bedrockMending } from './mending';
import { readBedrockReply } from './read-reply';
import { readBedrockPrompt } from './read-request';
import { bedrockWriter } from './write-request';

const CONVERSE_EVENT = /^(message(Start|Stop)|contentBlock(Start|Delta|Stop))$/;

export const bedrock: Dialect = {
  paths: /\/model\/.+\/(converse(-stream)?|invoke(-with-response-stream)?)$/,
  usualPath: '/model/unknown/converse',
  streamsAs: 'events',
  speaks: (event, type) =>
    Boolean(asObject(event.output).message) || [type, ...Object.keys(event)].some((key) => CONVERSE_EVENT.test(key)),
  provider: 'aws.bedrock',
  readPrompt: readBedrockPrompt,
  readReply: readBedrockReply,
  writeError: ({ status, message }) => ({ status, body: { message } }),
  mending: bedrockMending,
  requests: bedrockWriter,
};
