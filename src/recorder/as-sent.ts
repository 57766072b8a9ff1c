import { decodeCapture } from '../apis';
import type { Decoded, DecodedRequest } from '../model/decoded';
import { withDigits } from '../model/long-integers';
import { mapParts, type Part } from '../model/prompt';
import { markLongIntegers, mayBeRounded } from '../wire/exact-integers';
import { parseCaptured } from '../wire/parse';
import { utf8 } from '../wire/text';

/** Readers print the arguments and results that were sent as objects. */
function partAsSent(part: Part): Part {
  if (part.kind === 'tool_call') return { ...part, arguments: withDigits(part.arguments) };
  return part.kind === 'other' ? part : { ...part, text: withDigits(part.text) };
}

const requestAsSent = (request: DecodedRequest): DecodedRequest => ({
  ...request,
  prompt: request.prompt && mapParts(request.prompt, partAsSent),
});

/** For showing only: the requests with the digits that parsing rounded away. `shownJson` prints their values. */
export function asSent<Exchange extends Decoded>(exchange: Exchange): Exchange {
  const { api, capture, response } = exchange;
  if (!mayBeRounded(exchange.sent.json) && !mayBeRounded(exchange.request.json)) return exchange;
  const { sent, request } = decodeCapture(
    capture,
    (bytes) => parseCaptured(markLongIntegers(utf8(bytes))).json,
    response && { api, response },
  );
  return { ...exchange, sent: requestAsSent(sent), request: requestAsSent(request) };
}
