import { AsyncResource } from 'node:async_hooks';
import { every, type StoreHost, unreachable } from '@anylock/core/adapter';
import { addressOf, type Endpoint } from './connection.js';
import { HEARTBEAT, Server, type ServerSettings } from './server.js';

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
 * The servers that a provider has connected to, one for each address. Being woken costs a process more than what it
 * then asks, on either side. So while all is well, the upkeep of all servers is done in one go, once a heartbeat,
 * and in the same write as a request that comes shortly before.
 */
export class Cluster {
  readonly #host: StoreHost;
  readonly #settings: ServerSettings;
  readonly #byAddress = new Map<string, Server>();
  /** The parts that are at work, and whether each has missed a heartbeat meanwhile. */
  readonly #atWork = new Map<Tended, boolean>();
  /** Upkeep runs in this context, or a tracer would count it to whichever call had set it off. */
  readonly #background = new AsyncResource('anylock');
  #parts: readonly Tended[] = [];
  #stopBeating: (() => void) | undefined;
  #stopHurrying: (() => void) | undefined;
  #earlyBeatAt = Infinity;
  #closed = false;

  constructor(host: StoreHost, settings: ServerSettings) {
    this.#host = host;
    this.#settings = settings;
  }

  get live(): Server[] {
    return [...this.#byAddress.values()].filter((server) => server.isUsable());
  }

  async at(endpoint: Endpoint): Promise<Server> {
    if (this.#closed) throw unreachable('the provider is closed');
    let server = this.#byAddress.get(addressOf(endpoint));
    if (!server?.isUsable()) {
      if (this.#host.resting) throw unreachable('the provider is resting');
      server = new Server(endpoint, this.#host, this.#settings, server, () => this.hurry());
      this.#byAddress.set(server.address, server);
    }
    await server.ready;
    if (!server.main.closed) this.#startBeating();
    return server;
  }

  /** Has these, and no earlier ones, look after their servers in the background. One that hangs holds up no other. */
  tend(parts: readonly Tended[]): void {
    this.#parts = this.#closed ? [] : parts;
    if (this.#parts.length === 0) return;
    this.#startBeating();
    this.hurry();
  }

  /** Has them look sooner than at the next heartbeat. */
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

  /** Hangs up, and looks after nothing until `resume`. */
  rest(): void {
    this.#cancelBeat();
    this.#calmDown();
    for (const server of this.#byAddress.values()) server.close();
  }

  resume(): void {
    this.tend(this.#parts);
  }

  /** Hangs up once these have taken their leave. */
  async close(parts: readonly { close(): Promise<void> }[]): Promise<void> {
    this.#closed = true;
    this.tend([]);
    await Promise.all(parts.map((part) => part.close()));
    this.rest();
  }

  #every(ms: number, chore: () => void): () => void {
    return this.#background.runInAsyncScope(() => every(ms, async () => chore()));
  }

  #startBeating(): void {
    if (this.#stopBeating) return;
    this.#stopBeating = this.#every(HEARTBEAT, () => this.#beat());
    this.#earlyBeatAt = this.#host.now() + EARLY_BEAT;
  }

  #cancelBeat(): void {
    this.#stopBeating?.();
    this.#stopBeating = undefined;
    this.#earlyBeatAt = Infinity;
  }

  /** The requests that are being made now go first, on every server. */
  #beat(): void {
    this.#cancelBeat();
    this.#startBeating();
    const servers = this.live;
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
