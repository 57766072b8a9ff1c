import { decodeRequest, decodeResponse } from '../apis';
import { entriesOf, responseIdIn } from '../apis/responses/stored';
import type { Forgotten } from '../model/decoded';
import { asObject } from '../model/json';
import type { Database } from '../store/database';
import { listSummaries } from '../store/listing';
import type { Archive } from './archive';

function wasDeleted(db: Database, responseId: string): boolean {
  const { exchanges } = listSummaries(db, { filter: { text: responseId, status: '200' } });
  return exchanges.some(({ method }) => method === 'DELETE');
}

function entriesInRecord(archive: Archive, responseId: string): Forgotten {
  const [thread] = archive.threader.threads.find('reply_id', responseId);
  const capture = thread && archive.load(thread.exchange);
  const changedBy = capture?.changes.map(({ rule }) => rule) ?? [];
  // The record has the request as the client sent it, with whatever the user took out at a breakpoint.
  if (!capture?.delivered || !changedBy.includes('translate') || changedBy.includes('breakpoint')) return [];
  const { frames } = decodeResponse('responses', capture.delivered, capture.transport);
  // A stream's last event has the whole response.
  const last = asObject(frames.findLast(({ json }) => json)?.json);
  const body = asObject(decodeRequest('responses', capture.request).json);
  return entriesOf(capture.request.url, body, asObject(last.response ?? last));
}

/** What the translator kept under these keys before it was restarted, as far as the record has it. */
export function recallForgotten({ archive, db }: { archive: Archive; db: Database }, keys: string[]): Forgotten {
  const responseIds = [...new Set(keys.map(responseIdIn))].filter((id) => !wasDeleted(db, id));
  return responseIds.flatMap((id) => entriesInRecord(archive, id).filter(([key]) => keys.includes(key)));
}
