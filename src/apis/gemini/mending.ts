import { asObject, isObject, type JsonObject, valueAt, withElements } from '../../model/json';
import { parseExactly } from '../../wire/exact-integers';
import type { Mending, Piece, Recaster } from '../common/replies/mending';
import { ANYTHING, type Template } from '../common/replies/template';

function partOf(piece: Piece): JsonObject {
  if (piece.kind !== 'call') return { text: piece.text, thought: piece.kind === 'reasoning' || undefined };
  return { functionCall: { id: piece.id, name: piece.name, args: parseExactly(piece.text) } };
}

const PARTS: Recaster = {
  takes: () => true,
  retell(step, retellings) {
    // Last first, since more parts move those behind them.
    for (const { event, spot, path, pieces } of retellings.reverse()) {
      const parts = pieces.map(partOf);
      if (event === step.event) {
        // A part that has more than its text, such as a signature, stays without the text.
        if (parts.length === 0 || Object.keys(spot.holder).length > 1) parts.push({ ...spot.holder, text: '' });
        step.json &&= withElements(step.json, path, parts);
      } else if (parts.length > 0) {
        const { index = path.at(-4) } = asObject(valueAt(event, path.slice(0, -3)));
        const response = { candidates: [{ content: { role: 'model', parts }, index }] };
        step.before.push(isObject(event.response) ? { response } : response);
      }
    }
  },
};

const content: Template = ({ given }) => (asObject(given).parts ? { role: 'model' } : ANYTHING);
const RESPONSE = { 'candidates?': [{ 'content?': content }] };

export const geminiMending: Mending = {
  closing: 'a `finishReason`',
  // Code Assist wraps each response.
  required: { ...RESPONSE, 'response?': RESPONSE },
  recast: () => PARTS,
  isErrorEvent: ({ error }) => typeof asObject(error).message === 'string',
  errorBody: ({ fields }) => ({ error: fields }),
  failsOnDone: true,
  stallsOnComments: true,
};
