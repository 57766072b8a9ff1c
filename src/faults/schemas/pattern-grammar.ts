import { formatPath } from '../../model/json';
import { choiceOf, declaring, defineRequestCheck, objectOf } from '../define';
import { quoted } from '../support/answer';
import { dropSchemaKeywords } from './drop-schema-keywords';

/** A pattern, as JSON text, with a class such as `\d`, a boundary, a back-reference or a lookaround. */
const BEYOND_GRAMMAR = /"pattern":"(?:[^"\\]|\\.)*?(?:\\\\[dDwWsSbBpP1-9]|\(\?<?[=!])/;

const matching = (pattern: string) => declaring(objectOf({ day: { type: 'string', pattern } }));
const refusal = 'Failed to initialize samplers: failed to parse grammar';

export const patternBeyondGrammar = defineRequestCheck({
  id: 'schema-pattern-beyond-grammar',
  title: 'A pattern that the server cannot turn into a grammar',
  description:
    'A local server holds the model to a grammar made from the tool schemas, and knows only part of the syntax of regular expressions. Its error names no tool.',
  affects: 'llama.cpp and the servers built on it. One such tool makes every request fail.',
  wording: /(fail(ed|ure)? to|error) pars(e|ing) grammar|unknown escape|Unsupported pattern syntax/i,
  find({ prompt }) {
    const tool = prompt.tools.find(({ schema }) => BEYOND_GRAMMAR.test(JSON.stringify(schema ?? null)));
    if (!tool) return null;
    return {
      path: tool.path,
      message: `${formatPath(tool.path)} is the tool ${quoted(tool.name, 200)}, which has a pattern with a shorthand such as \\d or a lookaround. That is the likely reason why the server could make no grammar.`,
      fix: [choiceOf([dropSchemaKeywords.rule, { keywords: ['pattern'] }])],
    };
  },
  examples: {
    'A shorthand': { prompt: matching('^\\d{4}$'), refusal },
    'A plain pattern': { prompt: matching('^[0-9]\\.d$'), refusal, finds: null },
  },
});
