import type { LockError } from '@anylock/core';
import { every, type Patience, refused, type StoreHost, toError, unreachable } from '@anylock/core/adapter';
import { addressOf, Connection, type Endpoint } from './connection.js';
import { canEvict } from './errors.js';
import { type Info, parseInfo } from './info.js';

const HEARTBEAT = 1000;
/** So many ms with no heartbeat mean that this process was frozen, and its sockets may have been dropped silently. */
const STALE = 5 * HEARTBEAT;

export interface ServerSettings {
  /** What the URL says that the server is. */
  readonly mode: 'standalone' | 'cluster';
  readonly allowEviction: boolean;
}

/**
 * One process, for as long as it is a master and answers. Its connections end together, so whatever is
 * known of a live `Server` is true of the process at the other end.
 */
export class Server {
  readonly endpoint: Endpoint;
  readonly address: string;
  readonly patience: Patience;
  readonly main: Connection;
  readonly ready: Promise<void>;
  /** Undefined where INFO is refused. */
  info: Info | undefined;
  /** Why it must take no new claim, if it must not. */
  refusal: LockError | undefined;
  readonly #host: StoreHost;
  readonly #settings: ServerSettings;
  readonly #listeners = new Map<string, (message: string) => void>();
  #subscriber: Connection | undefined;
  #acks: Connection | undefined;
  #stopHeartbeat: (() => void) | undefined;
  #infoAt = 0;
  #heardAt = Infinity;
  /** When it is known to have been a master already, on the host's clock. */
  #masterSince = Infinity;

  constructor(endpoint: Endpoint, host: StoreHost, settings: ServerSettings, patience: Patience) {
    this.endpoint = endpoint;
    this.address = addressOf(endpoint);
    this.patience = patience;
    this.#host = host;
    this.#settings = settings;
    this.main = this.#connect();
    this.ready = this.#open();
    this.ready.catch((error: unknown) => this.close(toError(error)));
  }

  /** Whether it started under three seconds ago. */
  get young(): boolean {
    return this.info !== undefined && this.info.uptime * 1000 + this.#host.now() - this.#infoAt < 3000;
  }

  /** In ms, at least. */
  get masterFor(): number {
    return this.#host.now() - this.#masterSince;
  }

  /** Hangs up if the sockets may be stale, so that no call has to wait to find that out. */
  isUsable(): boolean {
    if (this.#host.now() - this.#heardAt > STALE + this.patience.limit) this.close();
    return !this.main.closed;
  }

  /** WAIT blocks its whole connection, so it has one of its own. */
  async acks(): Promise<Connection> {
    this.#acks ??= this.#connect();
    await this.#acks.ready;
    return this.#acks;
  }

  /** False if this user may not use the channel. */
  async subscribe(channel: string, listener: (message: string) => void): Promise<boolean> {
    if (this.#subscriber === undefined) {
      this.#subscriber = this.#connect();
      this.#subscriber.onMessage((from, message) => this.#listeners.get(from)?.(message));
    }
    this.#listeners.set(channel, listener);
    await this.#subscriber.ready;
    const replies = await Promise.all([
      this.#subscriber.callIfAllowed('subscribe', channel),
      this.main.callIfAllowed('publish', channel, ''),
    ]);
    return !replies.includes(undefined);
  }

  close(reason?: Error): void {
    this.#stopHeartbeat?.();
    for (const connection of [this.main, this.#subscriber, this.#acks]) connection?.close(reason);
  }

  #connect(): Connection {
    if (this.main?.closed) throw unreachable(`the connection to ${this.address} was closed`);
    return new Connection(this.endpoint, this.patience, (reason) => this.close(reason));
  }

  async #open(): Promise<void> {
    await this.main.ready;
    await this.#readInfo();
    const { info, address } = this;
    if (info && info.mode !== this.#settings.mode) {
      const scheme = info.mode === 'standalone' ? 'redis' : `redis+${info.mode}`;
      throw refused(`Redis at ${address} runs in ${info.mode} mode. Reach it with a ${scheme}:// URL.`);
    }
    const seconds = info?.promotion === '' ? info.uptime : await this.#oldestReplicaLink();
    this.#masterSince = this.#host.now() - Math.max(seconds - 1, 0) * 1000;
    this.#heardAt = this.#host.now();
    if (!this.main.closed) this.#stopHeartbeat = every(HEARTBEAT, () => this.#beat());
  }

  /** A promotion ends every replica's link, so none can be older than that. */
  async #oldestReplicaLink(): Promise<number> {
    const links =
      this.info?.replicas && (await this.main.callIfAllowed<string>('client', 'list', 'type', 'replica'));
    return Math.max(0, ...Array.from(String(links).matchAll(/ age=(\d+)/g), ([, age]) => Number(age)));
  }

  async #readInfo(): Promise<void> {
    const text = await this.main.callIfAllowed<string>('info');
    if (text === undefined) return;
    const info = parseInfo(text);
    if (info.isReplica) throw new Error(`${this.address} is a replica, and locks need its master`);
    if (this.info && info.promotion && info.promotion !== this.info.promotion)
      throw unreachable(`${this.address} has changed its role`);
    this.refusal =
      info.eviction && !this.#settings.allowEviction ? canEvict(this.address, info.eviction) : undefined;
    this.info = info;
    this.#infoAt = this.#host.now();
  }

  async #beat(): Promise<void> {
    const sentAt = this.#host.now();
    await Promise.all([
      this.info ? this.#readInfo() : this.main.callIfAllowed('ping'),
      this.#subscriber?.ready.then(() => this.#subscriber?.callIfAllowed('ping')),
    ]).catch((error: Error) => this.close(error));
    this.#heardAt = sentAt;
    if (!this.main.closed) this.patience.answered(this.#host.now() - sentAt);
  }
}
