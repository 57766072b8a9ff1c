import { join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { findLocalServers, ServerQuestions, USUAL_PORTS } from '../../app/traffic/local-servers';
import { maskUrl } from '../../model/credentials';
import { UsageError, UserError } from '../../model/errors';
import { escapeControls } from '../../model/escape-controls';
import { unknownName } from '../../model/suggest';
import type { Reach } from '../../probe/http-sender';
import { agentFor } from '../../run/agents';
import { type Agent, NO_KEY } from '../../run/agents/agent';
import { programName } from '../../run/program';
import type { Recognised } from '../../servers/recognise';
import { makeDataDir } from '../../store/files';
import type { EngineFlags } from '../engine-options';
import { keyIn } from '../key-variable';
import { note } from '../output';
import { savedReach } from '../saved-reach';
import { say } from './report';

export type LocalFlags = EngineFlags & { keyEnv?: string };

/** The command to run, and the variables to change for it. */
export interface Launch {
  argv: string[];
  env: NodeJS.ProcessEnv;
}

interface Offer {
  url: string;
  profile: string | null;
  model: string;
}

const HOW_TO_START = `Start one, and run this again:
  llama.cpp   llama-server -m MODEL.gguf -c 65536
  Ollama      OLLAMA_CONTEXT_LENGTH=65536 ollama serve
  LM Studio   lms server start
  vLLM        vllm serve MODEL --enable-auto-tool-choice --tool-call-parser PARSER
For a server elsewhere, add --upstream URL. For one that needs a key, add --key-env VARIABLE.`;

const HOW_TO_ENLARGE = new Map([
  ['llama.cpp', 'Start llama-server with a larger -c.'],
  ['ollama', 'Start Ollama with a larger OLLAMA_CONTEXT_LENGTH.'],
  ['lm-studio', 'Load the model with a larger context length.'],
  ['vllm', 'Start vLLM with a larger --max-model-len.'],
]);

async function describeGiven(
  upstream: string,
  key: string | undefined,
  reach: Reach,
): Promise<Recognised & { url: string }> {
  const { username, password, search } = new URL(upstream);
  if (username || password || search)
    throw new UsageError(
      'With --local the agent gets the address itself, so it can have no password or query. For a key, use --key-env.',
    );
  const url = upstream.replace(/(\/v1)?\/*$/, '');
  const server = new ServerQuestions(url, key, reach);
  const described = await server.describe();
  if (described) return { url, ...described };
  const why = [server.failure, HOW_TO_START].filter(Boolean).join(' ');
  throw new UserError(`${maskUrl(url)} does not answer with a list of models. ${why}`);
}

/** Every model of the given server, or of every server on a usual port. */
async function findOffers(upstream: string | undefined, key: string | undefined, reach: Reach): Promise<Offer[]> {
  const servers = upstream ? [await describeGiven(upstream, key, reach)] : await findLocalServers(USUAL_PORTS, key);
  const [first] = servers;
  if (!first) throw new UserError(`No model server answers on ports ${USUAL_PORTS.join(', ')}. ${HOW_TO_START}`);
  const offers = servers.flatMap(({ models, ...server }) => models.map((model) => ({ ...server, model })));
  if (offers.length === 0)
    throw new UserError(`The server at ${maskUrl(first.url)} has no model to chat with. Load or pull one first.`);
  return offers;
}

const label = ({ model, profile, url }: Offer): string =>
  escapeControls(`${model} on ${profile ?? 'the server'} at ${maskUrl(url)}`);

async function askWhich(offers: Offer[]): Promise<Offer> {
  const listed = offers.map((offer, at) => `  ${at + 1}. ${label(offer)}`).join('\n');
  if (!process.stdin.isTTY) throw new UsageError(`There are several models. Choose one with --model:\n${listed}`);
  note(`There are several models. --model skips this question.\n${listed}`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  try {
    for (;;) {
      const answer = (await terminal.question('Which one? [1] ')).trim() || '1';
      const chosen = offers[Number(answer) - 1] ?? offers.find(({ model }) => model === answer);
      if (chosen) return chosen;
    }
  } finally {
    terminal.close();
  }
}

async function choose(offers: Offer[], wanted: string | undefined): Promise<Offer> {
  const fitting = offers.filter(({ model }) => !wanted || model === wanted || model === `${wanted}:latest`);
  const [first] = fitting;
  if (first) return fitting.length === 1 || wanted ? first : askWhich(fitting);
  const names = offers.map(({ model }) => model);
  throw new UsageError(unknownName('model', wanted ?? '', names, `The server has ${names.join(', ')}.`));
}

function warnOfContext({ title, promptTokens }: Agent, context: number | null, profile: string | null): void {
  if (!context || context >= promptTokens * 1.5) return;
  const outcome = context < promptTokens ? 'will not fit' : 'leave little room for work';
  const remedy = HOW_TO_ENLARGE.get(profile ?? '') ?? 'Give the server a larger one.';
  say(`warning: the context is ${context} tokens, and ${title}'s first ${promptTokens} or so ${outcome}. ${remedy}`);
}

/** Finds the server and model for `run --local`, and gives the engine's flags with all that this implies. */
export async function chooseLocal<Flags extends LocalFlags>(
  [command = '', ...args]: string[],
  flags: Flags,
  dataDir: string,
): Promise<{ launch: Launch; flags: Flags }> {
  const agent = agentFor(command);
  const key = keyIn(flags.keyEnv);
  const mappings = flags.model ?? [];
  const saved = savedReach(dataDir);
  const reach = {
    upstreamCa: flags.upstreamCa ?? saved.upstreamCa,
    upstreamProxy: flags.upstreamProxy ?? saved.upstreamProxy ?? null,
  };
  const offer = await choose(
    await findOffers(flags.upstream, key, reach),
    mappings.find(({ from }) => from === '*')?.to,
  );
  const { url, profile, model } = offer;
  const server = new ServerQuestions(url, key, reach);
  say(`using ${label(offer)}`);
  const context = await server.contextSize(profile, model);
  warnOfContext(agent, context, profile);
  const lacksApi = !flags.upstreamApi && !(await server.has(agent.api, model));
  const folder = join(dataDir, 'agents', programName(command));
  makeDataDir(folder);
  const pointed = agent.pointAt({ url, model, context, key: key ?? NO_KEY }, { args, env: process.env, folder });
  return {
    launch: { argv: [command, ...pointed.args], env: pointed.env },
    flags: {
      ...flags,
      upstream: url,
      upstreamApi: lacksApi ? 'chat' : flags.upstreamApi,
      // Agents ask for small models of their own vendor in the background.
      model: [...mappings.filter(({ from }) => from !== '*'), { from: '*', to: model }],
      profile: flags.profile ?? (profile ? [profile] : undefined),
      autoLossy: !flags.auto,
    },
  };
}
