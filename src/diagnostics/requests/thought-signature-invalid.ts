import { formatPath } from '../../model/json';
import { verifiedBlocks } from '../../rules/requests/drop-unsigned-thinking';
import { signedParts } from '../../rules/requests/fill-missing-signatures';
import { fingerprint } from '../../rules/requests/history/digest';
import { historyOf } from '../../rules/requests/history/entries';
import { GEMINI_ASK, GEMINI_CALL, GEMINI_RESULT, geminiTurn } from '../../rules/requests/history/examples';
import { sealOf } from '../../rules/requests/history/reasoning';
import { faultsOf } from '../turns/trips';
import { andMore, defineFault, firstEdited, RESTORE, refusing } from './support/fault';

export const thoughtSignatureInvalid = defineFault({
  id: 'thought-signature-invalid',
  title: 'Gemini cannot verify a thought signature',
  description: 'The signature comes from another model, account or endpoint, or the client changed it.',
  affects: 'Gemini 3, directly or through a gateway',
  apis: ['gemini', 'chat'],
  wording: /(Corrupted|Invalid) thought.signature|Thought signature is not valid|thought_signature.{0,40}Base64/i,
  find(seen) {
    // Fragments that are joined again have a valid signature.
    if (firstEdited(seen, 'merge-reasoning-details')) return null;
    const calls = signedParts(seen);
    const details = seen.api === 'chat' ? historyOf(seen).flatMap((turn) => verifiedBlocks('chat', turn)) : [];
    const signed = calls.length
      ? calls
      : details.map((part) => ({ ...part, signature: sealOf(part) })).filter(({ signature }) => signature);
    const last = signed.at(-1);
    if (!last) return null;
    if (faultsOf(seen.subject, 'signature-changed').length) {
      return {
        path: last.path,
        message: `The thought signature at ${formatPath(last.path)} came back changed.`,
        fix: [RESTORE],
      };
    }
    // The server does not say which one it means.
    const refused = signed.map(({ signature }) => fingerprint(signature));
    return {
      path: last.path,
      message: `The server cannot verify a thought signature. There is one at ${formatPath(last.path)}${andMore(signed)}.`,
      fix: [
        RESTORE,
        { rule: calls.length ? 'fill-missing-signatures' : 'drop-unsigned-thinking', options: { refused } },
      ],
    };
  },
  examples: [
    {
      title: "Another account's signature",
      api: 'gemini',
      request: {
        contents: [
          GEMINI_ASK,
          geminiTurn('model', { ...GEMINI_CALL, thoughtSignature: 'c2ln' }),
          geminiTurn('user', GEMINI_RESULT),
        ],
      },
      reply: refusing('Corrupted thought signature.'),
      finds: 'error',
      says: 'contents[1].parts[0]',
    },
  ],
});
