import type { ServerApi } from '../../model/server';

/** The server and model that an agent is to use. */
export interface LocalModel {
  /** The server's root, without `/v1`. */
  url: string;
  model: string;
  /** In tokens. Null where the server does not say. */
  context: number | null;
  /** The server's key, or `NO_KEY`. It goes only into the environment. */
  key: string;
}

export interface Surroundings {
  args: string[];
  env: NodeJS.ProcessEnv;
  /** Midstream's own folder for this agent. It exists, and lasts. */
  folder: string;
}

/** How one coding agent is pointed at a server without changing any of its files. */
export interface Agent {
  title: string;
  api: ServerApi;
  /**
   * The instructions and the tools' JSON of its first request, counted with the o200k tokenizer. They were measured in
   * the version that `e2e/real` pins, given one task in an empty home, so a user's own files and tools add to them.
   */
  promptTokens: number;
  /** The arguments to run it with, and the variables to change. An undefined one is removed. */
  pointAt(local: LocalModel, around: Surroundings): { args: string[]; env: NodeJS.ProcessEnv };
  /** A variable of its own for a server's root, where it reads none of the SDKs'. */
  rootVariable?: string;
  /** Its arguments with the base URL that `env` gives, where it reads no variable at all. */
  withBaseUrl?(args: string[], env: NodeJS.ProcessEnv): string[];
}

export const NO_KEY = 'none';
export const KEY_VARIABLE = 'MIDSTREAM_LOCAL_KEY';

/** Agents keep this much of the context free for the answer. */
export const outputTokens = (context: number): number => Math.min(32_000, Math.floor(context / 4));
