import { randomBytes } from 'node:crypto';
import { resolve } from 'node:path';
import { overridesOf } from './app/settings/flags';
import { type EngineAddress, readAddress } from './engine/address';
import { lessenBackgroundWork, lowerHelperThreads } from './engine/background-work';
import { FolderClaim } from './engine/folder-claim';
import { ProxyThread } from './engine/proxy-thread';
import { RecorderThread } from './engine/recorder-thread';
import { reportNotice } from './engine/report';
import { UserError } from './model/errors';
import type { RunChoices } from './model/server';
import type { Notice } from './service/engine';
import { type Service, serviceOver } from './service/service';
import type { RuleSet } from './user-rules/rule-set';

/** These hold for one process and are not remembered. A port of 0 picks a free one. */
export interface EngineOptions extends RunChoices {
  dataDir: string;
  port: number;
  uiPort: number;
  upstream?: string;
  /** The engine was started for a `midstream run`. */
  ofOneRun?: boolean;
  /** The profiles are for the upstream alone, and not for every server. */
  profilesOfUpstream?: boolean;
  ruleSet?: RuleSet;
  intercept?: string[];
  upstreamCa?: string;
  upstreamProxy?: string;
  /** Where the proxy listens. Beyond loopback it needs `password`. The page is always on loopback. */
  host?: string;
  password?: string;
  sessionName?: string;
  /** Notices go to standard error unless this is given. */
  onNotice?(notice: Notice): void;
}

export interface Engine extends EngineAddress {
  service: Service;
  /** Ends open exchanges as interrupted, writes everything, and frees the ports and the data folder. */
  stop(): Promise<void>;
}

function alreadyRunning(dataDir: string): UserError {
  const other = readAddress(dataDir);
  const where = other ? ` (process ${other.pid}, proxy at ${other.proxy})` : '';
  return new UserError(
    `Midstream is already running on ${dataDir}${where}. Use that one, or give this one its own folder with --data-dir.`,
  );
}

/** Starts the proxy and the recorder, each in its own thread. This thread only watches over them. */
export async function startEngine(options: EngineOptions): Promise<Engine> {
  const { port, uiPort, host, password, sessionName, onNotice = reportNotice } = options;
  const dataDir = resolve(options.dataDir);
  const claim = FolderClaim.take(dataDir);
  if (!claim) throw alreadyRunning(dataDir);

  lowerHelperThreads();
  const token = randomBytes(24).toString('base64url');
  const memory = { session: null, overrides: overridesOf(options) };
  const proxy = new ProxyThread({ dataDir, port, host, password }, onNotice, () => recorder.renew());
  const recorder: RecorderThread = new RecorderThread(dataDir, { uiPort, token, sessionName, memory }, proxy, onNotice);

  let stopping: Promise<void> | undefined;
  function stop(): Promise<void> {
    stopping ??= shutDown().finally(() => claim?.release());
    return stopping;
  }
  async function shutDown(): Promise<void> {
    claim?.withdraw();
    await proxy.stop();
    await recorder.stop();
  }

  try {
    const ui = `http://127.0.0.1:${await recorder.start()}/?token=${token}`;
    const { proxy: url, ca } = await proxy.ready;
    lessenBackgroundWork();
    const address = { proxy: url, ui, ca };
    claim.announce(address, onNotice);
    return { ...address, service: serviceOver((method, argument) => recorder.call(method, argument)), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
