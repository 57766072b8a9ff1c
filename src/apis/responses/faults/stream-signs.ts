import type { Signs } from '../../../faults/define/reply-check';

export const ORDER = {
  typeMissing: ['error', (type) => `The data of \`${type}\` has no \`type\`, so clients skip it.`],
  noCreated: ['warning', (type) => `The stream starts with \`${type}\`, and not with \`response.created\`.`],
  openingIncomplete: ['warning', (type) => `The response in \`${type}\` has no \`output\` list.`],
  itemUnannounced: ['error', (type) => `\`${type}\` has an item that no \`response.output_item.added\` announced.`],
  itemRepeated: ['warning', () => 'An item is announced again, or after its content has begun.'],
  itemOnlyClosed: ['warning', () => 'An item is closed that no `response.output_item.added` announced.'],
  itemUnreadable: ['error', () => 'An item opens without its `summary`, `content` or `role`, so Codex skips it.'],
  textNotStreamed: ['warning', (type) => `\`${type}\` has text that no delta carried, so clients that stream miss it.`],
  textNotKept: ['warning', () => 'A finished item or text is empty, though deltas carried its content.'],
  callIdLost: ['error', () => 'A finished call has lost the `call_id` that it was announced with.'],
  callIdChanged: ['warning', (type) => `\`${type}\` gives a call another \`call_id\` than it was announced with.`],
  foreign: ['warning', (type) => `The event \`${type}\` belongs to another API.`],
  itemUnclosed: ['error', () => 'The response completes while an item has had no `response.output_item.done`.'],
  asideUnclosed: ['warning', () => "Reasoning or a hosted tool's item has had no `response.output_item.done`."],
  outputIncomplete: ['warning', () => 'The final `output` lacks content that was streamed.'],
} satisfies Signs;

export const ADDRESS = {
  indexMissing: ['warning', (type) => `\`${type}\` has no \`output_index\`.`],
  indexWrong: ['warning', (type) => `The \`output_index\` of \`${type}\` is not the position of its item.`],
  idMissing: ['warning', (type) => `\`${type}\` does not give the id of its item.`],
  idChanged: ['warning', (type) => `\`${type}\` has another id than its item was announced with.`],
  partUnannounced: ['warning', (type) => `\`${type}\` is about a part that was not announced under that index.`],
} satisfies Signs;
