import { dropUnboundThinking } from '../../apis/anthropic/faults/bound-thinking';
import { mergeReasoningDetails } from '../../apis/chat/faults/reasoning-details';
import { renameHistoryReasoning } from '../../apis/chat/faults/reasoning-field';
import { reasoningFieldIgnored } from '../../apis/chat/faults/reasoning-field-ignored';
import { reasoningFieldRefused } from '../../apis/chat/faults/reasoning-field-refused';
import { dropForeignItemIds } from '../../apis/responses/faults/foreign-item-ids';
import { dropForeignReasoning } from '../../apis/responses/faults/foreign-reasoning';
import { plainReasoningItems } from '../../apis/responses/faults/plain-reasoning';
import { dropUnpairedReasoning } from '../../apis/responses/faults/unpaired-reasoning';
import { dropUnstoredReasoning, includeEncryptedReasoning } from '../../apis/responses/faults/unstored-reasoning';
import { checkOnly, type Fault } from '../fault';
import { adaptReasoningControls } from './adapt-reasoning-controls';
import { attachLoneReasoning, contentBesideReasoning } from './lone-reasoning';
import { disableLostThinking, leadWithThinking } from './lost-thinking';
import { fillMissingReasoning } from './missing-reasoning';
import { fillMissingSignatures, thoughtSignatureInvalid } from './missing-signatures';
import { trimPastReasoning } from './past-reasoning';
import { reasoningOnlyReply } from './reasoning-only-reply';
import { restoreReasoning } from './restore-reasoning';
import { dropUnsignedThinking } from './unsigned-thinking';

/** These run first: one finds turns as the client sent them, and the others settle how reasoning is spelled. */
export const recallingFaults: Fault[] = [
  restoreReasoning,
  mergeReasoningDetails,
  renameHistoryReasoning,
  checkOnly(reasoningFieldRefused),
  checkOnly(reasoningFieldIgnored),
];

/** Reasoning is whole before anything is judged missing, and is dropped before blank messages are. */
export const reasoningFaults: Fault[] = [
  attachLoneReasoning,
  checkOnly(contentBesideReasoning),
  trimPastReasoning,
  dropUnsignedThinking,
  leadWithThinking,
  dropForeignItemIds,
  dropForeignReasoning,
  dropUnstoredReasoning,
  dropUnpairedReasoning,
  plainReasoningItems,
];

/** Placeholders go in after blank messages are gone. */
export const reasoningFormFaults: Fault[] = [
  fillMissingReasoning,
  fillMissingSignatures,
  checkOnly(thoughtSignatureInvalid),
];

/** These depend on the final history. */
export const reasoningSettingFaults: Fault[] = [
  includeEncryptedReasoning,
  adaptReasoningControls,
  disableLostThinking,
  dropUnboundThinking,
  checkOnly(reasoningOnlyReply),
];
