import type { Message } from '../../model/prompt';
import { anyOf, blame, choiceOf, defineRequestCheck, needed, type Repair, type Seen } from '../define';
import { ASK, assistant, call, NEXT, result, tool } from '../support/sketch';
import { alternateRoles } from './alternate-roles';
import { dropEmptyContent } from './drop-empty-content';
import { endWithUser } from './end-with-user';
import { hashToolIds } from './hash-tool-ids';
import { orphanResultsToText } from './orphan-results-to-text';
import { pairToolResults } from './pair-tool-results';
import { systemToUser } from './system-to-user';
import { toolTurnsToText } from './tool-turns-to-text';

const ENDS_WRONG = anyOf(
  /Expected last role|assistant messages at the end|prefill|(must|should) end with a user|ending with a model turn/,
  /last (message|turn)('s)? (role )?(must|should)|last message is from the assistant|single turn requests end with a user/,
);
const RESULT_ASTRAY = /Tool message outside of assistant|no previous assistant message with a tool call/;
const ALTERNATE = /(must|should) alternate/i;
/** Templates that say only this count every message, a tool's too. Those with tools speak of exceptions. */
const COUNTS_ALL = /(^|: )Conversation roles must alternate user\/assistant/m;

/** The repairs that the words call for. The first is always in the fix, since the others may give it work. */
function suspects(seen: Seen): Repair[] {
  const { said } = seen;
  // llama.cpp puts the words of such a message before its results.
  const isMixed = ({ parts }: Message): boolean => new Set(parts.map(({ kind }) => kind === 'tool_result')).size > 1;
  if (RESULT_ASTRAY.test(said))
    return seen.prompt.messages.some(isMixed) ? [[alternateRoles.rule, { which: 'after-tools' }]] : [];
  // Later system messages become user text, which then has neighbours to join.
  const notes = /alternate|'system' after/.test(said) ? [systemToUser.rule] : [];
  // A call without its result, or a result without its call, throws the count off too.
  const causes = [
    alternateRoles.rule,
    ...notes,
    ...(ALTERNATE.test(said) ? [orphanResultsToText.rule, pairToolResults.rule] : []),
  ];
  const mayCountTools = ALTERNATE.test(said) && !/except for tool/.test(said);
  const countsTools = COUNTS_ALL.test(said) || (mayCountTools && needed(seen, ...causes).length === 0);
  return countsTools ? [...causes, toolTurnsToText.rule] : causes;
}

const LOOP = [ASK, assistant(call('a')), tool(result('a'))];

export const roleOrder = defineRequestCheck({
  id: 'role-order',
  title: 'The roles are not in the order that the server wants',
  description:
    'The server wants the user and the assistant to take turns, the assistant to speak after a tool, or the user to speak last.',
  affects: 'Mistral, Bedrock, Gemini, newer Claude models and strict templates',
  wording: anyOf(
    /Unexpected role '(user|assistant|system)' after|(successive|consecutive) (user|assistant)|Expected .{0,20}role.{0,20}after/,
    /must (start|begin) with a user|first (non-system )?message must (use|be)|function call turn comes immediately/,
    /Conversation blocks and tool result blocks cannot/,
    RESULT_ASTRAY,
    ALTERNATE,
    ENDS_WRONG,
  ),
  find(seen) {
    if (ENDS_WRONG.test(seen.said)) {
      const ahead = needed(seen, dropEmptyContent.rule);
      return blame(seen, [endWithUser.rule], { ahead, because: 'and this server answers only a user or a tool' });
    }
    const repairs = suspects(seen);
    const ahead = repairs.slice(0, 1).map(choiceOf);
    // These are the words of Mistral's templates, which check the ids of calls next.
    const alongside = /After the optional system message/.test(seen.said) ? [hashToolIds.rule] : [];
    return blame(seen, repairs, {
      ahead,
      alongside,
      because: 'and this server wants the user and the assistant to alternate',
    });
  },
  examples: {
    'A user message after a tool result': {
      prompt: [...LOOP, NEXT],
      refusal: "Unexpected role 'user' after role 'tool'",
      says: 'messages[3]',
    },
    'Words beside a result, which llama.cpp puts first': {
      api: 'anthropic',
      prompt: [...LOOP, NEXT],
      refusal: 'Jinja Exception: Message has tool role, but there was no previous assistant message with a tool call!',
    },
    'A template with tools keeps them': {
      prompt: LOOP,
      refusal: 'conversation roles must alternate user and assistant roles except for tool calls and results.',
      finds: null,
    },
    'A template that counts the result of a tool as a turn': {
      api: 'ollama',
      prompt: LOOP,
      refusal: 'Conversation roles must alternate user/assistant/user/assistant/...',
    },
    'A trailing assistant message': {
      prompt: [ASK, assistant('First I')],
      refusal: 'Expected last role User or Tool (or Assistant with prefix True) for serving but got assistant',
    },
  },
});
