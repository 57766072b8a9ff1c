// The ways in which a client spoils reasoning on its way back, where the server does not complain.
import { passingBackIn } from '../../apis/common/requests/passing-back';
import type { Subject } from '../../model/decoded';
import type { Mishap } from '../../model/turn';
import type { Report } from '../check';
import { defineCheck } from '../define';
import { GEMINI_CALL, text, thinking, toolUse } from '../examples/requests';
import { RESTORE } from '../reasoning/restore-reasoning';
import { refusedWith } from '../refusals';
import { anthropicTurns, chatTurns, geminiTurns } from './examples';
import { type Slip, slipsOf } from './slips';

/** Where the server has itself refused the reasoning, the check that reads its refusal reports that. */
const unrefused = (subject: Subject, ...mishaps: Mishap[]): Slip[] =>
  refusedWith(subject, /reasoning|thinking|thought|signature/i) ? [] : slipsOf(subject, ...mishaps);

const warn = ({ place }: Slip, message: string): Report => ({ severity: 'warning', message, place, fix: [RESTORE] });

function reportDropped(slip: Slip): Report {
  const { mishap, which, place, part, isOlder } = slip;
  const saying = (how: string): Report => warn(slip, `The reasoning in ${which} ${how}.`);
  if (mishap === 'dropped' && isOlder) return saying('is no longer sent back, though its tool loop goes on');
  if (mishap === 'dropped') return saying('was not sent back with its tool results');
  if (mishap === 'edited') return saying('came back with other text');
  // Some chat templates read reasoning from tags in the text.
  if (part?.kind !== 'text' || !/<think(ing)?>/.test(part.text)) return saying('came back as ordinary text');
  return { severity: 'info', message: `The reasoning in ${which} came back inside tags in the text.`, place };
}

export const reasoningDropped = defineCheck({
  id: 'reasoning-dropped',
  title: 'Reasoning dropped in a tool loop',
  description: 'The model reasoned before it called a tool, and the client left that reasoning out of the history.',
  affects: 'Reasoning models: some servers refuse the request, and the others answer worse.',
  run(subject) {
    const { wants } = passingBackIn(subject.previous?.api ?? subject.api);
    return unrefused(subject, 'dropped', 'edited', 'as-text')
      .filter(({ block, inToolLoop }) => inToolLoop && block.kind === 'reasoning' && wants(block))
      .map(reportDropped);
  },
  examples: {
    'The client keeps the call and forgets the reasoning': {
      ...chatTurns({ reasoning_content: 'Use npm.' }, {}),
      finds: 'warning',
      says: 'was not sent back',
    },
    'It comes back trimmed': chatTurns({ reasoning: '\nLook.\n' }, { reasoning: 'Look.' }),
    'A Gemini summary is left out': geminiTurns([{ text: 'Choosing', thought: true }, GEMINI_CALL], [GEMINI_CALL]),
  },
});

/** The fields that `rename-history-reasoning` can write. */
const TARGETS = ['reasoning', 'reasoning_content', 'reasoning_details', 'content', 'tensorzero_extra_content'];

export const reasoningRenamed = defineCheck({
  id: 'reasoning-renamed',
  title: 'Reasoning sent back under another name',
  description: 'The server sent its reasoning in one field, and the client returned it in another.',
  affects: 'Servers that read only their own field, which then lose the reasoning without an error.',
  apis: ['chat', 'ollama'],
  run(subject) {
    const [slip] = unrefused(subject, 'renamed');
    if (!slip) return [];
    const { block, part, which } = slip;
    const to = block.sources.find((source) => TARGETS.includes(source));
    const message = `The reasoning in ${which} arrived as \`${block.sources[0]}\` and was sent back as \`${part?.sources[0]}\`.`;
    return [{ ...warn(slip, message), ...(to && { fix: [{ rule: 'rename-history-reasoning', options: { to } }] }) }];
  },
  examples: {
    'The client always writes reasoning_content': {
      ...chatTurns({ reasoning: 'The config will say.' }, { reasoning_content: 'The config will say.' }),
      finds: 'warning',
      says: 'arrived as `reasoning` and was sent back as `reasoning_content`',
    },
    'The client writes both': chatTurns({ reasoning: 'Look.' }, { reasoning: 'Look.', reasoning_content: 'Look.' }),
  },
});

export const signatureLost = defineCheck({
  id: 'signature-lost',
  title: 'Signature lost or changed',
  description: 'A block came back without the signature or encrypted content that the server gave it, or with another.',
  affects: 'Anthropic, Gemini, Bedrock and OpenAI, which verify what they signed.',
  run: (subject) =>
    unrefused(subject, 'signature-lost', 'signature-changed').map((slip) => {
      const seal = slip.block.signature ? 'signature' : 'encrypted content';
      const isLost = slip.mishap === 'signature-lost';
      const report = warn(slip, `The ${seal} of ${slip.which} ${isLost ? 'was not sent back' : 'came back changed'}.`);
      // Gemini asks for the signature of a text part, and does not insist on it.
      return isLost && slip.block.kind === 'text' ? { ...report, severity: 'info' } : report;
    }),
  examples: {
    'A Gemini call loses its signature': {
      ...geminiTurns([{ ...GEMINI_CALL, thoughtSignature: 'c2lnbmVk' }], [GEMINI_CALL]),
      finds: 'warning',
      says: 'was not sent back',
    },
    'The client adds a placeholder where the server signed nothing': geminiTurns(
      [GEMINI_CALL],
      [{ ...GEMINI_CALL, thoughtSignature: 'skip_thought_signature_validator' }],
    ),
  },
});

export const blocksReordered = defineCheck({
  id: 'blocks-reordered',
  title: 'Blocks sent back in another order',
  description: 'The history has the blocks of an earlier reply in an order that the server did not give them.',
  affects: 'Servers that sign a turn or cache it, and models that reason between calls.',
  run(subject) {
    const [slip] = unrefused(subject, 'moved');
    const kind = slip?.block.kind.replace('_', ' ');
    return slip ? [warn(slip, `The ${kind} in ${slip.which} was sent back ahead of a block that it followed.`)] : [];
  },
  examples: {
    'The client puts text before thinking': {
      ...anthropicTurns(
        [thinking('c2ln'), text('Running.'), toolUse('a')],
        [text('Running.'), thinking('c2ln'), toolUse('a')],
      ),
      finds: 'warning',
      says: 'The text in block 1',
    },
  },
});
