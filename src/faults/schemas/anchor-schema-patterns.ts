import type { JsonObject } from '../../model/json';
import { declaring, defineToolConstraint, objectOf } from '../define';
import { mapAll } from './support/schemas';

/** A pattern's alternatives, leaving those inside groups where they are. */
function alternativesOf(pattern: string): string[] {
  const alternatives = [''];
  let depth = 0;
  for (const [token] of pattern.matchAll(/\\.|\[(?:\\.|[^\]\\])*\]|./gs)) {
    depth += Number(token === '(') - Number(token === ')');
    alternatives.push(token === '|' && depth === 0 ? '' : alternatives.pop() + token);
  }
  return alternatives;
}

const ENDS = /^(\^?)(.*?)((?<!\\)\$)?$/s;

/** A pattern matches anywhere in a string, so an end that had no anchor may have anything. */
function anchored(schema: JsonObject): JsonObject {
  const { pattern } = schema;
  if (typeof pattern !== 'string' || /^\^.*(?<!\\)\$$/s.test(pattern)) return schema;
  const padded = alternativesOf(pattern).map((each) =>
    each.replace(ENDS, (_all, start, core, end) => `${start ? '' : '.*'}${core}${end ? '' : '.*'}`),
  );
  return { ...schema, pattern: padded.length > 1 ? `^(${padded.join('|')})$` : `^${padded}$` };
}

const matching = (pattern: string): JsonObject => objectOf({ label: { type: 'string', pattern } });

export const anchorSchemaPatterns = defineToolConstraint({
  id: 'anchor-schema-patterns',
  title: 'Anchor the patterns of tool schemas',
  description:
    'llama.cpp makes a grammar only of a pattern that begins with ^ and ends with $. This adds them, with .* where the pattern was open.',
  fit: (schema) => ({ schema: mapAll(schema, anchored) }),
  what: ({ place }) => `has a pattern without \`^\` and \`$\` at \`${place}\``,
  finding: {
    id: 'schema-pattern-unanchored',
    title: 'A pattern without anchors',
    description: 'A server that turns tool schemas into a grammar may take only patterns that match a whole string.',
    wording: /pattern must (start|begin|end)|(un|be )anchored/i,
  },
  examples: {
    'Open at both ends': {
      prompt: declaring(matching('[a-z]+=[a-z]+')),
      becomes: declaring(matching('^.*[a-z]+=[a-z]+.*$')),
      refusal: "JSON schema conversion failed:\nPattern must start with '^' and end with '$'",
    },
    'Open at one end': { prompt: declaring(matching('^v')), becomes: declaring(matching('^v.*$')) },
    Alternatives: { prompt: declaring(matching('^a|b')), becomes: declaring(matching('^(a.*|.*b.*)$')) },
  },
});
