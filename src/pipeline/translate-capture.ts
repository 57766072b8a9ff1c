import { type Capture, SENT_ONCE, wholeBody } from '../model/capture';
import { withoutHeaders } from '../model/headers';
import { decodeBody } from '../wire/encoding';
import { startPassage } from './passage';
import type { PassageSetup } from './plan';
import { OF_THE_OLD_BYTES, playReply } from './rewrite-capture';

/** The capture as it would have been under this setup. Its `response` is taken as the answer to what would be sent. */
export function translateCapture(capture: Capture, setup: PassageSetup): Capture {
  const { request, response } = capture;
  const plain: Capture = { ...capture, ...SENT_ONCE, forwarded: null, delivered: null, changes: [], notes: [] };
  const passage = startPassage(setup, request);
  if (!passage) return plain;
  const out = passage.request(decodeBody(request.body, request.headers).bytes);
  if (out && 'answer' in out) {
    plain.response = null;
    plain.delivered = { ...out.answer, statusText: '', at: 0, body: wholeBody(out.answer.body) };
  } else {
    plain.forwarded = out && {
      ...out,
      headers: withoutHeaders(out.headers, ...OF_THE_OLD_BYTES),
      body: wholeBody(out.body),
    };
    plain.delivered = response && playReply(passage.reply(response), capture, response);
  }
  return { ...plain, changes: passage.changes, notes: passage.notes, losses: passage.losses };
}
