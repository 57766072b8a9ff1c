import { readPrompt } from '../../../apis';
import type { JsonObject } from '../../../model/json';
import type { Prompt, ToolSpec } from '../../../model/prompt';
import type { RuleReply } from '../../rule';

const prompts = new WeakMap<JsonObject, Prompt | null>();

/** The request that a reply answers. Reading it takes time, so ask only once the reply has a call. */
export function promptAnswered({ prompt, request: { api, body, url } }: RuleReply): Prompt | null {
  if (!prompt && !prompts.has(body)) prompts.set(body, readPrompt(api, body, url));
  return prompt ?? prompts.get(body) ?? null;
}

export const declaredTools = (reply: RuleReply): ToolSpec[] => promptAnswered(reply)?.tools ?? [];

export const declaredNames = (reply: RuleReply): string[] => declaredTools(reply).map(({ name }) => name);
