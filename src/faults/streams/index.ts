import { anthropicEventOrder } from '../../apis/anthropic/faults/event-order';
import { anthropicUsage } from '../../apis/anthropic/faults/usage';
import { answerInReasoning } from '../../apis/chat/faults/answer-in-reasoning';
import { callDeltas } from '../../apis/chat/faults/call-deltas';
import { choiceUsage } from '../../apis/chat/faults/choice-usage';
import { chunkIdentity } from '../../apis/chat/faults/chunk-identity';
import { contentParts } from '../../apis/chat/faults/content-parts';
import { deltaRole } from '../../apis/chat/faults/delta-role';
import { finishReasons } from '../../apis/chat/faults/finish-reasons';
import { reasoningName } from '../../apis/chat/faults/reasoning-name';
import { thoughtIndex } from '../../apis/chat/faults/thought-index';
import { usageChunk } from '../../apis/chat/faults/usage-chunk';
import { geminiEarlyFinish } from '../../apis/gemini/faults/early-finish';
import { responsesItemEvents } from '../../apis/responses/faults/item-events';
import { rawReasoning } from '../../apis/responses/faults/raw-reasoning';
import { responsesUnterminated } from '../../apis/responses/faults/unterminated';
import { websocketUnsupported } from '../../apis/responses/faults/websocket';
import { type Fault, inTranslation } from '../fault';
import { argumentForm } from './argument-form';
import { argumentJson } from './argument-json';
import { argumentTypes } from './argument-types';
import { brokenCharacters } from './broken-characters';
import { callIdReused } from './call-id-reused';
import { callInText } from './call-in-text';
import { clientGaveUp } from './client-gave-up';
import { contextOverflow } from './context-overflow';
import { cumulativeDeltas } from './cumulative-deltas';
import { errorInside200 } from './errors';
import { framing } from './framing';
import { harmony } from './harmony';
import { keepaliveEvent } from './keepalive-event';
import { modelFailed } from './model-failed';
import { otherForm } from './other-form';
import { requiredFields } from './required-fields';
import { shortReply } from './short-reply';
import { stopAfterCall } from './stop-after-call';
import { strayTokens } from './stray-tokens';
import { thinkTags } from './think-tags';
import { toolName } from './tool-name';
import { streamUnterminated } from './unterminated';

const ofForm = (fault: Fault): Fault => inTranslation('mended', fault);
const ofClient = (fault: Fault): Fault => inTranslation('client', fault);

/** Every fault of a reply. Errors and the shape of the stream come first, then what it says, and its ending last. */
export const streamFaults: Fault[] = [
  websocketUnsupported,
  ofForm(framing),
  errorInside200,
  ofClient(contextOverflow),
  modelFailed,
  brokenCharacters,
  ofForm(chunkIdentity),
  ofForm(responsesItemEvents),
  ofForm(anthropicEventOrder),
  ofForm(anthropicUsage),
  ofForm(deltaRole),
  ofForm(contentParts),
  cumulativeDeltas,
  ofForm(callDeltas),
  { checks: [], rules: [answerInReasoning] },
  harmony,
  thinkTags,
  strayTokens,
  toolName,
  callInText,
  argumentForm,
  argumentJson,
  argumentTypes,
  ofForm(callIdReused),
  ofForm(thoughtIndex),
  ofForm(reasoningName),
  ofForm(rawReasoning),
  ofForm(stopAfterCall),
  shortReply,
  ofForm(streamUnterminated),
  ofForm(responsesUnterminated),
  ofForm(requiredFields),
  ofForm(choiceUsage),
  ofForm(usageChunk),
  ofForm(keepaliveEvent),
  ofClient(clientGaveUp),
  // It holds the finish reason back, so the rule that closes a finished stream must see that first.
  ofForm(finishReasons),
  geminiEarlyFinish,
  ofForm(otherForm),
];
