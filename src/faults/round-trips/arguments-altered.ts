import { canonicalArguments, canonicalJson } from '../../conversation/content';
import { describeEdit } from '../../conversation/excerpt';
import { wordsOf } from '../../model/block';
import { isObject, parseJson } from '../../model/json';
import type { Report } from '../check';
import { defineCheck } from '../define';
import { runCall } from '../examples/requests';
import { chatTurns } from './examples';
import { type Slip, slipsOf } from './slips';

/** Clients that check arguments against a schema write its defaults into the history. */
function onlyAddsDefaults(given: string, returned: string): boolean {
  const [before, after] = [parseJson(given), parseJson(returned)];
  if (!isObject(before) || !isObject(after)) return false;
  const kept = Object.entries(after).filter(([key, value]) => Object.hasOwn(before, key) || (value ?? false) !== false);
  return canonicalJson(Object.fromEntries(kept)) === canonicalJson(before);
}

function report({ block, part, which, place, isOlder }: Slip): Report {
  const [given, returned] = [wordsOf(block), part ? wordsOf(part) : ''];
  const edit = describeEdit(canonicalArguments(given), canonicalArguments(returned));
  const name = block.kind === 'tool_call' ? block.name : '';
  return {
    // Agents shorten old calls on purpose, to save context.
    severity: isOlder || onlyAddsDefaults(given, returned) ? 'info' : 'warning',
    message: `The arguments of \`${name}\` in ${which} changed on their way back, from ${edit}.`,
    place,
  };
}

const turns = (given: string, returned: string): ReturnType<typeof chatTurns> =>
  chatTurns({ tool_calls: [runCall('a', given)] }, { tool_calls: [runCall('a', returned)] });

export const argumentsAltered = defineCheck({
  id: 'arguments-altered',
  title: 'Arguments altered in the history',
  description: 'A tool call came back with other values than the model wrote. Spacing and key order do not count.',
  affects: 'The model, which is shown a call that it never made, and any cache of its reply.',
  unrepairable: true,
  run: (subject) => slipsOf(subject, 'arguments-altered').map(report),
  examples: {
    'A path becomes absolute': {
      ...turns('{"path":"app"}', '{"path":"/srv/app"}'),
      finds: 'warning',
      says: '/srv/app',
    },
    'The client fills in a default': { ...turns('{}', '{"follow":false}'), finds: 'info' },
    'Another spelling': turns('{"path": "caf\\u00e9", "lines": 1.0}', '{"lines":1,"path":"café"}'),
  },
});
