import { AsyncResource } from 'node:async_hooks';
import { every, type StoreHost } from '@anylock/core/adapter';
import { HEARTBEAT, type Server } from './server.js';

/** How often a provider tries to reach a lost server, in ms. */
const RECONNECT_EVERY = 200;

/** This many ms after a heartbeat, the next goes out with any request. */
const EARLY_BEAT = 0.7 * HEARTBEAT;

interface Tended {
  /** Whether it has nothing to do before the next heartbeat. */
  readonly isCalm: boolean;
  /** `onBeat` if there has been a heartbeat since its last turn. What it sends then mostly shares that write. */
  tend(onBeat: boolean): Promise<void>;
}

/**
 * When a provider's background work is done. Being woken costs a process more than what it then asks, on either
 * side. So while all is well, the upkeep of all servers is done in one go, once a heartbeat, and in the same write
 * as a request that comes shortly before.
 */
export class Upkeep {
  readonly #host: StoreHost;
  readonly #liveServers: () => readonly Server[];
  /** The parts that are at work, and whether each has missed a heartbeat meanwhile. */
  readonly #atWork = new Map<Tended, boolean>();
  /** Upkeep runs in this context, or a tracer would count it to whichever call had set it off. */
  readonly #background = new AsyncResource('anylock');
  #parts: readonly Tended[] = [];
  #stopBeating: (() => void) | undefined;
  #stopHurrying: (() => void) | undefined;
  #earlyBeatAt = Infinity;
  #ended = false;

  constructor(host: StoreHost, liveServers: () => readonly Server[]) {
    this.#host = host;
    this.#liveServers = liveServers;
  }

  /** Has these, and no earlier ones, look after their servers in the background. One that hangs holds up no other. */
  tend(parts: readonly Tended[]): void {
    this.#parts = this.#ended ? [] : parts;
    if (this.#parts.length === 0) return;
    this.startBeating();
    this.hurry();
  }

  startBeating(): void {
    if (this.#stopBeating) return;
    this.#stopBeating = this.#every(HEARTBEAT, () => this.#beat());
    this.#earlyBeatAt = this.#host.now() + EARLY_BEAT;
  }

  /** Has the parts look sooner than at the next heartbeat. */
  hurry(): void {
    if (this.#stopBeating === undefined) return;
    this.#stopHurrying ??= this.#every(RECONNECT_EVERY, () => {
      this.#calmDown();
      this.#tendAll(false);
    });
  }

  /** Before a request is sent. */
  beatIfNear(now: number): void {
    if (now > this.#earlyBeatAt) this.#background.runInAsyncScope(() => this.#beat());
  }

  pause(): void {
    this.#cancelBeat();
    this.#calmDown();
  }

  resume(): void {
    this.tend(this.#parts);
  }

  /** No part is ever tended again. Heartbeats go on until `pause`. */
  end(): void {
    this.#ended = true;
    this.#parts = [];
  }

  #every(ms: number, chore: () => void): () => void {
    return this.#background.runInAsyncScope(() => every(ms, async () => chore()));
  }

  #cancelBeat(): void {
    this.#stopBeating?.();
    this.#stopBeating = undefined;
    this.#earlyBeatAt = Infinity;
  }

  /** The requests that are being made now go first, on every server. */
  #beat(): void {
    this.#cancelBeat();
    this.startBeating();
    const servers = this.#liveServers();
    const sent = Promise.resolve().then(() => {
      for (const server of servers) void server.beat().then(() => this.#hurryUnlessCalm());
      this.#tendAll(true);
    });
    for (const server of servers) server.writeTogether(sent);
  }

  #tendAll(onBeat: boolean): void {
    for (const part of this.#parts) {
      if (!this.#atWork.has(part)) this.#tendOne(part, onBeat);
      else if (onBeat) this.#atWork.set(part, true);
    }
  }

  #tendOne(part: Tended, onBeat: boolean): void {
    if (this.#host.resting || !this.#parts.includes(part)) return;
    this.#atWork.set(part, false);
    const done = (): void => {
      const hasMissedBeat = this.#atWork.get(part);
      this.#atWork.delete(part);
      if (hasMissedBeat) this.#tendOne(part, true);
      else if (!part.isCalm) this.hurry();
    };
    part.tend(onBeat).then(done, done);
  }

  #hurryUnlessCalm(): void {
    if (!this.#parts.every((part) => part.isCalm)) this.hurry();
  }

  #calmDown(): void {
    this.#stopHurrying?.();
    this.#stopHurrying = undefined;
  }
}
