import type { RequestHead, WayOut } from './capture';
import type { Forgotten, Recall } from './decoded';
import type { Finding, RuleChoice } from './finding';
import type { AutoMode, Lesson, RunChoices } from './server';
import type { Settings } from './settings';

/** A port of its own for one `midstream run`, so that its traffic has its own session, upstream and rules. */
export interface RunListener extends RunChoices {
  session: number;
  upstream: string | null;
  intercept: string[];
  /** The listener closes when this process has gone, in case it is killed before it can say so. */
  owner?: number;
}

export interface SendOrder {
  /** The copy feed key of the exchange whose credentials to reuse. They go to the same origin only. */
  credentialsOf: number | null;
  /** The route or base URL whose password and rules apply. With none, it goes straight to its URL. */
  wayOut?: WayOut;
  /** Masked values are replaced from memory or dropped. */
  request: RequestHead;
  body: Uint8Array;
  /** The enabled rules, none, or exactly these. */
  rules: 'enabled' | RuleChoice[];
  /** Looks for a repair if it is refused, whatever the server's own mode, and learns it. */
  repair?: Exclude<AutoMode, 'off'>;
  /** Null keeps the exchange out of the record. */
  record: { session: number | null; resendOf: number | null } | null;
}

export interface SendResult {
  key: number | null;
  status: number | null;
  contentType: string | null;
  /** The reply as a client would get it, with its content encoding removed. */
  body: Uint8Array;
  failure: string | null;
}

export interface HeldRequest {
  key: number;
  breakpoint: string;
  /** Epoch milliseconds. */
  since: number;
  method: string;
  url: string;
  body: string;
}

/** `keep` says that the user is editing it. It then stays held even if its breakpoint is switched off. */
export type Release = { action: 'continue'; body?: string } | { action: 'abort' } | { action: 'keep' };

/** What the recorder asks of the proxy thread. */
export interface ProxyControl {
  /** Resolves once the next exchange will use them. */
  configure(settings: Settings): Promise<void>;
  /** The page's port, which the proxy refuses to reach. */
  protect(port: number): Promise<void>;
  openRun(run: RunListener): Promise<{ proxy: string }>;
  closeRun(session: number): Promise<void>;
  /** Resolves when the reply has ended and the copy feed has been flushed. */
  send(order: SendOrder, ticket?: string): Promise<SendResult>;
  /** Ends the send with this ticket, as a client that leaves would. A signal cannot cross threads. */
  hangUp(ticket: string): Promise<void>;
  release(key: number, how: Release): Promise<void>;
  /** Writes the CA's files again, for a data folder that was deleted. */
  restoreFiles(): Promise<void>;
  /** Resolves once everything seen so far has been handed to the recorder. */
  flush(): Promise<void>;
}

export interface Review {
  /** The server accepted the request, and its reply has no error in it and was not cut. */
  succeeded: boolean;
  /** The name that the server knows. */
  model: string | null;
  findings: Finding[];
}

/** What the proxy thread asks of the recorder. The proxy never waits long for an answer. */
export interface RecorderLink {
  /** `body` has its content encoding removed. */
  recall(request: RequestHead, body: Uint8Array): Promise<Recall>;
  /** The same for an open exchange, which spares a copy. Null unless the recorder has its `size` bytes. */
  recallRecorded(key: number, size: number): Promise<Recall | null>;
  recallForgotten(keys: string[]): Promise<Forgotten>;
  /** What the recorder made of an exchange that has ended. Null if it was not recorded. */
  review(key: number): Promise<Review | null>;
  holding(requests: HeldRequest[]): Promise<void>;
  /**
   * Saves a lesson, and resolves once the proxy has been configured with it. `key` is the exchange's in the copy feed,
   * and `words` are the server's, with no credential in them.
   */
  learn(lesson: Lesson, refusal: { key: number | null; status: number | null; words: string }): Promise<void>;
}
