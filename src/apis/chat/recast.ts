import { asArray, asString, type JsonObject, type JsonPath, withValue } from '../../model/json';
import type { Piece, Recaster, RecastOptions } from '../common/replies/mending';

/** The delta, with `text` added to one of its fields. */
export function withWordsIn(delta: JsonObject, field: string, text: string): JsonObject {
  if (field !== 'reasoning_details') return { ...delta, [field]: (asString(delta[field]) ?? '') + text };
  return { ...delta, [field]: [{ type: 'reasoning.text', text, index: 0 }, ...asArray(delta[field])] };
}

/** How Chat, or an API that is like it, spells what a delta says. */
interface DeltaForm extends RecastOptions {
  /** Every delta has the role, and not only the first. */
  repeatsRole?: boolean;
  callOf?(call: Piece & { kind: 'call' }): JsonObject;
}

/**
 * The deltas that say these pieces in the place of the text in `member`. In a stream each piece has its own, since many
 * clients read only one field of a delta. The first has the role, and the last the other members.
 */
export function deltasOf(delta: JsonObject, pieces: Piece[], form: DeltaForm, member = 'content'): JsonObject[] {
  function add(into: JsonObject, piece: Piece): JsonObject {
    if (piece.kind === 'call')
      return { ...into, tool_calls: [...asArray(into.tool_calls), form.callOf?.(piece) ?? {}] };
    return withWordsIn(into, piece.kind === 'text' ? member : (form.to ?? 'reasoning_content'), piece.text);
  }
  const said = pieces.filter(({ kind, text }) => text !== '' && (!form.keep || kind === 'reasoning'));
  const rest = delta[member] && !form.keep ? { ...delta, [member]: '' } : delta;
  if (said.length < 2 || !form.streamed || form.keep) return [said.reduce(add, rest)];
  const [first, last] = [{ role: delta.role }, form.repeatsRole ? rest : { ...rest, role: undefined }];
  return said.map((piece, at) => add(at === said.length - 1 ? last : at === 0 ? first : {}, piece));
}

/** `another` is a further event like one that had its delta at `path`. */
export function recastDeltas(
  form: DeltaForm,
  another: (event: JsonObject, path: JsonPath, delta: JsonObject) => JsonObject,
): Recaster {
  return {
    takes: ({ member }) => member === 'content' || member === 'response',
    retell(step, retellings) {
      for (const { event, spot, path, pieces } of retellings) {
        const isLate = event !== step.event;
        if (isLate && pieces.length === 0) continue;
        const streamed = form.streamed && spot.role === 'delta';
        const deltas = deltasOf(isLate ? {} : spot.holder, pieces, { ...form, streamed }, spot.member);
        if (!isLate) step.json &&= withValue(step.json, path, deltas.pop() ?? {});
        step.before.push(...deltas.map((delta) => another(event, path, delta)));
      }
    },
  };
}
