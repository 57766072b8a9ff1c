import { UserError } from '../model/errors';
import type { Prompt } from '../model/prompt';
import { upstreamOf } from '../model/settings';
import type { CaptureService, EventRow, ExchangeDetail, ExchangeFilter, ExchangeSummary } from './captures';
import { findMatch } from './match';
import { type Service, serviceOver } from './service';

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** The answers of a service, recorded so that the page can show captures with no engine. */
export interface Snapshot {
  exchanges: ExchangeSummary[];
  /** From `questionKey` to a place in `answers`. Questions with equal answers share one. */
  questions: Record<string, number>;
  answers: unknown[];
}

/** The parts of a query that choose an answer. Paging and limits do not. */
export interface Question {
  id?: number;
  side?: string;
  before?: number;
  after?: number;
  attempt?: number;
}

export const questionKey = (method: string, { id, side, before, after, attempt }: Question = {}): string =>
  [method, id, side ?? (method === 'listEvents' ? 'delivered' : ''), before, after, attempt].join(' ').trim();

function hasStatus({ status, outcome }: ExchangeSummary, wanted: string): boolean {
  if (wanted === 'failed') return outcome !== 'complete' || (status ?? 0) >= 400;
  return String(status).startsWith(wanted.replace(/x+$/i, ''));
}

/** A service that answers from a snapshot, and refuses everything that would change something. */
export function snapshotService({ exchanges, questions, answers }: Snapshot): Service {
  function recorded(method: string, question?: Question): unknown {
    const at = questions[questionKey(method, question)];
    if (at === undefined) throw new UserError('An exported page holds only its captures. Open Midstream to do this.');
    return answers[at];
  }

  function mentions(id: number, words: string): boolean {
    const said = [recorded('getPrompt', { id, side: 'request' }), recorded('getExchange', { id })];
    const text = stringsIn(said).join('\n').toLowerCase();
    return words.split(/\s+/).every((word) => text.includes(word.toLowerCase()));
  }

  function passes(exchange: ExchangeSummary, filter: ExchangeFilter): boolean {
    const { text, status, host, tool, finding, rule } = filter;
    const exact = ['session', 'conversation', 'model', 'api'] as const;
    return (
      exact.every((field) => !filter[field] || filter[field] === exchange[field]) &&
      (!status || hasStatus(exchange, status)) &&
      (!host || host === upstreamOf(exchange.url)) &&
      (!tool || exchange.tools.includes(tool)) &&
      (!finding || exchange.findings.some(({ id, severity }) => finding === id || finding === severity)) &&
      (!rule || exchange.changes.some((change) => change.rule === rule)) &&
      (!text || mentions(exchange.id, text))
    );
  }

  const workedOut: Pick<CaptureService, 'listExchanges' | 'listEvents' | 'getMatch'> = {
    async listExchanges({ filter = {}, before = Infinity, after, limit = exchanges.length }) {
      const all = exchanges.filter((one) => one.id < before && one.id > (after ?? 0) && passes(one, filter));
      return { exchanges: after === undefined ? all.slice(-limit) : all.slice(0, limit), more: all.length > limit };
    },
    async listEvents({ id, side, offset, limit }) {
      const events = recorded('listEvents', { id, side }) as EventRow[];
      return { events: events.slice(offset, offset + limit), total: events.length };
    },
    async getMatch({ id, text }) {
      const exchange = recorded('getExchange', { id }) as ExchangeDetail;
      const prompt = recorded('getPrompt', { id, side: 'request' }) as Prompt | null;
      return findMatch(text, exchange, exchange.blocks, prompt);
    },
  };

  return serviceOver(async (method, query) =>
    Object.hasOwn(workedOut, method) ? Reflect.get(workedOut, method)(query) : recorded(method, query as Question),
  );
}
