import { defined, filled } from '../../apis/common/content';
import { isEnvelope, unseal } from '../../apis/common/envelope';
import { asPart, weave, withSignature } from '../../apis/common/requests/weave';
import { type Block, isCall, isReasoning } from '../../model/block';
import type { RecalledReply } from '../../model/decoded';
import { asArray, asNumber, asObject, asString, type JsonObject } from '../../model/json';
import { type Message, NEW, type Part, type Prompt } from '../../model/prompt';
import { sameServer } from '../../model/server';
import type { Issuer } from './carry-reasoning';

export function envelopeOn(part: Part): string | undefined {
  return [part.signature, part.kind === 'reasoning' && part.encrypted].find(isEnvelope);
}

const isFrom = ({ api, host }: JsonObject, issuer: Issuer): boolean =>
  api === issuer.api && sameServer(asString(host) ?? '', issuer.host);

/** An entry without text goes with the text that the client sent back. */
function readReasoning(held: JsonObject, carrier: Part): Part {
  const { form, text, signature, encrypted, itemId, wire, sources } = held;
  return defined({
    kind: 'reasoning',
    form: form === 'summary' || form === 'encrypted' ? form : 'text',
    text: asString(text) ?? (carrier.kind === 'reasoning' ? carrier.text : ''),
    signature: filled(signature),
    encrypted: filled(encrypted),
    itemId: filled(itemId),
    wire,
    sources: asArray(sources).flatMap((source) => filled(source) ?? []),
    path: carrier.kind === 'reasoning' ? carrier.path : NEW,
  });
}

function fromEnvelopes(parts: Part[], issuer: Issuer): Part[] {
  if (!parts.some(envelopeOn)) return parts;
  const spoken: Part[] = [];
  // Each with the number of spoken parts before it. A later entry under one key replaces the earlier.
  const thoughts = new Map<unknown, { part: Part; place: number }>();
  const signatures: { signature?: string; callId?: string; place: number }[] = [];
  for (const part of parts) {
    const envelope = envelopeOn(part);
    const contents = envelope ? unseal(envelope) : {};
    const isOurs = isFrom(contents, issuer);
    const place = spoken.length;
    if (part.kind !== 'reasoning') spoken.push(isOurs ? { ...part, signature: undefined } : part);
    else if (!isOurs) thoughts.set(part, { part, place });
    for (const { index, reasoning, back, signature, callId } of isOurs ? asArray(contents.entries).map(asObject) : []) {
      if (!reasoning) {
        signatures.push({ signature: filled(signature), callId: filled(callId), place });
        continue;
      }
      // An envelope on a call has all the reasoning, so what the client sent beside it is a copy.
      if (part.kind !== 'reasoning') for (const copy of parts) thoughts.delete(copy);
      thoughts.set(`${asString(contents.reply)} ${asNumber(index)}`, {
        part: readReasoning(asObject(reasoning), part),
        place: Math.max(0, place - Math.trunc(asNumber(back) ?? 0)),
      });
    }
  }
  for (const { signature, callId, place } of signatures) {
    const named = callId ? spoken.findIndex((part) => isCall(part) && part.callId === callId) : -1;
    const at = named < 0 ? place : named;
    if (spoken[at]) spoken[at] = { ...spoken[at], signature };
  }
  // The sort is stable, so reasoning stays before the spoken part that has its place.
  const placed = [...thoughts.values(), ...spoken.map((part, place) => ({ part, place }))];
  return placed.sort((a, b) => a.place - b.place).map(({ part }) => part);
}

function fromRecord(parts: Part[], served: Block[]): Part[] {
  const spoken = parts.filter((part) => !isReasoning(part));
  const unsealed = spoken.map((part) => (envelopeOn(part) ? { ...part, signature: undefined } : part));
  const given = served.filter((block) => !isCall(block) || block.style !== 'server');
  return weave(given, unsealed, (block, part) => (isReasoning(block) ? asPart(block) : withSignature(block, part)));
}

/**
 * Gives each assistant turn the reasoning and signatures that this server sent with it: from the record where that has
 * the reply, and else from the envelopes that the client sent back.
 */
export function openEnvelopes(prompt: Prompt, issuer: Issuer, recalled: RecalledReply[]): Prompt {
  const own = recalled.filter(
    ({ api, upstream, blocks }) =>
      isFrom({ api, host: upstream }, issuer) && blocks.some((block) => block.kind === 'reasoning' || block.signature),
  );
  const byTurn = new Map(own.map(({ turn, blocks }) => [turn, blocks]));
  let turn = 0;
  const messages = prompt.messages.map((message): Message => {
    if (message.role !== 'assistant') return message;
    const served = byTurn.get(turn++);
    const parts = served ? fromRecord(message.parts, served) : fromEnvelopes(message.parts, issuer);
    return parts === message.parts ? message : { ...message, parts };
  });
  return { ...prompt, messages };
}
