import { z } from 'zod';
import { asObject, type Json } from '../../model/json';
import { type Edit, insert, remove } from '../../wire/edit';
import { defineRule } from '../rule';
import {
  behind,
  type Entry,
  historyOf,
  partsOf,
  type RequestBody,
  removeParts,
  runsOf,
  textOf,
  textPart,
} from './history/entries';
import { calling, NEXT, outputItem, text, toolMessage, toolResult, user } from './history/examples';
import { continuesStored, isResult, linkTools, nestsResults, type ToolPart } from './history/tool-links';

const options = z.object({
  drop: z.boolean().default(false).describe('Remove the result instead of keeping its text.'),
});

export const orphansOf = (request: RequestBody): ToolPart[] =>
  continuesStored(request) ? [] : linkTools(request).orphans;

/** The label keeps a tool's output from passing for the user's own words. */
function labelled({ id, name, value }: ToolPart): string {
  const { response } = asObject(value.functionResponse);
  const output = response
    ? JSON.stringify(response)
    : textOf(value.content ?? value.output ?? asObject(value.toolResult).content);
  return `[output of an earlier tool call ${id ?? name ?? ''}]\n${output}`;
}

/** The text goes behind the results around it, which must stay next to their calls. */
function replace(request: RequestBody, orphan: ToolPart): Edit[] {
  const { api } = request;
  const nested = nestsResults(api);
  const siblings: Entry[] = nested ? partsOf(api, orphan.message) : historyOf(request);
  const end = siblings.find(({ at }, index) => {
    const next = siblings[index + 1];
    return at >= orphan.at && !(next && isResult(api, next));
  });
  const note: Json = nested ? textPart(api, labelled(orphan)) : { role: 'user', content: labelled(orphan) };
  return [remove(orphan.path), insert(behind(end ?? orphan), note)];
}

export const orphanResultsToText = defineRule({
  id: 'orphan-results-to-text',
  title: 'Turn results without a call into text',
  description:
    'A tool result whose call was cut from the history, as by compaction, becomes labelled user text. A request that continues a stored response is left alone.',
  group: 'History',
  apis: ['chat', 'responses', 'anthropic', 'gemini', 'bedrock'],
  safety: 'lossy',
  options,
  request(request, { drop }) {
    const orphans = orphansOf(request);
    if (!drop) return orphans.flatMap((orphan) => replace(request, orphan));
    if (!nestsResults(request.api)) return orphans.map(({ path }) => remove(path));
    const byMessage = runsOf(orphans, (a, b) => a.message === b.message);
    return byMessage.flatMap((parts) => removeParts(request.api, parts[0].message, parts));
  },
  examples: [
    {
      title: 'A stray result among real ones',
      api: 'chat',
      request: { messages: [calling('b'), toolMessage('a'), toolMessage('b')] },
      becomes: {
        request: { messages: [calling('b'), toolMessage('b'), user('[output of an earlier tool call a]\npassed')] },
      },
    },
    {
      title: 'A history that begins with a result',
      api: 'anthropic',
      request: { messages: [user([toolResult('a')])] },
      becomes: { request: { messages: [user([text('[output of an earlier tool call a]\npassed')])] } },
    },
    {
      title: 'Dropping it',
      api: 'responses',
      options: { drop: true },
      request: { input: [outputItem('a'), NEXT] },
      becomes: { request: { input: [NEXT] } },
    },
    {
      title: 'The server holds the call',
      api: 'responses',
      request: { previous_response_id: 'resp_a', input: [outputItem('a')] },
      becomes: {},
    },
  ],
});
