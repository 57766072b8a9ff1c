import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import {
  type Answer,
  LOAD_DEADLINE_MS,
  type ModuleBoot,
  type ModuleCalls,
  PROGRESS,
  type RuleDescription,
} from './protocol';
import { threadFile } from './thread-file';

/** How long one call of a user's rule may take. */
const RULE_DEADLINE_MS = 1000;
const MOST_MEGABYTES = 1024;

const TOO_SLOW_TO_LOAD = `It did not finish loading within ${LOAD_DEADLINE_MS / 1000} s.`;

/** The thread did not answer in time, and has been ended. */
export class Hung extends Error {}

let tellStrayError = (_message: string): void => {};

/** Sets who hears of an error that a module throws outside any call, as from a timer. */
export function onStrayError(listener: (message: string) => void): void {
  tellStrayError = listener;
}

function resultOf(answer: Answer): unknown {
  if ('error' in answer) throw new Error(answer.error);
  return answer.result;
}

/** A thread with one module loaded in it. A call blocks the caller, but never past its deadline. */
export class ModuleThread {
  ended = false;
  readonly #worker: Worker;
  readonly #port: MessagePort;
  readonly #progress = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));

  /** The module's rules, from a thread that lives only to load it. */
  static async describe(path: string): Promise<RuleDescription[]> {
    const thread = new ModuleThread(path);
    let timer: NodeJS.Timeout | undefined;
    try {
      const answer = await new Promise<Answer>((resolve) => {
        timer = setTimeout(() => resolve({ error: TOO_SLOW_TO_LOAD }), LOAD_DEADLINE_MS);
        thread.#port.once('message', resolve);
        thread.#port.once('close', () => resolve({ error: 'It ended, or waited for nothing, while loading.' }));
      });
      return resultOf(answer) as RuleDescription[];
    } finally {
      clearTimeout(timer);
      thread.end();
    }
  }

  /** Blocks until the module has loaded. */
  static start(path: string): ModuleThread {
    const thread = new ModuleThread(path);
    try {
      resultOf(thread.#answerAfter(PROGRESS.asked, LOAD_DEADLINE_MS));
      return thread;
    } catch (error) {
      thread.end();
      throw error instanceof Hung ? new Hung(TOO_SLOW_TO_LOAD) : error;
    }
  }

  private constructor(path: string) {
    const { port1, port2 } = new MessageChannel();
    this.#port = port1;
    this.#worker = new Worker(threadFile('module-worker'), {
      workerData: { path, port: port2, progress: this.#progress } satisfies ModuleBoot,
      transferList: [port2],
      resourceLimits: { maxOldGenerationSizeMb: MOST_MEGABYTES },
    });
    const stray = (message: string): void =>
      tellStrayError(`The rule module ${path} failed outside a call. ${message}`);
    this.#worker.on('message', stray).on('error', ({ message }) => stray(message));
    this.#worker.once('exit', () => this.end()).unref();
  }

  call<Name extends keyof ModuleCalls>(
    name: Name,
    ...args: Parameters<ModuleCalls[Name]>
  ): ReturnType<ModuleCalls[Name]> {
    if (this.ended) throw new Error("Its module's thread was ended while this reply was under way.");
    Atomics.store(this.#progress, 0, PROGRESS.asked);
    this.#port.postMessage([name, ...args]);
    // Handing over a large request is not the rule's time.
    this.#waitWhile(PROGRESS.asked, 2 * RULE_DEADLINE_MS);
    return resultOf(this.#answerAfter(PROGRESS.running, RULE_DEADLINE_MS)) as ReturnType<ModuleCalls[Name]>;
  }

  forget(rewriter: number): void {
    this.#worker.postMessage(rewriter);
  }

  end(): void {
    this.ended = true;
    this.#port.close();
    void this.#worker.terminate();
  }

  #waitWhile(state: number, deadlineMs: number): void {
    const until = performance.now() + deadlineMs;
    // A wake-up may be meant for the state before.
    while (Atomics.load(this.#progress, 0) === state && performance.now() < until) {
      Atomics.wait(this.#progress, 0, state, until - performance.now());
    }
  }

  #answerAfter(state: number, deadlineMs: number): Answer {
    this.#waitWhile(state, deadlineMs);
    const answer = Atomics.load(this.#progress, 0) === PROGRESS.answered && receiveMessageOnPort(this.#port);
    if (answer) return answer.message;
    this.end();
    throw new Hung(`It did not return within ${RULE_DEADLINE_MS} ms.`);
  }
}
