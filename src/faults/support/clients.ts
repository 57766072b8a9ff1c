import type { Subject } from '../../model/decoded';
import { headerValue } from '../../model/headers';
import { userAgentOf } from './answer';

/** The habits by which a client trips on a legal reply, and how such clients name themselves. */
const HABITS = {
  checksEveryEvent: /ai-sdk|opencode|zed/i,
  needsEveryMember: /zed|goose|OpenAI\/(Java|Kotlin)|Anthropic\/Java|pydantic-ai|\brig\b|async-openai/i,
  parsesEmptyEvents: /OpenAI\/Go|crush/i,
  parsesBareFields: /OpenAI\/(Go|Python)|crush/i,
  parsesBareNames: /OpenAI\/(Go|Python|JS)|crush/i,
  readsByLine: /google-genai-sdk/i,
  gathersWithHelper: /^helper /,
};

export type Habit = keyof typeof HABITS;

export function clientHas(subject: Subject, habit: Habit): boolean {
  // The official SDKs say when a helper of theirs reads the stream.
  const helper = headerValue(subject.capture.request.headers, 'x-stainless-helper-method') ? 'helper ' : '';
  return HABITS[habit].test(helper + userAgentOf(subject));
}
