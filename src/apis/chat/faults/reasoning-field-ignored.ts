import { reasoningCarriers } from '../../../conversation/history-index';
import type { Report } from '../../../faults/check';
import { defineCheck } from '../../../faults/define';
import { completion } from '../../../faults/examples/replies';
import { ASK, calling, toolMessage } from '../../../faults/examples/requests';
import { identifyServer } from '../../../faults/identify-server';
import { wasAccepted } from '../../../faults/refusals';
import { isCall } from '../../../model/block';
import type { Subject } from '../../../model/decoded';
import { formatPath, type JsonObject } from '../../../model/json';
import type { Message } from '../../../model/prompt';

const NAMES = ['reasoning_content', 'reasoning', 'reasoning_details', 'tensorzero_extra_content'];

/** The fields that each server reads, its own first. */
const READS = new Map([
  ['llama.cpp', ['reasoning_content']],
  ['sglang', ['reasoning_content']],
  ['deepseek', ['reasoning_content']],
  ['kimi', ['reasoning_content']],
  ['ollama', ['reasoning']],
  ['tensorzero', ['tensorzero_extra_content']],
  ['openrouter', NAMES],
]);

const carries = ({ parts }: Message, field: string): boolean =>
  parts.some(({ kind, sources }) => kind === 'reasoning' && sources.includes(field));

/** With no sign of what the server reads, both names serve. */
function mayBeIgnored(subject: Subject, messages: Message[]): Report[] {
  const path = messages.find(
    (turn) => carries(turn, 'reasoning') && !carries(turn, 'reasoning_content') && turn.parts.some(isCall),
  )?.path;
  if (!path || subject.capture.forwarded || identifyServer(subject)) return [];
  const message = `${formatPath(path)} carries its reasoning in reasoning, which some servers ignore without an error.`;
  const fix = [{ rule: 'rename-history-reasoning', options: { to: 'reasoning_content', keep: true } }];
  return [{ severity: 'info', message, place: { leg: 'request', path: [...path, 'reasoning'] }, fix }];
}

function run(subject: Subject): Report[] {
  const { previous, request, response } = subject;
  const messages = request.prompt?.messages ?? [];
  if (!wasAccepted(subject)) return [];
  // Reasoning from the turn before is left to the checks of the round trip, which know more.
  const lastThought = previous?.reply.choices[0].blocks.find((block) => block.kind === 'reasoning')?.text;
  const written = response?.reply.choices[0].blocks.filter(({ kind }) => kind === 'reasoning') ?? [];
  const own = NAMES.filter((name) => written.some(({ sources }) => sources.includes(name)));
  const reads = READS.get(identifyServer(subject)?.profile ?? '') ?? own;
  const [to] = reads;
  if (!to) return previous || written.length ? [] : mayBeIgnored(subject, messages);
  for (const message of reasoningCarriers(messages).values()) {
    const thought = message.parts.find((part) => part.kind === 'reasoning');
    if (!thought?.text || reads.some((name) => carries(message, name))) continue;
    const field = NAMES.slice(0, 3).find((name) => carries(message, name));
    if (!field || (lastThought && thought.text.includes(lastThought.trim()))) continue;
    const words = `${formatPath(message.path)} carries its reasoning in ${field}, but this server uses ${to}, so the model probably never sees it.`;
    const fix = [{ rule: 'rename-history-reasoning', options: { to } }];
    return [{ severity: 'warning', message: words, place: { leg: 'request', path: [...message.path, field] }, fix }];
  }
  return [];
}

const request = { messages: [ASK, calling('a', { reasoning: 'Use npm.' }), toolMessage('a')] };
const answer = (more = {}): { body: JsonObject } => ({ body: completion({ content: 'Done', ...more }) });

export const reasoningFieldIgnored = defineCheck({
  id: 'reasoning-field-ignored',
  title: 'Reasoning is passed back under a name that the server ignores',
  description: 'The request succeeds, but the model works without its earlier reasoning and does worse in tool loops.',
  affects: 'gpt-oss, MiniMax and Kimi on local servers',
  apis: ['chat'],
  run,
  examples: {
    'llama.cpp': {
      request,
      reply: { ...answer(), headers: [['Server', 'llama.cpp']] },
      finds: 'warning',
      says: 'this server uses reasoning_content',
    },
    'A server with another name for it': { request, reply: answer({ reasoning_content: 'Fine.' }), finds: 'warning' },
    'A server that shows no name': { request, reply: answer(), finds: 'info' },
    'A server with the same name for it': { request, reply: answer({ reasoning: 'Fine.' }) },
  },
});
