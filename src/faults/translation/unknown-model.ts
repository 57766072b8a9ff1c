import { isChatModel } from '../../apis/common/endpoints/models';
import { failureOf } from '../../apis/common/replies/failure';
import type { Subject } from '../../model/decoded';
import { SERVER_APIS } from '../../model/server';
import { mapModelFix } from '../../model/server-fix';
import { nearestFirst } from '../../model/suggest';
import type { Report } from '../check';
import { andMore, defineCheck } from '../define';
import { refusing } from '../examples/replies';
import { ASK } from '../examples/requests';
import { refusalOf } from '../refusals';
import { quoted } from '../support/answer';

const MODELS_SHOWN = 12;

function run(subject: Subject): Report[] {
  const leg = subject.serverLeg ?? subject;
  const refusal = refusalOf(leg);
  const [asked, sent] = [subject.sent.prompt?.model, leg.request.prompt?.model];
  if (!refusal || !sent) return [];
  const said = { message: refusal.message, code: leg.response?.reply.error?.code };
  if (failureOf(said, { status: refusal.status, headers: [] }).kind !== 'unknown-model') return [];

  const models = nearestFirst(sent, subject.serverModels ?? []).filter((name) => name !== sent && isChatModel(name));
  const [nearest] = models;
  const mapped = asked && asked !== sent ? `, to which ${quoted(asked)} is mapped` : '';
  const choice = nearest
    ? `It has ${models.slice(0, MODELS_SHOWN).join(', ')}${andMore(models.slice(MODELS_SHOWN - 1))}.`
    : `It said ${quoted(refusal.message, 200)}. Name one that it has with --model, or run \`midstream fix\`, which asks the server.`;
  const message = `The server does not know the model ${quoted(sent)}${mapped}. ${choice}`;
  return [
    { severity: 'error', message, fix: nearest ? [mapModelFix({ from: asked ?? '*', to: nearest })] : undefined },
  ];
}

const request = { model: 'qwen3-coder', messages: [ASK] };
const reply = refusing('model "qwen3-coder" not found, try pulling it first', 404);

export const unknownModel = defineCheck({
  id: 'unknown-model',
  title: 'The server does not know the model',
  description:
    'Agents ask for models of their own vendor, and for smaller ones in the background. Midstream asks the server for its models, at once if it had changed the request and otherwise on `midstream fix`. The fix sends this name to the nearest.',
  affects: 'Every request for this model',
  apis: SERVER_APIS,
  translated: 'client',
  run,
  examples: {
    'A name without its tag': {
      request,
      reply,
      serverModels: ['nomic-embed-text', 'gemma3:4b', 'qwen3-coder:30b'],
      finds: 'error',
      says: 'It has qwen3-coder:30b, gemma3:4b.',
    },
    'A server with no list': { request, reply, finds: 'error', says: '--model', unrepairable: true },
    'A model that is known, and lacks something': { request, reply: refusing('This model does not support tools') },
  },
});
