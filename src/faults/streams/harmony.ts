import { z } from 'zod';
import { reasoningField, towardClient } from '../../apis/chat/faults/reasoning-fields';
import { apisWith, dialectOf } from '../../apis/dialects';
import { itemEvents, partOf, REASONING_TEXT } from '../../apis/responses/item-stream';
import type { Block } from '../../model/block';
import type { Subject } from '../../model/decoded';
import type { Report } from '../check';
import { defineReplyCheck, defineReplyRule, faultOf, tried, whole } from '../define/reply-check';
import { CREATED, callChunk, chatTool, chunk, completed, completion, messageItem } from '../examples/replies';
import { MODEL_APIS } from '../rule';
import { atBlock, blocksOf, quoted } from '../support/answer';
import { HarmonySplitter } from './support/harmony-splitter';
import { openingTexts, withoutCode } from './support/markers';
import { splitText } from './support/split-text';
import { cleanToolNames } from './tool-name';

const STRIPPED = /^\s*analysis(?![\s:,.]).*?assistant(final|commentary)/s;
const HEADER = /<\|channel\|>\s*(analysis|final|commentary)\s*<\|(message|constrain)\|>|\bto=(self|user)<\|message\|>/;

const analysis = '<|channel|>analysis<|message|>Count.<|end|>';
const final = '<|start|>assistant<|channel|>final<|message|>Three.<|return|>';
const stream = [chunk({ content: analysis }), chunk({ content: final }, 'stop')];
const parted = [chunk({ content: '', reasoning_content: 'Count.' }), chunk({ content: 'Three.' }, 'stop')];
const item = messageItem(analysis + final);
const thought = { type: 'reasoning', id: 'rs_msg_1', summary: [], content: [partOf(REASONING_TEXT, 'Count.')] };
const output = [thought, messageItem('Three.')];

const rule = defineReplyRule({
  id: 'split-harmony-channels',
  title: 'Read leaked gpt-oss channels',
  description:
    'When a reply starts with Harmony markup, the analysis channel becomes reasoning and the final channel the ' +
    'answer. A message addressed to a tool stays text.',
  group: 'Reasoning',
  apis: apisWith('recast'),
  options: z.object({
    to: reasoningField.default('reasoning_content').describe('The field to write on Chat Completions.'),
    anyModel: z
      .boolean()
      .default(false)
      .describe(
        'On a Responses or Messages stream the rule delays the start of each message until its first text, ' +
          'so it does that only for models named gpt-oss. This makes it do so for all.',
      ),
  }),
  reply(reply, { to, anyModel }) {
    const { api, body } = reply.request;
    const delays = reply.streamed && dialectOf(api).streamsAs === 'named events';
    if (delays && !anyModel && !/gpt.?oss/i.test(String(body.model))) return null;
    return splitText(reply, { createSplitter: () => new HarmonySplitter(), unlessReasoning: true, to });
  },
});

function inText(subject: Subject, block: Block & { kind: 'text' }): Report[] {
  const report = { severity: 'warning', place: atBlock(block) } as const;
  if (STRIPPED.test(block.text)) {
    const message =
      'The answer runs gpt-oss channels together ("analysis…assistantfinal…"). The server stripped their markers.';
    return [{ ...report, message }];
  }
  if (!HEADER.test(withoutCode(block.text))) return [];
  const options = towardClient(subject);
  const fix = tried(subject, rule, options).fix ?? tried(subject, rule, { ...options, anyModel: true }).fix;
  return [{ ...report, message: 'The answer holds gpt-oss channel markup, such as `<|channel|>`.', fix }];
}

const inName = (subject: Subject, call: Block & { kind: 'tool_call' }): Report => ({
  severity: 'error',
  message: `The call is named ${quoted(call.name)}: gpt-oss markup ran into the tool's name.`,
  affects: 'The agent finds no such tool.',
  place: atBlock(call),
  fix: tried(subject, cleanToolNames).fix,
});

const check = defineReplyCheck({
  id: 'harmony-in-reply',
  title: 'gpt-oss markup in the reply',
  description:
    "The server did not parse the model's Harmony format, so its markers show in the answer or in a tool name.",
  affects: 'Every client shows the markers and the reasoning as the answer.',
  rule,
  apis: MODEL_APIS,
  run: (subject) => [
    ...blocksOf(subject, 'tool_call').flatMap((call) => (call.name.includes('<|') ? [inName(subject, call)] : [])),
    ...openingTexts(subject).flatMap((block) => inText(subject, block)),
  ],
  examples: [
    ['Channels in a stream', 'warning', stream, { becomes: parted }],
    [
      'Recipients in the place of channels',
      'warning',
      whole(completion({ content: 'to=self<|message|>Count.<|eom|><|start|>assistant to=user<|message|>Three.' })),
      { becomes: whole(completion({ content: 'Three.', reasoning_content: 'Count.' })) },
    ],
    [
      'An answer that speaks of the markers',
      'warning',
      whole(completion({ content: '<|channel|>final<|message|>Use `<|start|>`, then `<|end|>`<|return|>' })),
      { becomes: whole(completion({ content: 'Use `<|start|>`, then `<|end|>`' })) },
    ],
    ['A Responses message', 'warning', whole({ output: [item] }), { api: 'responses', becomes: whole({ output }) }],
    ['A Responses stream', 'warning', [CREATED, ...itemEvents(item, 0), completed(item)], { api: 'responses' }],
    ['In a name', 'error', [callChunk(0, 'a', 'read<|channel|>', '{}')], { request: { tools: [chatTool('read')] } }],
    ['No markers', 'warning', whole(completion({ content: 'analysisSo.assistantfinal3' })), { unrepairable: true }],
  ],
});

export const harmony = faultOf(check);
