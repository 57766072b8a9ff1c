import { UsageError } from '../../model/errors';
import type { ScopedChoice } from '../../model/rule-scope';
import { unknownName } from '../../model/suggest';
import anthropic from './anthropic.json';
import deepseek from './deepseek.json';
import gemini from './gemini.json';
import groq from './groq.json';
import kimi from './kimi.json';
import llamaCpp from './llama.cpp.json';
import lmStudio from './lm-studio.json';
import mistral from './mistral.json';
import ollama from './ollama.json';
import openai from './openai.json';
import openrouter from './openrouter.json';
import sglang from './sglang.json';
import tensorzero from './tensorzero.json';
import vllm from './vllm.json';

/** One thing that a server is known to refuse or to get wrong, and where that is on record. */
interface ProfileLine extends ScopedChoice {
  why: string;
  source: string;
}

/** The rules that one kind of server needs. What it does not list passes untouched. */
export interface Profile {
  id: string;
  title: string;
  /** Whether it was run against the real server. */
  verified: boolean;
  /** It serves only the models that its user has fetched, and lists them all. */
  localModels?: boolean;
  lines: ProfileLine[];
  rules: ScopedChoice[];
}

const FILES = [
  llamaCpp,
  ollama,
  vllm,
  sglang,
  lmStudio,
  tensorzero,
  openrouter,
  deepseek,
  kimi,
  gemini,
  mistral,
  groq,
  openai,
  anthropic,
];

export const profiles: Profile[] = FILES.map(({ rules, ...about }) => {
  const lines = Object.entries(rules).map(([rule, line]) => ({ rule, ...line }) as ProfileLine);
  return { ...about, lines, rules: lines.map(({ why, source, ...choice }) => choice) };
});

export function findProfile(id: string): Profile {
  const found = profiles.find((profile) => profile.id === id);
  if (found) return found;
  const ids = profiles.map((profile) => profile.id);
  throw new UsageError(unknownName('profile', id, ids, `There are ${ids.join(', ')}.`));
}
