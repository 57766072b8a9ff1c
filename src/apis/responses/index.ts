import { asArray, asObject, asString } from '../../model/json';
import { writeOpenAiError } from '../chat/errors';
import type { ServerDialect } from '../dialect';
import { responsesEndpoints } from './endpoints';
import { responsesMending } from './mending';
import { responsesPassingBack } from './passing-back';
import { readResponsesReply } from './read-reply';
import { readResponsesPrompt } from './read-request';
import { responsesVariations } from './variations';
import { responsesReplies } from './write-reply';
import { responsesWriter } from './write-request';

export const responses: ServerDialect = {
  paths: /\/responses(\/compact|\/resp_[\w-]+(\/cancel)?)?$|\/v1\/responses\/[\w-]+$/,
  usualPath: '/v1/responses',
  streamsAs: 'named events',
  speaks: ({ object, output }, type) =>
    type.startsWith('response.') ||
    /^response/.test(asString(object) ?? '') ||
    asArray(output).some((item) => asObject(item).type),
  provider: 'openai',
  readPrompt: readResponsesPrompt,
  readReply: readResponsesReply,
  writeError: writeOpenAiError,
  mending: responsesMending,
  requests: responsesWriter,
  storesReplies: true,
  passingBack: responsesPassingBack,
  replies: responsesReplies,
  variations: responsesVariations,
  endpoints: responsesEndpoints,
};
