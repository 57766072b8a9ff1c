import type { z } from 'zod';
import { attemptsOf, clientSaw, serverSaw } from '../model/capture';
import { MASK } from '../model/credentials';
import { asSent } from '../recorder/as-sent';
import { costOf } from '../recorder/conversations/cost';
import { timelineOf } from '../recorder/timeline';
import { bodySlice, contentOf } from '../recorder/views';
import type { CaptureService } from '../service/captures';
import { findMatch } from '../service/match';
import { findDigest } from '../store/digests';
import { listFacets, listSummaries } from '../store/listing';
import { releaseSpace } from '../store/retention';
import { deleteSession, listSessions, updateSession } from '../store/sessions';
import { QUERIES } from './capture-queries';
import type { Core } from './core';
import { createEventLists } from './event-pages';
import { validate } from './validate';

const parse = <Query>(schema: z.ZodType<Query>, query: unknown): Query => validate(schema, query, 'The request');

export function createCaptureService(core: Core): CaptureService {
  const { db, archive, intake, sessions, feed } = core;
  const eventsOf = createEventLists(core);
  return {
    async listExchanges(query) {
      const { exchanges, more } = listSummaries(db, parse(QUERIES.list, query));
      return { exchanges: exchanges.map((summary) => intake.current(summary)), more };
    },
    async getExchange(query) {
      const { id } = parse(QUERIES.one, query);
      const summary = intake.current(archive.summaryOf(id));
      const content = findDigest(db, id)?.content ?? contentOf(archive.inspect(id));
      return { ...summary, ...content, ...(await costOf(summary, archive.threader.threads)) };
    },
    async getPrompt(query) {
      const { id, side } = parse(QUERIES.prompt, query);
      return asSent(archive.inspect(id))[side === 'request' ? 'sent' : 'request'].prompt;
    },
    async listEvents(query) {
      const { id, side, offset, limit } = parse(QUERIES.events, query);
      const list = eventsOf(id, side);
      return { events: list.rows(offset, offset + limit), total: list.total };
    },
    async getBody(query) {
      const { id, side, attempt, encoded, limit } = parse(QUERIES.body, query);
      const capture = archive.load(id);
      const sent =
        attempt === undefined
          ? { request: serverSaw(capture), response: capture.response }
          : attemptsOf(capture)[attempt];
      const chosen = {
        request: capture.request,
        forwarded: sent?.request,
        response: sent?.response,
        delivered: clientSaw(capture),
      }[side];
      return chosen ? bodySlice(chosen, encoded, limit) : { content: '', binary: false, size: 0, truncated: false };
    },
    async getTimeline(query) {
      const { id } = parse(QUERIES.one, query);
      return findDigest(db, id)?.timeline ?? timelineOf(archive.inspect(id));
    },
    async getKeyState(query) {
      const { id } = parse(QUERIES.one, query);
      const { url, headers } = archive.load(id).request;
      if (![url, ...headers.flat()].some((text) => text.includes(MASK))) return 'none';
      return intake.keyOf(id) === null ? 'gone' : 'held';
    },
    async getMatch(query) {
      const { id, text } = parse(QUERIES.match, query);
      const { sent, response } = asSent(archive.inspect(id));
      return findMatch(text, archive.summaryOf(id), response?.reply.choices[0].blocks ?? [], sent.prompt);
    },
    listFacets: async (query) => listFacets(db, parse(QUERIES.list, query).filter ?? {}),
    listSessions: async () => listSessions(db),
    async newSession(order) {
      const { name, kind } = parse(QUERIES.newSession, order);
      return sessions.start(name, kind);
    },
    async updateSession(order) {
      const { id, ...patch } = parse(QUERIES.sessionPatch, order);
      const session = updateSession(db, id, patch);
      feed.stale('sessions');
      return session;
    },
    async deleteSession(order) {
      deleteSession(db, parse(QUERIES.one, order).id);
      core.afterDeletion();
      releaseSpace(db);
    },
  };
}
