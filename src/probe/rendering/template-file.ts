import { Template } from '@huggingface/jinja';
import { messageOf, UserError } from '../../model/errors';
import { asArray, asObject, asString, isObject, type Json, type JsonObject, parseJson } from '../../model/json';
import { unfenced, withoutComments } from '../../wire/hand-edited';
import type { Renderer } from './renderers';

const LONGEST_TEMPLATE = 2 ** 20;
const ASK_A_SERVER = "Midstream's Jinja lacks parts of Python's, so ask a server that runs the template.";

/** Takes the place of `raise_exception`, whose errors could not be told from the renderer's own. */
function refuseRequest(words: unknown): never {
  throw new UserError(`The template fails on this request: ${words}`);
}

/** A configuration may hold several templates by name. */
function templateIn(config: JsonObject, hasTools: boolean): string {
  const named = (name: string): Json | undefined =>
    asObject(asArray(config.chat_template).find((entry) => asObject(entry).name === name)).template;
  const source = asString(config.chat_template) ?? asString((hasTools && named('tool_use')) || named('default'));
  if (source !== undefined) return source;
  throw new UserError('The file is JSON with no chat_template. Newer models keep theirs in chat_template.jinja.');
}

function compile(source: string): Template {
  if (source.length > LONGEST_TEMPLATE) throw new UserError('The template is longer than the limit of 1 MiB.');
  if (/\{\{-?\s*(range|if) [.$]/.test(source))
    throw new UserError("The template is one of Ollama's, in Go's syntax. Only Ollama can render it.");
  if (!/\{[{%]/.test(source) || !/\bmessages\b/.test(source))
    throw new UserError('The file is not a Jinja chat template: it does not use `messages`.');
  try {
    // Jinja reads every kind of line ending as a line feed.
    return new Template(source.replace(/\r\n?/g, '\n').replace(/\braise_exception(?=\s*\()/g, 'refuseRequest'));
  } catch (error) {
    throw new UserError(`The template is not valid Jinja to Midstream (${messageOf(error)}). ${ASK_A_SERVER}`);
  }
}

function withParsedArguments(call: Json): Json {
  const called = asObject(asObject(call).function);
  const parsed = parseJson(asString(called.arguments) ?? '');
  return isObject(parsed) ? { ...asObject(call), function: { ...called, arguments: parsed } } : call;
}

/** As servers hand a message to a template: plain text as one string, arguments as objects, reasoning by each name. */
function forTemplate(entry: Json): JsonObject {
  const message = { ...asObject(entry) };
  const texts = asArray(message.content).map((part) => asString(asObject(part).text));
  if (typeof message.content !== 'string' && !texts.includes(undefined)) message.content = texts.join('\n');
  if (message.tool_calls) message.tool_calls = asArray(message.tool_calls).map(withParsedArguments);
  const thought = message.reasoning_content ?? message.reasoning;
  return thought ? { ...message, reasoning_content: thought, reasoning: thought, thinking: thought } : message;
}

/** `text` is a Jinja template, or a `tokenizer_config.json` that holds one. */
export function templateRenderer(text: string, hasTools: boolean): Renderer {
  const within = unfenced(text);
  const bare = within === text ? text : within.trim();
  const isJson = /^\s*(\{\s*["/]|\/[/*])/.test(bare);
  const config = isJson ? parseJson(withoutComments(bare)) : undefined;
  if (isJson && config === undefined) throw new UserError('The file begins as JSON, but is not valid JSON.');
  const template = compile(isJson ? templateIn(asObject(config), hasTools) : bare);
  const token = (name: string, usual: string): string => {
    const given = asObject(config)[name];
    return asString(given) ?? asString(asObject(given).content) ?? (given === null ? '' : usual);
  };
  return {
    source: 'the template file',
    apis: ['chat'],
    async render({ messages, tools, chat_template_kwargs }) {
      const given = asArray(messages).map(forTemplate);
      try {
        return template.render({
          bos_token: token('bos_token', '<s>'),
          eos_token: token('eos_token', '</s>'),
          add_generation_prompt: true,
          // Some templates show reasoning only with this on, as it must have been for the model to reason.
          ...(given.some(({ reasoning }) => reasoning) && { enable_thinking: true }),
          ...asObject(chat_template_kwargs),
          refuseRequest,
          messages: given,
          ...(asArray(tools).length > 0 && { tools }),
        });
      } catch (error) {
        if (error instanceof UserError) throw error;
        throw new UserError(`Midstream cannot render the template (${messageOf(error)}). ${ASK_A_SERVER}`);
      }
    },
  };
}
