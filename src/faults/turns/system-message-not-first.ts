import { featuresOf } from '../../apis/features';
import { anyOf, blame, choiceOf, defineRequestCheck, needed, type Repair, type Seen } from '../define';
import { ASK, developer, system, text } from '../support/sketch';
import { alternateRoles } from './alternate-roles';
import { developerToSystem } from './developer-to-system';
import { hashToolIds } from './hash-tool-ids';
import { mergeSystemMessages } from './merge-system-messages';
import { isSystem } from './support/messages';
import { systemToUser } from './system-to-user';
import { toolTurnsToText } from './tool-turns-to-text';

const NO_SYSTEM_ROLE =
  /system (message|prompt|role)s? (is |are )?not (supported|allowed)|not support (the )?\W?system\b|Developer instruction is not enabled|Instructions are required|Only user and assistant roles are supported(?!, with)/i;

const OF_TEMPLATE = /System role not supported|Only user and assistant roles are supported(?!, with)/;
const OF_ANY_ROLE = /(Unexpected|Invalid) (message )?role(?! \Wsystem)/;

/** What the server allows, and the repairs that leave no more than that. */
function demand({ api, said, prompt, body }: Seen): [allowed: string, repairs: Repair[]] {
  const { systemField, laterSystem } = featuresOf(api);
  const noRole = NO_SYSTEM_ROLE.test(said);
  const usual = [mergeSystemMessages.rule, systemToUser.rule];
  if (!noRole && laterSystem) return ['one system prompt, at the beginning', usual];
  const hasMessages = prompt.messages.some((message) => isSystem(message, body));
  // A template gets the system field as a system message too.
  if (noRole && (OF_TEMPLATE.test(said) || !(systemField && hasMessages)))
    return ['none', [[systemToUser.rule, { which: 'all' }]]];
  const lone: Repair = laterSystem ? [mergeSystemMessages.rule, { lone: true }] : mergeSystemMessages.rule;
  return ['system text only in the field for it', [lone, systemToUser.rule]];
}

export const systemMessageNotFirst = defineRequestCheck({
  id: 'system-message-not-first',
  title: 'A system message is not at the beginning',
  description:
    'The server allows one system prompt, at the start. Codex sends instructions and developer messages, and Claude Code puts system messages inside the conversation.',
  affects: 'Qwen-family templates, and Anthropic-format endpoints other than Anthropic',
  wording: anyOf(
    /system (message|prompt|role)s?.{0,40}(beginning|first|start)|(only|more than) one system|multiple system|initial optional system/,
    /(variant|role|value|tag|got)\W{1,4}system|Input should be 'user' or 'assistant'|(Unexpected|Invalid) (message )?role/,
    /roles must alternate|messages\W+\d\S{0,200}\.role\b|role.{0,60}\buser\b.{0,10}\bassistant\b/,
    NO_SYSTEM_ROLE,
  ),
  find(seen) {
    const { said } = seen;
    const [allowed, repairs] = demand(seen);
    const noRole = NO_SYSTEM_ROLE.test(said);
    // A server that refuses the developer role says "role" too.
    if (featuresOf(seen.api).laterSystem && !noRole && /\bdeveloper\b|\.role\b/.test(said)) return null;
    const ahead = noRole ? [] : needed(seen, developerToSystem.rule);
    // Mistral's templates say this, and go on to check the order of turns and the ids of calls.
    const alongside = /initial optional system/.test(said) ? [alternateRoles.rule, hashToolIds.rule] : [];
    const found = blame(seen, repairs, { ahead, alongside, because: `and this server takes ${allowed}` });
    if (!found || (OF_ANY_ROLE.test(said) && found.message.includes('is a developer message'))) return null;
    // A template with no system role has no tool role either, and counts turns.
    const plain = OF_TEMPLATE.test(said) ? [choiceOf(alternateRoles.rule), ...needed(seen, toolTurnsToText.rule)] : [];
    return { ...found, fix: found.fix?.concat(plain) };
  },
  examples: {
    "Codex's instructions and developer messages": {
      api: 'responses',
      prompt: { system: [text('You write code.')], messages: [developer('Use tabs.'), ASK, developer('Be quick.')] },
      refusal: 'Jinja Exception: System message must be at the beginning.',
      says: 'input[0] is a developer message (and 1 more)',
    },
    'The system role in Anthropic Messages': {
      api: 'anthropic',
      prompt: [ASK, system('The sandbox is off.')],
      refusal: 'messages[1].role: unknown variant `system`, expected `user` or `assistant`',
    },
    "Gemma on Google's API": {
      api: 'gemini',
      prompt: { system: [text('You write code.')], messages: [ASK] },
      refusal: 'Developer instruction is not enabled for models/gemma-3-27b-it',
    },
    "Mistral's template, which has tools": {
      apis: ['chat'],
      prompt: [ASK, system('The sandbox is off.')],
      refusal: 'Only user and assistant roles are supported, with the exception of an initial optional system message!',
    },
    'A server that allows it': { prompt: [ASK, system('The sandbox is off.')] },
  },
});
