import { existsSync } from 'node:fs';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { type AcquireOptions, elect, type Lock, type LockError, type LockProvider } from '@anylock/core';
import { hostTime } from './history.js';
import type { Link } from './link.js';
import type { Recorder } from './recorder.js';
import { endThreads } from './threads.js';

/** One caller that takes a name again and again. */
export interface Loop {
  readonly name: string;
  readonly options?: AcquireOptions;
  /** Each hold lasts a random time up to this. */
  readonly hold: number;
  readonly pause?: number;
  /** Default: until `stop`. */
  readonly rounds?: number;
}

export type LinkFault =
  | 'silence'
  | 'holdReplies'
  | 'refuse'
  | 'forget'
  | 'delay'
  | 'cutMidFrame'
  | 'reset'
  | 'heal';

export interface Grant {
  readonly token: number;
  readonly at: number;
}

/** What a holder saw while its event loop was blocked, with no await since. */
export interface Block {
  readonly from: number;
  /** The last moment at which `held` was true. */
  readonly heldUntil: number;
  readonly held: boolean;
  readonly aborted: boolean;
}

/** What a worker process does at its parent's word. Every hold but `holdUnwatched` goes into the history. */
export class Commands {
  readonly #locks: LockProvider;
  readonly #recorder: Recorder;
  readonly #link: Link | undefined;
  readonly #seen = { events: [] as string[], holders: [] as string[][] };
  readonly #holds = new Map<string, { lock: Lock; finish(end?: 'detached'): void }>();
  #controller = new AbortController();
  #churning: Promise<unknown> | undefined;

  constructor(locks: LockProvider, recorder: Recorder, link: Link | undefined) {
    this.#locks = locks;
    this.#recorder = recorder;
    this.#link = link;
  }

  async acquire(name: string, options?: AcquireOptions): Promise<Grant> {
    return this.#keep(
      await this.#locks.acquire(name, { ...options, signal: this.#controller.signal }),
      options,
    );
  }

  async tryAcquire(name: string, options?: AcquireOptions): Promise<Grant | null> {
    const lock = await this.#locks.tryAcquire(name, options);
    return lock && this.#keep(lock, options);
  }

  async release(name: string): Promise<void> {
    const { lock, finish } = this.#hold(name);
    finish();
    await lock.release();
  }

  detach(name: string, ttl: number): Promise<string> {
    const { lock, finish } = this.#hold(name);
    finish('detached');
    return lock.detach({ ttl });
  }

  /** `options` are those that it was acquired with, for the history. */
  async adopt(ticket: string, options?: AcquireOptions): Promise<Grant> {
    return this.#keep(await this.#locks.adopt(ticket), { ...options, adopted: true });
  }

  check(): Promise<void> {
    return this.#locks.check();
  }

  /** Until `stop`, notes the owners that `watch` shows for this name, and the connection events. */
  async follow(name: string): Promise<void> {
    for (const event of ['connected', 'disconnected'] as const)
      this.#locks.on(event, () => this.#seen.events.push(event));
    for await (const { holders } of this.#locks.watch(name, { signal: this.#controller.signal }))
      this.#seen.holders.push(holders.map(({ owner }) => owner));
  }

  seen(): { events: string[]; holders: string[][] } {
    return this.#seen;
  }

  /**
   * Asks for `size` free names at once, then releases `held` and asks for `taken`. Says how many of the free
   * names had been granted when the release ended, and granted or refused when the call did. The rest go on.
   */
  async overtake(
    size: number,
    held: string,
    taken: string,
    wait: number,
  ): Promise<{ release: number; call: number; took: number; code?: string }> {
    let [granted, refused] = [0, 0];
    const count = [(): number => ++granted, (): number => ++refused] as const;
    for (let index = 0; index < size; index++) this.#locks.acquire(`backlog-${index}`).then(...count);
    await nextTurn();
    const from = performance.now();
    const end = (code?: string): { call: number; took: number; code?: string } => ({
      call: granted + refused,
      took: performance.now() - from,
      code,
    });
    const [release, ended] = await Promise.all([
      this.release(held).then(() => granted),
      this.#locks.acquire(taken, { wait }).then(
        () => end(),
        ({ code }: LockError) => end(code),
      ),
    ]);
    return { release, ...ended };
  }

  held(name: string): boolean {
    return this.#hold(name).lock.held;
  }

  /** Resolves with the time once the signal has aborted. */
  async told(name: string): Promise<number> {
    const { signal } = this.#hold(name).lock;
    if (!signal.aborted) await new Promise((resolve) => signal.addEventListener('abort', resolve));
    return hostTime();
  }

  /** Reading `held` can itself raise the signal, so this hold is left alone: only a timer can tell it. */
  async holdUnwatched(name: string): Promise<void> {
    this.#holds.set(name, { lock: await this.#locks.acquire(name), finish() {} });
  }

  /** Blocks the event loop inside `withLock`, and says what it saw straight afterwards. */
  async stall(name: string, ms: number): Promise<{ held?: boolean; code?: string; message?: string }> {
    const seen: { held?: boolean; code?: string; message?: string } = {};
    await this.#locks
      .withLock(name, (lock) => {
        standStill(ms);
        seen.held = lock.held;
      })
      .catch((error: LockError) => {
        seen.code = error.code;
        seen.message = error.message;
      });
    return seen;
  }

  /** Blocks the event loop for `ms`, and then until the file `gate` exists. With `cut`, the link falls silent in between. */
  block(name: string, { ms = 0, cut = false, gate = '' }): Block {
    const { lock } = this.#hold(name);
    const { signal } = lock;
    const from = hostTime();
    let heldUntil = from;
    const blockWhile = (condition: () => boolean): void => {
      for (; condition(); standStill(5)) {
        const now = hostTime();
        if (lock.held) heldUntil = now;
      }
    };
    blockWhile(() => hostTime() < from + ms);
    if (cut) void this.link('silence');
    // A blocked process cannot hear that its parent has died.
    blockWhile(() => gate !== '' && !existsSync(gate) && hostTime() < from + 90_000);
    return { from, heldUntil, aborted: signal.aborted, held: lock.held };
  }

  /** Ends the provider's thread with no warning, and says how many threads that was. */
  crashThread(): Promise<number> {
    return endThreads();
  }

  async runOnce(name: string, ms: number, remember: number): Promise<string> {
    const result = await this.#locks.runOnce(name, () => sleep(ms), { remember });
    return result.ran ? 'ran' : result.reason;
  }

  /** Campaigns until `stop`. Each term is a hold in the history. */
  campaign(name: string): Promise<void> {
    const lead = async ({ token, signal }: { token: number; signal: AbortSignal }): Promise<void> => {
      const finish = this.#recorder.watch({
        name,
        token,
        signal,
        get held() {
          return !signal.aborted;
        },
      });
      await sleep(2 ** 30, undefined, { signal }).catch(() => finish());
    };
    return elect(this.#locks, name, lead, { signal: this.#controller.signal });
  }

  /** Runs the loops side by side, through outages and losses, until their rounds are done or `stop`. */
  async churn(loops: readonly Loop[]): Promise<void> {
    const running = Promise.all(loops.map((loop) => this.#loop(loop, this.#controller.signal)));
    this.#churning = running.catch(() => {});
    await running;
  }

  /** Aborts every wait, loop and campaign. */
  stop(): void {
    this.#controller.abort();
    this.#controller = new AbortController();
  }

  link(fault: LinkFault, ms = 0): Promise<void> {
    return this.#ownLink().call(fault, ms);
  }

  untilLink(sign: 'refusal' | 'held reply'): Promise<void> {
    return this.#ownLink().call('until', sign);
  }

  traffic(): Promise<{ connections: number; bytes: number }> {
    return this.#ownLink().call('traffic');
  }

  nextRenewal(): Promise<void> {
    return new Promise((resolve) => {
      const stopListening = this.#locks.on('renewed', () => resolve(stopListening()));
    });
  }

  async close(): Promise<void> {
    this.stop();
    await this.#churning;
    for (const { finish } of this.#holds.values()) finish();
    await this.#locks.close({ grace: 0 });
    await this.#link?.close();
  }

  async #loop({ name, options, hold, pause, rounds = Infinity }: Loop, signal: AbortSignal): Promise<void> {
    for (let round = 0; round < rounds && !signal.aborted; ) {
      try {
        const lock = await this.#locks.acquire(name, { wait: Infinity, ...options, signal });
        const finish = this.#recorder.watch(lock, options);
        const end = hostTime() + Math.random() * hold;
        do await sleep(Math.min(100, Math.max(0, end - hostTime())));
        while (hostTime() < end && !signal.aborted);
        finish();
        round++;
        await lock.release();
        if (pause) await sleep(Math.random() * pause);
      } catch (error) {
        if (signal.aborted) return;
        // By its code, since the target may bring another copy of core.
        if (!/^LOCK_(LOST|UNAVAILABLE|TIMEOUT)$/.test((error as LockError).code)) throw error;
        await sleep(20);
      }
    }
  }

  #ownLink(): Link {
    if (this.#link === undefined) throw new Error('This worker was started without a proxy');
    return this.#link;
  }

  #keep(lock: Lock, options: Parameters<Recorder['watch']>[1]): Grant {
    this.#holds.set(lock.name, { lock, finish: this.#recorder.watch(lock, options) });
    return { token: lock.token, at: hostTime() };
  }

  #hold(name: string): { lock: Lock; finish(end?: 'detached'): void } {
    const hold = this.#holds.get(name);
    if (hold === undefined) throw new Error(`This worker has not acquired ${name}`);
    return hold;
  }
}

function standStill(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}
