import { existsSync } from 'node:fs';
import type { Capture } from '../model/capture';
import { credentialsInBaseUrl, credentialsInEnvironment } from '../model/credentials-in';
import type { HeldRequest, ProxyControl } from '../model/proxy-control';
import { Archive } from '../recorder/archive';
import { CurrentSession } from '../recorder/current-session';
import { Intake } from '../recorder/intake';
import { LateMasking } from '../recorder/late-masking';
import { LiveFeed, type ReplySource } from '../recorder/live-feed';
import { Notices } from '../recorder/notices';
import { KnownCredentials } from '../redaction/known';
import { Masker } from '../redaction/mask';
import type { Notice } from '../service/engine';
import type { Database } from '../store/database';
import { closeStore, openStore } from '../store/open';
import { RemovalWatch } from '../store/removal';
import { credentialsInForm } from '../user-rules/form-credentials';
import { addressesIn } from './settings/credentials';
import { SettingsKeeper } from './settings/keeper';
import type { Overrides } from './settings/layers';
import { askForModels } from './traffic/model-lists';

/** What a recorder holds only in memory, and hands on to one that replaces it. */
export interface Memory {
  session: number | null;
  overrides: Overrides;
}

export interface RunningProxy {
  control: ProxyControl;
  url: string;
  ca: string;
}

export interface CoreOptions {
  dataDir: string;
  /** Absent when a command opens the store by itself. */
  proxy?: RunningProxy;
  sessionName?: string;
  memory?: Memory;
  storeHealth?: Parameters<typeof openStore>[1];
  onNotice?(notice: Notice): void;
  onMemory?(memory: Memory): void;
  onDamage?(): void;
}

/** The recorder's state, wired together. The service is built on it. */
export class Core {
  readonly db: Database;
  readonly feed = new LiveFeed(
    (id) => this.#replyOf(id),
    // The answer to that batch tells the proxy to send the next ones sooner.
    () => void this.options.proxy?.control.flush().catch(() => {}),
  );
  readonly notices: Notices;
  readonly archive: Archive;
  readonly sessions: CurrentSession;
  readonly intake: Intake;
  readonly lateMasking: LateMasking;
  readonly settings: SettingsKeeper;
  readonly masker = new Masker(new KnownCredentials(credentialsInEnvironment(process.env)));
  held: HeldRequest[] = [];
  readonly #removal: RemovalWatch;

  constructor(readonly options: CoreOptions) {
    const { dataDir, proxy, sessionName, memory = { session: null, overrides: {} } } = options;
    this.notices = new Notices({
      raised: (notice) => options.onNotice?.(notice),
      changed: () => this.feed.stale('state'),
      damaged: () => options.onDamage?.(),
    });
    const { db, aside } = openStore(dataDir, options.storeHealth);
    if (aside) {
      this.notices.raise(
        'store-damaged',
        'error',
        `The store was damaged. It is kept as ${aside}, and a new one is in use.`,
      );
    }
    this.db = db;
    this.#removal = new RemovalWatch(db, dataDir);
    this.settings = new SettingsKeeper(dataDir, memory.overrides, this.notices, async (settings) =>
      proxy?.control.configure(settings),
    );
    this.archive = new Archive(db, this.notices);
    this.sessions = new CurrentSession(db, { id: memory.session, name: sessionName }, () => {
      this.#remember();
      this.feed.stale('sessions', 'state');
    });
    this.intake = new Intake(this);
    this.lateMasking = new LateMasking(this);
    this.settings.follow((settings) => {
      this.masker.known.learn(addressesIn(settings).flatMap((address) => credentialsInBaseUrl(address)));
      this.masker.known.learn(settings.formRules.flatMap(credentialsInForm));
      this.#remember();
      this.feed.stale('state', 'rules');
    });
  }

  /** Goes on in a new store if this one has been deleted, and writes again what else the folder has lost. */
  ensureStore(): void {
    if (!this.#removal.renewIfGone()) return;
    const { dataDir, proxy } = this.options;
    this.archive.forget();
    this.intake.refile();
    this.afterDeletion();
    this.notices.dismiss('store-removed');
    const effect = 'The captures that it held went with it. Recording goes on in a new one.';
    this.notices.raise(
      'store-removed',
      'warning',
      `The store in ${dataDir} was deleted or replaced while in use. ${effect}`,
    );
    const saving = existsSync(this.settings.path) ? null : this.settings.change(() => ({}));
    Promise.all([saving, proxy?.control.restoreFiles()]).catch((error) => this.notices.storeFailed(error));
  }

  async askForModels(key: number | null, capture: Capture): Promise<string[]> {
    const { proxy } = this.options;
    const names = proxy ? await askForModels(proxy.control, key, capture) : [];
    return names.filter((name) => this.masker.text(name) === name);
  }

  afterDeletion(): void {
    this.intake.dropDeleted();
    this.archive.forget();
    this.feed.stale('exchanges', 'sessions', 'rules', 'state');
  }

  close(): void {
    this.intake.finishUp();
    this.lateMasking.work(Number.POSITIVE_INFINITY);
    closeStore(this.db);
  }

  #remember(): void {
    this.options.onMemory?.({ session: this.sessions.id, overrides: this.settings.overrides });
  }

  #replyOf(id: number): ReturnType<ReplySource> {
    try {
      const live = this.intake.liveReply(id);
      if (live !== undefined) return { live, ended: false };
      const { response } = this.archive.inspect(id);
      return { live: response && { reply: response.reply, frameCount: response.frames.length }, ended: true };
    } catch {
      // The page hears why when it asks for the exchange itself.
      return { live: null, ended: true };
    }
  }
}
