/** The JSON values of an SSE or NDJSON reply. Like a strict client, it throws on one that does not parse. */
export function eventsOf(stream: string) {
  const lines = stream.split(/\r?\n/);
  const data = stream.startsWith('{') ? lines.filter(Boolean) : lines.filter((line) => line.startsWith('data:'));
  return data
    .map((line) => line.replace(/^data: ?/, ''))
    .filter((payload) => payload !== '[DONE]')
    .map((payload) => JSON.parse(payload));
}

/** Joins deltas as OpenAI's Python SDK does: strings append, and list entries go by their `index`. */
function accumulate(into, delta) {
  for (const [key, value] of Object.entries(delta)) {
    if (value === null || key === 'index' || key === 'role') continue;
    if (key === 'tool_calls') {
      into[key] ??= [];
      for (const call of value as { index: number }[])
        into[key][call.index] = accumulate(into[key][call.index] ?? {}, call);
    } else if (typeof value === 'object' && !Array.isArray(value)) into[key] = accumulate(into[key] ?? {}, value);
    else if (typeof value === 'string' && key !== 'type') into[key] = (into[key] ?? '') + value;
    else into[key] = value;
  }
  return into;
}

/** What a Chat Completions client makes of a reply, streamed or whole. Empty fields are left out. */
export function chatMessageOf(reply: string) {
  const choices = (reply.startsWith('{') ? [JSON.parse(reply)] : eventsOf(reply)).flatMap((event) => event.choices);
  const { role: _role, ...fields } =
    choices[0].message ?? choices.reduce((all, { delta }) => accumulate(all, delta), {});
  const finish = choices.map((choice) => choice.finish_reason ?? '').join('');
  return Object.fromEntries(Object.entries({ ...fields, finish }).filter(([, value]) => value));
}
