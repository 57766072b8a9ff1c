import { decodeRequest, decodeResponse } from '../apis';
import { entriesOf, responseIdIn } from '../apis/responses/stored';
import type { Forgotten } from '../model/decoded';
import { asObject } from '../model/json';
import type { Archive } from './archive';

function entriesInRecord(archive: Archive, responseId: string): Forgotten {
  const [thread] = archive.threader.threads.find('reply_id', responseId);
  const capture = thread && archive.load(thread.exchange);
  if (!capture?.delivered || !capture.changes.some(({ rule }) => rule === 'translate')) return [];
  const { frames } = decodeResponse('responses', capture.delivered, capture.transport);
  // A stream's last event has the whole response.
  const last = asObject(frames.findLast(({ json }) => json)?.json);
  const body = asObject(decodeRequest('responses', capture.request).json);
  return entriesOf(capture.request.url, body, asObject(last.response ?? last));
}

/** What the translator kept under these keys before it was restarted, as far as the record has it. */
export function recallForgotten(archive: Archive, keys: string[]): Forgotten {
  const responseIds = [...new Set(keys.map(responseIdIn))];
  return responseIds.flatMap((id) => entriesInRecord(archive, id).filter(([key]) => keys.includes(key)));
}
