import { apisWith } from '../../apis/dialects';
import { defineReplyCheck, defineReplyRule, faultOf, whole } from '../define/reply-check';
import { chatCall, chatTool, completion, messageItem } from '../examples/replies';
import type { ExampleReply } from '../rule';
import { answerOf, atBlock, quoted } from '../support/answer';
import { callsIn, markupStart, type Schemas, schemasOf, withPlainTags } from './support/call-markup';
import { declaredTools, promptAnswered } from './support/declared-tools';
import { idMaker } from './support/ids';
import { LeakSplitter } from './support/leak-splitter';
import { splitText } from './support/split-text';

const request = { tools: [chatTool('head', { type: 'object', properties: { lines: { type: 'integer' } } })] };
const markup = '<tool_call>\n<function=head>\n<parameter=lines>\n5\n</parameter>\n</function>\n</tool_call>';
const parsed = chatCall(idMaker({ body: request })('call', 0, 0), 'head', '{"lines":5}');
const said = (content: string): ExampleReply => whole(completion({ content }));
const called = whole(completion({ content: 'Looking. ', tool_calls: [parsed] }, 'tool_calls'));
const fenced = said(`The format is:\n\`\`\`\n${markup}`);

const rule = defineReplyRule({
  id: 'parse-leaked-tool-calls',
  title: 'Turn tool-call markup into calls',
  description:
    'For a server whose tool parser misses calls. Markup becomes a call only if it is closed, ends the message, ' +
    'stands outside code and names a declared tool. So does an answer that is nothing but such a call. This turns ' +
    'text into an action: a file that the model quotes could trigger it, so no profile or fix switches it on.',
  group: 'Tools',
  apis: apisWith('recast'),
  safety: 'lossy',
  manual: true,
  reply(reply) {
    const schemas = schemasOf(declaredTools(reply));
    if (schemas.size === 0 || promptAnswered(reply)?.generation.toolChoice?.mode === 'none') return null;
    const makeId = idMaker(reply.request);
    return splitText(reply, { createSplitter: (text) => new LeakSplitter(schemas, (at) => makeId('call', text, at)) });
  },
});

/** How a call goes on after its first tag, and a sentence that mentions the tag does not. */
const CALL_BODY = /^(<[^<>]*>|\[\w+\])(\s*([\w.:-]+\n?| ?\w+ to=\S+ ?)?(<(?!\/)|[[{(])|\w* to=|\w+<\/arg)/;
/** What is left of a call when the server strips its special tokens. */
const STRIPPED = /^\s*call:[\w.-]+\{/;
const IN_FENCE = /^\s*```\w*\s*(\{.*\})\s*```\s*$/s;

/** The call in a text: one that can be read, or else markup that begins a line or ends the text as a call would. */
function writtenCall(text: string, schemas: Schemas): string | undefined {
  const bare = IN_FENCE.exec(text)?.[1] ?? text;
  const read = callsIn(bare, schemas);
  if (read) return bare.slice(read.start, read.start + 200);
  if (STRIPPED.test(text)) return text.slice(0, 200);
  const start = markupStart(text);
  const marked = start < 0 ? '' : withPlainTags(text.slice(start, start + 200));
  const isInSentence = /[^\s.:] $/.test(text.slice(0, start).slice(-2)) && /[\p{L}.!?]\s*$/u.test(text.slice(-20));
  return CALL_BODY.test(marked) && !isInSentence ? marked : undefined;
}

const check = defineReplyCheck({
  id: 'tool-call-in-text',
  title: 'A tool call written as text',
  description:
    "The model wrote a call, and the server's tool parser did not recognise it. Start the server with the parser " +
    'that fits the model. The rule parse-leaked-tool-calls can stand in, but must be switched on by name.',
  affects: 'The agent prints the markup and stops, and the tool never runs.',
  rule,
  run(subject) {
    const tools = subject.request.prompt?.tools;
    // Agents that declare no tools ask for such markup in their prompt, and parse it themselves.
    const severity = tools?.length === 0 ? 'info' : 'warning';
    const schemas = schemasOf(tools ?? []);
    return (answerOf(subject)?.reply.choices ?? []).flatMap(({ blocks }) => {
      const hasCall = blocks.some((block) => block.kind === 'tool_call');
      const answers = hasCall || blocks.some((block) => block.kind === 'text' && block.text.trim());
      return blocks.flatMap((block) => {
        // A model that goes on to answer may well have drafted a call in its reasoning.
        if (block.kind !== 'text' && (block.kind !== 'reasoning' || answers)) return [];
        const written = writtenCall(block.text, schemas);
        if (!written) return [];
        const where = block.kind === 'text' ? 'answer' : 'reasoning';
        const message =
          `${hasCall ? 'Beside the calls that were parsed, the' : 'The reply has no tool call, but its'} ${where} has the markup of a call as text: ${quoted(written.replace(/\s+/g, ' '))}. ` +
          "The server's tool parser is missing, or does not fit the model.";
        return [{ severity, message, place: atBlock(block) }];
      });
    });
  },
  unrepairable: true,
  examples: [
    ['Markup in the answer', 'warning', said(`Looking. ${markup}`), { request, becomes: called }],
    [
      'On Responses',
      'warning',
      whole({ output: [messageItem('[TOOL_CALLS]head[ARGS]{}')] }),
      { api: 'responses', request },
    ],
    ['Bare JSON that names a declared tool', 'warning', said('{"name":"head","arguments":{"lines":5}}'), { request }],
    ['Markup that is too mangled to read', 'warning', said('<tool_call>headlines</arg_key>5</tool_call>'), { request }],
    ['A call without its special tokens', 'warning', said('call:head{path:a b}'), { request }],
    ['Other JSON', null, said('{"name":"Ada","arguments":[]}'), { request }],
    ['Markup in a code fence', null, fenced, { request, becomes: null }],
  ],
});

export const callInText = faultOf(check);
