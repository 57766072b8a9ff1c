import type { Block, Usage } from '../../model/block';
import { asArray, asObject, asString, isObject, type JsonObject } from '../../model/json';
import { asText, filled, memberName, numeric, resultText, sum } from '../common/content';
import type { Assembler } from '../common/replies/assembler';
import type { EventReader } from '../dialect';
import { readCompletion } from './completions';
import { readConverseBlock } from './content';

const EVENTS = [
  'messageStart',
  'contentBlockStart',
  'contentBlockDelta',
  'contentBlockStop',
  'messageStop',
  'metadata',
];

function usageOf(usage: JsonObject): Usage {
  const cacheRead = numeric(usage.cacheReadInputTokens ?? usage.cacheReadInputTokenCount);
  const cacheWrite = numeric(usage.cacheWriteInputTokens ?? usage.cacheWriteInputTokenCount);
  const input = sum(usage.inputTokens, cacheRead, cacheWrite);
  const forAnHour = asArray(usage.cacheDetails)
    .map(asObject)
    .find(({ ttl }) => ttl === '1h');
  const cacheWriteHour = numeric(forAnHour?.inputTokens);
  return { input, output: numeric(usage.outputTokens), cacheRead, cacheWrite, cacheWriteHour };
}

export function readBedrockReply(reply: Assembler): EventReader {
  const blocks = reply.choice();
  const byIndex = new Map<number, Block>();
  let lastWasToken = false;

  function start(index: number, wire: JsonObject): Block {
    const block = blocks.open(readConverseBlock(wire), index);
    byIndex.set(index, block);
    if (isObject(wire.toolUse)) blocks.spotCall('whole', block, wire.toolUse, 'input');
    return block;
  }

  /** Text and reasoning have no start event. */
  function blockOf(index: number, type: string): Block {
    const block = byIndex.get(index);
    if (block?.sources[0] === type) return block;
    blocks.close(block);
    return start(index, { [type]: {} });
  }

  function extend(index: number, delta: JsonObject): void {
    const type = memberName(delta);
    if (!type || (delta.text === '' && byIndex.get(index)?.kind !== 'text')) return;
    const block = blockOf(index, type === 'citation' ? 'text' : type);
    const body = asObject(delta[type]);
    if (block.kind === 'text' && type === 'citation') {
      blocks.cite(block, [body]);
    } else if (block.kind === 'reasoning' && filled(body.redactedContent)) {
      block.encrypted = (block.encrypted ?? '') + body.redactedContent;
      if (!block.text) block.form = 'encrypted';
    } else if (block.kind === 'other') {
      block.wire = { [type]: { ...asObject(asObject(block.wire)[type]), ...body } };
    }
    if (filled(body.signature)) block.signature = asString(body.signature);
    const words = type === 'toolResult' ? resultText(delta.toolResult) : asText(delta.text ?? body.text ?? body.input);
    blocks.append(block, words);
    blocks.spot('delta', block, type === 'text' ? delta : body, type === 'toolUse' ? 'input' : 'text');
  }

  /** Nova under InvokeModel gives each token an index of its own. Those indexes all name one text. */
  function joinToken(index: number, delta: JsonObject): void {
    const earlier = byIndex.get(index - 1);
    const isNew = !byIndex.has(index);
    if (isNew && lastWasToken && earlier?.kind === 'text' && 'text' in delta) byIndex.set(index, earlier);
    lastWasToken = isNew && 'text' in delta;
  }

  function stop(block: Block | undefined): void {
    if (!block) return;
    if (block.kind === 'tool_call') block.arguments ||= '{}';
    blocks.touch(block);
    blocks.close(block);
  }

  function readWhole(body: JsonObject): void {
    const { content } = asObject(asObject(body.output).message);
    for (const [index, block] of asArray(content).entries()) blocks.close(start(index, asObject(block)));
    blocks.finish(filled(body.stopReason));
  }

  return (outer, frameName) => {
    // Nova under InvokeModel, and events saved from an SDK, carry the event's name as their one key.
    const key = EVENTS.find((name) => isObject(outer[name]));
    const [name, event] = key && !frameName ? [key, asObject(outer[key])] : [frameName, outer];
    const index = numeric(event.contentBlockIndex) ?? 0;
    if (isObject(event.usage)) reply.count(usageOf(event.usage));
    if (key === 'contentBlockDelta') joinToken(index, asObject(event.delta));
    if (name === 'contentBlockStart' && memberName(asObject(event.start))) start(index, asObject(event.start));
    else if (name === 'contentBlockDelta') extend(index, asObject(event.delta));
    else if (name === 'contentBlockStop') stop(byIndex.get(index));
    else if (name === 'messageStop') {
      blocks.finish(filled(event.stopReason));
      reply.terminate();
    } else if (isObject(event.output)) readWhole(event);
    else if (!name) readCompletion(reply, event);
  };
}
