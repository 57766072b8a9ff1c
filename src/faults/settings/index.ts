import { renameMaxTokens } from '../../apis/chat/faults/rename-max-tokens';
import type { Fault } from '../fault';
import { adjustRequestFields } from '../refusals/adjust-request-fields';
import { dropRequestFields } from '../refusals/drop-request-fields';
import { dropRequestHeaders } from '../refusals/drop-request-headers';
import { addApiHeaders } from './add-api-headers';
import { decompressRequests } from './decompress-requests';
import { describeOutputFormat } from './describe-output-format';
import { dropUnusedToolSettings } from './drop-unused-tool-settings';
import { forceStreamSetting } from './force-stream-setting';
import { limitCacheMarkers } from './limit-cache-markers';
import { lowerOutputLimit } from './lower-output-limit';
import { replaceLoneSurrogates } from './replace-lone-surrogates';
import { unwrapErrorArray } from './unwrap-error-array';

export const settingFaults: Fault[] = [
  decompressRequests,
  renameMaxTokens,
  lowerOutputLimit,
  describeOutputFormat,
  dropUnusedToolSettings,
  limitCacheMarkers,
  replaceLoneSurrogates,
  forceStreamSetting,
  addApiHeaders,
  adjustRequestFields,
  dropRequestFields,
  dropRequestHeaders,
  unwrapErrorArray,
];
