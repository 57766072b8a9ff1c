// A real model file whose weights are set by hand, so that the servers' own templates and parsers run in milliseconds.
// It thinks and calls one tool. Once a tool result is anywhere in its prompt, it thinks and answers instead.
import { gguf, Matrix } from './gguf';

export const ANSWER = 'SCRIPT_DONE';

export interface ToolCall {
  name: string;
  arguments: object;
}

const WIDTH = 32;
const KIND = { normal: 1, unknown: 2, control: 3, tag: 4, byte: 6 };

/** What the first dimensions of the hidden state mean. Each later one stands for a step of the script. */
const [ALWAYS, IS_RESULT, SAW_RESULT, IS_PROMPT, FIRST_STEP] = [0, 1, 2, 3, 4];

/** With a huge base, rotary embedding leaves a head's last dimension alone at any distance. */
const UNROTATED = WIDTH - 1;

function vocabulary(scriptWords: string[]) {
  const letters = [...' etaoinshrdlcumwfgypbvk'];
  const pairs = letters.flatMap((first) => letters.map((second) => first + second));
  // Short pieces keep an agent's long prompt to a third as many tokens.
  const pieces = [' ', ...pairs, ...pairs.flatMap((pair) => letters.map((third) => pair + third))];
  const bytes = Array.from({ length: 256 }, (_, byte) => `<0x${Buffer.of(byte).toString('hex').toUpperCase()}>`);
  const tags = ['think', 'tool_call', 'tool_response'].flatMap((tag) => [`<${tag}>`, `</${tag}>`]);
  const groups = {
    unknown: ['<unk>'],
    control: ['<s>', '<|im_end|>', '<|im_start|>'],
    byte: bytes,
    tag: tags,
    normal: [...pieces, ...scriptWords],
  };
  return Object.entries(groups).flatMap(([kind, texts]) => texts.map((text) => ({ text, kind: KIND[kind] })));
}

export function scriptedModel(call: ToolCall, chatTemplate: string): Buffer {
  const argumentText = JSON.stringify(call.arguments);
  const half = argumentText.length >> 1;
  const thought = ['\nThe user wants', ' a file read,', ' so use the tool.\n'];
  // llama.cpp's tool grammar wakes on the opening of the call, and needs the name in a token after that.
  const calling = [
    '\n{"name": "',
    `${call.name}", "arguments": `,
    argumentText.slice(0, half),
    `${argumentText.slice(half)}}\n`,
  ];
  const answering = [ANSWER, ', the file is read.'];
  const tokens = vocabulary([...thought, ...calling, ...answering]);
  const id = (text: string) => tokens.findIndex((token) => token.text === text);

  const withTool = ['<think>', ...thought, '</think>', '<tool_call>', ...calling, '</tool_call>'];
  const steps = [...withTool, ...answering];
  const dimensionOf = (text: string) =>
    steps.includes(text) ? FIRST_STEP + steps.indexOf(text) : text === '<tool_response>' ? IS_RESULT : IS_PROMPT;

  const [embedding, output] = [new Matrix(WIDTH, tokens.length), new Matrix(WIDTH, tokens.length)];
  for (const [row, { text }] of tokens.entries())
    for (const column of [ALWAYS, dimensionOf(text)]) embedding.put(row, column, 1);
  output.put(id('<think>'), IS_PROMPT, 36);
  for (const script of [withTool, answering])
    for (const [at, text] of script.entries()) output.put(id(script[at + 1] ?? '<|im_end|>'), dimensionOf(text), 36);
  // Neither half beats a step of the script alone. Together they beat the tool call.
  for (const column of [dimensionOf('</think>'), SAW_RESULT]) output.put(id(ANSWER), column, 24);

  // Every position looks for a tool result, and notes having found one.
  const [query, key, value, mix, ...unused] = Array.from({ length: 7 }, () => new Matrix(WIDTH, WIDTH));
  query.put(UNROTATED, ALWAYS, 5);
  key.put(UNROTATED, IS_RESULT, 3);
  value.put(0, IS_RESULT, 1);
  mix.put(SAW_RESULT, 0, Math.sqrt(2 / WIDTH));
  const ones = new Matrix(WIDTH);
  ones.values.fill(1);

  const layer = {
    attn_norm: ones,
    attn_q: query,
    attn_k: key,
    attn_v: value,
    attn_output: mix,
    ffn_norm: ones,
    ffn_gate: unused[0],
    ffn_up: unused[1],
    ffn_down: unused[2],
  };
  const sizes = {
    context_length: 131072,
    embedding_length: WIDTH,
    feed_forward_length: WIDTH,
    block_count: 1,
    'attention.head_count': 1,
    'attention.head_count_kv': 1,
    'rope.dimension_count': WIDTH,
    vocab_size: tokens.length,
  };
  return gguf(
    {
      'general.architecture': ['string', 'llama'],
      'general.file_type': ['u32', 0],
      ...Object.fromEntries(Object.entries(sizes).map(([name, size]) => [`llama.${name}`, ['u32', size]])),
      'llama.attention.layer_norm_rms_epsilon': ['f32', 1e-6],
      'llama.rope.freq_base': ['f32', 1e13],
      'tokenizer.chat_template': ['string', chatTemplate],
      'tokenizer.ggml.model': ['string', 'llama'],
      'tokenizer.ggml.tokens': ['string', tokens.map(({ text }) => text.replaceAll(' ', '▁'))],
      'tokenizer.ggml.token_type': ['i32', tokens.map(({ kind }) => kind)],
      'tokenizer.ggml.scores': ['f32', tokens.map(({ text }) => text.length)],
      'tokenizer.ggml.unknown_token_id': ['u32', id('<unk>')],
      'tokenizer.ggml.bos_token_id': ['u32', id('<s>')],
      'tokenizer.ggml.eos_token_id': ['u32', id('<|im_end|>')],
      'tokenizer.ggml.add_bos_token': ['bool', false],
      'tokenizer.ggml.add_space_prefix': ['bool', false],
    },
    {
      token_embd: embedding,
      output_norm: ones,
      output,
      ...Object.fromEntries(Object.entries(layer).map(([name, matrix]) => [`blk.0.${name}`, matrix])),
    },
  );
}
