import { revived, type SentError } from '../model/errors';
import type { CaptureService } from './captures';
import type { ConversationService } from './conversations';
import type { DemoService, EngineService, TrafficService } from './engine';
import type { FixtureService } from './fixtures';
import type { ProbeService } from './probe';
import type { RenderingService } from './rendering';
import type { RuleService } from './rules';
import type { ServerService } from './servers';

/**
 * Everything that the page, the command line and the MCP server can ask. Each method takes at most one JSON argument
 * and is served at `POST /api/<method>`, with `Authorization: Bearer <token>`. The answer is `{result}`, or
 * `{error: {message}}` with an error status. A method that spends tokens also takes a signal, and stops when its HTTP
 * caller hangs up.
 */
export type Service = CaptureService &
  EngineService &
  TrafficService &
  DemoService &
  RuleService &
  ServerService &
  ProbeService &
  RenderingService &
  ConversationService &
  FixtureService;

/** Calls a method of the service by its name. */
export type Call = (method: string, argument: unknown, signal?: AbortSignal) => Promise<unknown>;

/** A service whose every method goes through `call`. */
export function serviceOver(call: Call): Service {
  // Without the `then` exception, awaiting the service itself would call a method of that name.
  const get = (_: object, method: string | symbol): unknown =>
    typeof method === 'string' && method !== 'then'
      ? (argument: unknown, signal?: AbortSignal) => call(method, argument, signal)
      : undefined;
  return new Proxy({}, { get }) as Service;
}

/** The service of the engine whose page is at `ui`, a URL with its token. Commands use `serviceAt` instead. */
export function remoteService(ui: string): Service {
  const token = new URL(ui).searchParams.get('token') ?? '';
  return serviceOver(async (method, argument, signal) => {
    const response = await fetch(new URL(`/api/${method}`, ui), {
      method: 'POST',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: JSON.stringify(argument ?? {}),
      signal,
    });
    const answer = (await response.json()) as { result?: unknown; error?: SentError };
    if (answer.error) throw revived(answer.error);
    return answer.result;
  });
}
