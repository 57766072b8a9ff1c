import { z } from 'zod';
import type { JsonObject } from '../../model/json';
import type { Part } from '../../model/prompt';
import { anyOf, type Breach, defineConstraint, replacing } from '../define';
import { digest } from '../support/digest';
import { ASK, assistant, call, result, tool } from '../support/sketch';
import { sentAt } from './support/messages';
import { type Call, callAndResults, isPlainCall, isPlainResult, pairingOf, type Result } from './support/pairing';

const FORMATS = {
  mistral: { fits: /^[A-Za-z0-9]{9}$/, says: 'nine letters and digits', wording: /length (of )?9\b|9.char/i },
  anthropic: {
    fits: /^[\w-]{1,64}$/,
    says: 'up to 64 letters, digits, _ and -',
    wording: /(tool_use\.id|tool_use_id|toolUseId).{0,80}(pattern|at most|length)/,
  },
  openai: {
    fits: /^.{1,40}$/,
    says: 'one to forty characters',
    wording: /(call_id|tool_calls\W+\d+\W+id)'?: (string too long|empty string|String should have at)/,
  },
};
const NAMES = ['mistral', 'anthropic', 'openai'] as const;

/** The Prompt has no id for these, as for a call that needs none. */
function hasBlankId(part: Part, body: JsonObject): boolean {
  const { id, call_id, tool_call_id, tool_use_id } = sentAt(body, part);
  return (call_id ?? tool_call_id ?? tool_use_id ?? id) === '';
}

const turn = (id: string) => [ASK, assistant(call(id)), tool(result(id))];

export const hashToolIds = defineConstraint({
  id: 'hash-tool-ids',
  title: 'Reshape tool call ids',
  description:
    'Replaces an id that the server refuses, on the call and on its result, with a hash of nine letters and digits. The client keeps its own ids.',
  group: 'History',
  options: z.object({
    format: z
      .enum(NAMES)
      .default('mistral')
      .describe('Which ids may stay: nine letters and digits; up to 64 with `_` and `-`; or any up to 40 characters.'),
  }),
  find(prompt, { api, body, options: { format } }) {
    const { links, orphans } = pairingOf(prompt, api);
    const { fits, says } = FORMATS[format];
    /** `number` tells calls with a blank id apart, and is the same on every turn. */
    const reshaped = (part: Call | Result, number?: number): Breach | [] => {
      const { callId = '' } = part;
      if (fits.test(callId) || !(callId || hasBlankId(part, body))) return [];
      const becomes = { ...part, callId: digest(callId || `call ${number}`, 9) };
      return replacing(`has the id "${callId}", which is not ${says}`, part, becomes);
    };
    const calls = links.filter((link) => isPlainCall(link.call));
    const paired = calls.flatMap((link, number) => callAndResults(link).flatMap((part) => reshaped(part, number)));
    // The result of a call that the server holds must keep that call's id.
    return prompt.held ? paired : paired.concat(orphans.filter(isPlainResult).flatMap((part) => reshaped(part)));
  },
  finding: {
    id: 'tool-id-format',
    title: 'A tool call id has a form that the server refuses',
    description: 'The history holds ids that another provider, or the client itself, made.',
    affects: 'Mistral and its templates, Anthropic and OpenAI',
    wording: anyOf(...NAMES.map((name) => FORMATS[name].wording)),
    because: 'as this server requires',
    options: ({ said }) => ({ format: NAMES.find((name) => FORMATS[name].wording.test(said)) }),
  },
  examples: {
    "Another provider's id, toward Mistral": {
      prompt: turn('call_7'),
      refusal: 'Tool call id was call_7 but must be a-z, A-Z, 0-9, with a length of 9.',
      becomes: turn('seNTdc0sL'),
    },
    'An id that Anthropic allows': { options: { format: 'anthropic' }, prompt: turn('call_7') },
  },
});
