import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import type { Body } from '../../model/capture';
import { NO_RECALL } from '../../model/decoded';
import type { HeldRequest, RecorderLink } from '../../model/proxy-control';
import type { RuleSetting } from '../../model/server';
import { DEFAULT_SETTINGS, type Settings } from '../../model/settings';
import type { ProxyBoot } from '../../threads/proxy-thread';
import { type RunningProxy, startProxy } from '../proxy';
import { type Copied, MemoryFeed } from './memory-feed';

/** A proxy in this thread, with a recorder that keeps everything in memory. It stops when the test ends. */
export interface Rig extends RunningProxy {
  port: number;
  caPem: string;
  feed: MemoryFeed;
  link: RecorderLink;
  held: HeldRequest[];
  configure(patch: Partial<Settings>): Promise<void>;
  /** Waits for the exchange at that position to end. */
  ended(at?: number): Promise<Copied>;
}

export function tempFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'midstream-proxy-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export const until = <T>(get: () => T): Promise<NonNullable<T>> =>
  vi.waitUntil(get, { timeout: 20_000, interval: 2 }) as Promise<NonNullable<T>>;

export const on = (...rules: string[]): RuleSetting[] => rules.map((rule) => ({ rule, upstream: null }));
export const SAMPLE_RULES = [join(__dirname, '../samples/rules.mjs')];
export const textOf = (side: { body: Body } | null): string => Buffer.from(side?.body.bytes ?? []).toString();

export async function startRig(patch: Partial<Settings> = {}, boot: Partial<ProxyBoot> = {}): Promise<Rig> {
  const feed = new MemoryFeed();
  const held: HeldRequest[] = [];
  const link: RecorderLink = {
    recall: async () => NO_RECALL,
    recallRecorded: async () => null,
    recallForgotten: async () => [],
    learn: async () => {},
    review: async () => null,
    holding: async (requests) => void held.splice(0, held.length, ...requests),
  };
  const proxy = await startProxy({ dataDir: tempFolder(), port: 0, ...boot }, feed, link);
  onTestFinished(() => proxy.stop());
  let settings = DEFAULT_SETTINGS;
  const configure = async (change: Partial<Settings>): Promise<void> => {
    await proxy.control.configure({ ...settings, ...change });
    settings = { ...settings, ...change };
  };
  await configure(patch);
  const ended = (at = 0): Promise<Copied> =>
    until(() => (feed.captures[at]?.outcome === 'open' ? null : feed.captures[at]));
  const port = Number(new URL(proxy.url).port);
  return { ...proxy, port, caPem: readFileSync(proxy.ca, 'utf8'), feed, link, held, configure, ended };
}
