import { dropEmptyArrays } from '../../apis/chat/faults/drop-empty-arrays';
import { fillNullContent } from '../../apis/chat/faults/fill-null-content';
import { joinTextParts } from '../../apis/chat/faults/join-text-parts';
import { nestHistoryCalls } from '../../apis/chat/faults/nest-history-calls';
import { checkOnly, type Fault } from '../fault';
import { addUserMessage } from './add-user-message';
import { alternateRoles } from './alternate-roles';
import { correctImageTypes } from './correct-image-types';
import { developerToSystem } from './developer-to-system';
import { dropBillingHeader } from './drop-billing-header';
import { dropEmptyContent } from './drop-empty-content';
import { dropImages } from './drop-images';
import { dropTextBesideCalls } from './drop-text-beside-calls';
import { endWithUser } from './end-with-user';
import { hashToolIds } from './hash-tool-ids';
import { imageNotAccepted } from './image-not-accepted';
import { mergeSystemMessages } from './merge-system-messages';
import { moveToolImages } from './move-tool-images';
import { nameToolResults } from './name-tool-results';
import { oneCallATurn } from './one-call-a-turn';
import { orphanResultsToText } from './orphan-results-to-text';
import { pairToolResults } from './pair-tool-results';
import { repairHistoryArguments } from './repair-history-arguments';
import { roleOrder } from './role-order';
import { storedResponseUnknown } from './stored-response-unknown';
import { systemMessageNotFirst } from './system-message-not-first';
import { systemToUser } from './system-to-user';
import { templateWantsStrings } from './template-wants-strings';
import { toolTurnsToText } from './tool-turns-to-text';
import { trimPrefill } from './trim-prefill';
import { uniqueToolIds } from './unique-tool-ids';
import { unknownPartsToText } from './unknown-parts-to-text';

/** What is blank goes before anything is put in to stand for what is missing. */
export const blankFaults: Fault[] = [dropBillingHeader, dropEmptyContent];

export const turnFaults: Fault[] = [
  // What becomes text does so before results are moved behind their calls.
  unknownPartsToText,
  nameToolResults,
  uniqueToolIds,
  hashToolIds,
  developerToSystem,
  mergeSystemMessages,
  systemToUser,
  checkOnly(systemMessageNotFirst),
  orphanResultsToText,
  pairToolResults,
  oneCallATurn,
  dropTextBesideCalls,
  dropImages,
  correctImageTypes,
  moveToolImages,
  checkOnly(imageNotAccepted),
  // Turns are put in order when all of them are there.
  toolTurnsToText,
  addUserMessage,
  alternateRoles,
  endWithUser,
  trimPrefill,
  checkOnly(roleOrder),
  checkOnly(storedResponseUnknown),
  checkOnly(templateWantsStrings),
  // Spelling comes last: it covers what was added, and the constraints above run as one shape.
  dropEmptyArrays,
  nestHistoryCalls,
  repairHistoryArguments,
  joinTextParts,
  fillNullContent,
];
