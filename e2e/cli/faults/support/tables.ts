import { expect, test } from 'vitest';
import { chatMessageOf } from './client';
import type { Reply } from './replies';
import { APIS, type ApiName, type Connect, expectCleared } from './rig';

interface Case {
  api: ApiName;
  /** Fields that replace those of the API's small request. */
  request?: object;
  headers?: Record<string, string>;
  /** Turns that came first. */
  earlier?: [request: object, reply: Reply][];
  lossy?: boolean;
}

interface RequestFault extends Case {
  /** The server sends the refusal while the request matches. Absent where it accepts the fault silently. */
  refuses?: [when: RegExp | ((body) => unknown), refusal: Reply];
  /** Its answer otherwise, where that matters. */
  accepts?: Reply;
  /** The fields that the repair changes. All others must arrive as sent. */
  becomes: object;
  says?: string;
  also?: (repaired) => void;
}

interface ReplyFault extends Case {
  reply: Reply;
  /** What a Chat Completions client reads once repaired. */
  reads?: object;
  also?: (reply: { status: number; text: string }, exchange) => void;
  /** The reply is a failure, and must stay one. */
  stillFails?: boolean;
}

interface Unrepairable extends Case {
  reply: Reply;
  says: RegExp;
}

function each<Row extends Case>(connect: Connect, rows: Record<string, Row>, run: (row: Row, rig) => Promise<void>) {
  test.for(Object.entries(rows))('%s', async ([, row]) => {
    const rig = await connect(row.api);
    for (const [request, reply] of row.earlier ?? []) await rig.send(request, reply);
    await run(row, rig);
  });
}

const askingFor = (reply: Reply, request?: object) => ({
  ...(typeof reply === 'string' && { stream: true }),
  ...request,
});

const messagesOf = (exchange) => exchange.findings.map((found) => found.message).join('\n');

export function requestFaults(connect: Connect, rows: Record<string, RequestFault>) {
  each(
    connect,
    rows,
    async ({ api, request, headers, lossy, refuses, accepts, becomes, says, also }, { send, fix }) => {
      const [when, refusal] = refuses ?? [() => false];
      const faulty = (body: string) => (when instanceof RegExp ? when.test(body) : when(JSON.parse(body)));
      const server = (body: string) => (faulty(body) ? refusal : (accepts ?? APIS[api].ok));

      const before = await send(request, server, headers);
      expect(before.arrived).toEqual(before.sent);
      expect(before.findings.some(({ severity }) => severity === 'error')).toBe(Boolean(refuses));
      if (says) expect(messagesOf(before)).toContain(says);
      const fixed = await fix(before, lossy);

      const after = await send(request, server, headers);
      expect(after.arrived).toEqual({ ...after.sent, ...becomes });
      expect(after.reply.status).toBe(200);
      expectCleared(after, fixed);
      also?.(after);
    },
  );
}

export function replyFaults(connect: Connect, rows: Record<string, ReplyFault>) {
  each(connect, rows, async ({ request, headers, reply, lossy, reads, also, stillFails }, { send, fix }) => {
    const fields = askingFor(reply, request);
    const fixed = await fix(await send(fields, reply, headers), lossy);

    const after = await send(fields, reply, headers);
    expect(after.arrived).toEqual(after.sent);
    if (reads) expect(chatMessageOf(after.reply.text)).toEqual(reads);
    also?.(after.reply, after);
    if (stillFails) {
      expect(after.error).not.toBeNull();
      expect(after.findings.filter((found) => found.fix)).toEqual([]);
    } else expectCleared(after, fixed);
  });
}

/** Faults that are named, and that `fix --lossy` must not paper over. */
export function unrepairable(connect: Connect, rows: Record<string, Unrepairable>) {
  each(connect, rows, async ({ request, reply, says }, { send, service }) => {
    const fields = askingFor(reply, request);
    const before = await send(fields, reply);
    expect(messagesOf(before)).toMatch(says);
    await service.fix({ id: before.id, lossy: true });

    const after = await send(fields, reply);
    expect(after.arrived).toEqual(after.sent);
    expect(after.reply.text).toBe(before.reply.text);
  });
}
