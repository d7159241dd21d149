import type { LockError } from '@anylock/core';
import { type Patience, type StoreHost, toError, unreachable } from '@anylock/core/adapter';
import { addressOf, Connection, type Endpoint, patienceOf } from './connection.js';
import { canEvict, isReplica, wrongMode } from './errors.js';
import { type Keeping, keepingOf } from './eviction.js';
import type { Info } from './info.js';
import { InfoReader } from './info-reader.js';

export const HEARTBEAT = 1000;
/** So many ms with no heartbeat mean that this process was frozen, and its sockets may have been dropped silently. */
const STALE = 5 * HEARTBEAT;
/** The same where a silent connection would get a call's whole `timeout`, so that no time is left for another. */
const STALE_IF_PATIENT = 2 * HEARTBEAT;

/** A reading of INFO that was asked for at most so many ms earlier serves as the heartbeat. */
const SAME_MOMENT = 10;

export interface ServerSettings {
  /** What the URL says that the server is. */
  readonly mode: 'standalone' | 'cluster';
  readonly allowEviction: boolean;
}

/**
 * One process, for as long as it is a master and answers. Its connections end together, so whatever is
 * known of a live `Server` is true of the process at the other end. Times are on the host's clock.
 */
export class Server {
  readonly endpoint: Endpoint;
  readonly address: string;
  readonly patience: Patience;
  readonly dialledAt: number;
  readonly main: Connection;
  readonly ready: Promise<void>;
  /** Whether this address has ever led to a master. */
  hasWorked: boolean;
  /** Undefined where INFO is refused. */
  info: Info | undefined;
  /** When `info` was asked for. */
  infoAt = -Infinity;
  /** How often a replica has attached itself: at least as many as it has ever had. */
  attachments = 0;
  /** Why it must take no new claim, if it must not. */
  refusal: LockError | undefined;
  keeping: Keeping = 'lasting';
  /** Whether this user has the commands that keys with no expiry need. */
  mayIndex = true;
  /** Whether a name's own braces would move its key to another slot. */
  escapesBraces = false;
  /** About the quickest answer of late, in ms. */
  roundTrip = Infinity;
  readonly #host: StoreHost;
  readonly #settings: ServerSettings;
  readonly #infoReader = new InfoReader();
  readonly #listeners = new Map<string, (message: string) => void>();
  /** Connections that can fail without harm to the rest. Dialling is slower than asking, so they have their own patience. */
  readonly #extras = new Set<Connection>();
  readonly #extraPatience: Patience;
  #subscriber: Connection | undefined;
  #acks: Connection | undefined;
  /** Whether it is open, and no heartbeat is on its way. */
  #mayBeat = false;
  /** Whether a message has come since the last heartbeat, which shows as much as a ping would. */
  #hadMessage = false;
  #forLease = { askedAt: -Infinity, done: Promise.resolve() };
  #heardAt = Infinity;
  #lastBeatTook = 0;
  /** When it is known to have been a master already. */
  #masterSince = Infinity;

  /** `former` was the last at this address. */
  constructor(
    endpoint: Endpoint,
    host: StoreHost,
    settings: ServerSettings,
    former: Server | undefined,
    onClose: () => void,
  ) {
    this.endpoint = endpoint;
    this.address = addressOf(endpoint);
    this.patience = former?.patience ?? patienceOf(host);
    this.hasWorked = former?.hasWorked ?? false;
    this.dialledAt = host.now();
    this.#host = host;
    this.#settings = settings;
    this.#extraPatience = patienceOf(host);
    this.main = new Connection(endpoint, this.patience, (reason) => {
      this.close(reason);
      onClose();
    });
    this.ready = this.#open();
    this.ready.catch((error: unknown) => this.close(toError(error)));
  }

  /** Whether it started under three seconds ago. */
  get young(): boolean {
    return this.info !== undefined && this.info.uptime * 1000 + this.#host.now() - this.infoAt < 3000;
  }

  /** In ms, at least. */
  get masterFor(): number {
    return this.#host.now() - this.#masterSince;
  }

  /** Hangs up if the sockets may be stale, so that no call has to wait to find that out. But a reply may be waiting. */
  isUsable(now: number = this.#host.now()): boolean {
    if (this.#isStaleAfter(now - this.#heardAt) && !this.#connections.some((connection) => connection?.busy))
      this.close();
    return !this.main.closed;
  }

  /** WAIT blocks its whole connection, so it has one of its own. */
  async acks(): Promise<Connection> {
    const connection = this.#acks?.closed === false ? this.#acks : this.#connectExtra();
    this.#acks = connection;
    await connection.ready;
    return connection;
  }

  closeAcks(): void {
    this.#acks?.close();
  }

  /** Whether a new connection reaches this process, or another master. Rejects if it reaches neither. */
  async isStillAtAddress(): Promise<boolean> {
    const dialledAt = this.#host.now();
    const connection = this.#connectExtra();
    try {
      await connection.ready;
      const info = await this.#infoReader.read(connection);
      if (info === undefined) throw unreachable(`${this.address} no longer says which server it is`);
      this.#extraPatience.answered(this.#host.now() - dialledAt);
      if (info.isReplica) throw isReplica(this.address, true);
      return info.runId === this.info?.runId;
    } finally {
      connection.close();
    }
  }

  /**
   * Whether it is the server that a marker names, and has handed that marker's slot on as a master. One that loses a
   * slot in a failover becomes a replica, and is a master again only by a new promotion.
   */
  async hasHandedOn(marker: string, named: string): Promise<boolean> {
    const { runId, promotion } = this.info ?? {};
    if (promotion ? named !== `${runId} ${promotion}` : !named.startsWith(`${runId} `)) return false;
    const reply = await this.main.call('exists', marker).catch(toError);
    if (!(reply instanceof Error && reply.message.includes('MOVED'))) return false;
    await this.readInfo();
    return true;
  }

  /** False if this user may not use the channel. */
  async subscribe(channel: string, listener: (message: string) => void): Promise<boolean> {
    if (this.#subscriber === undefined) {
      this.#checkOpen();
      this.#subscriber = new Connection(this.endpoint, this.patience, (reason) => this.close(reason));
      this.#subscriber.onMessage((from, message) => {
        this.#hadMessage = true;
        this.#listeners.get(from)?.(message);
      });
    }
    this.#listeners.set(channel, listener);
    await this.#subscriber.ready;
    const replies = await Promise.all([
      this.#subscriber.callIfAllowed('subscribe', channel),
      this.main.callIfAllowed('publish', channel, ''),
    ]);
    return !replies.includes(undefined);
  }

  /** Rejects if the connection does not lead to the master that this was. */
  async readInfo(connection: Connection = this.main): Promise<void> {
    const askedAt = this.#host.now();
    const info = await this.#infoReader.read(connection);
    this.noteRoundTrip(this.#host.now() - askedAt);
    if (info === undefined) return;
    if (info.isReplica) throw isReplica(this.address, this.hasWorked);
    const { runId, promotion, syncs } = this.info ?? { ...info, syncs: 0 };
    if (info.runId !== runId || (info.promotion && info.promotion !== promotion))
      throw unreachable(`${this.address} has changed its role`);
    // CONFIG RESETSTAT clears the count of syncs, but not the backlog that is kept for replicas.
    const attachments = this.attachments + Math.max(info.syncs - syncs, 0);
    this.attachments = Math.max(attachments, info.connected, Number(info.hasBacklog || !info.countsSyncs));
    this.info = info;
    this.infoAt = askedAt;
    this.#chooseKeeping();
  }

  /** As `readInfo`. A heartbeat that goes out at the same moment asks nothing more. */
  readInfoForLease(): Promise<void> {
    this.#forLease = { askedAt: this.#host.now(), done: this.readInfo() };
    return this.#forLease.done;
  }

  /** It rises slowly, since most slow answers show a busy moment, and not distance. */
  noteRoundTrip(ms: number): void {
    this.roundTrip = Math.min(ms, this.roundTrip * 1.1 + 0.1);
  }

  /** What a greeting has found of this user's rights. */
  foundRights(mayIndex: boolean): void {
    this.mayIndex = mayIndex;
    this.#chooseKeeping();
  }

  /** What is sent on `main` until `moment` goes out in one write. */
  writeTogether(moment: Promise<void>): void {
    if (this.#mayBeat) this.main.writeTogether(moment);
  }

  /** Closes it if it does not answer, or is no longer the master that it was. */
  async beat(): Promise<void> {
    if (!this.#mayBeat || !this.isUsable()) return;
    const sentAt = this.#host.now();
    const shared = sentAt - this.#forLease.askedAt < SAME_MOMENT ? this.#forLease.done : undefined;
    const quiet = this.#hadMessage ? undefined : this.#subscriber;
    this.#mayBeat = false;
    this.#hadMessage = false;
    await Promise.all([
      this.info ? (shared ?? this.readInfo()) : this.main.callIfAllowed('ping'),
      quiet?.ready.then(() => quiet.callIfAllowed('ping')),
    ]).catch((error: Error) => this.close(error));
    this.#mayBeat = true;
    this.#heardAt = sentAt;
    this.#lastBeatTook = this.#host.now() - sentAt;
    if (!this.main.closed) this.patience.answered(this.#lastBeatTook);
  }

  close(reason?: Error): void {
    for (const connection of this.#connections) connection?.close(reason);
  }

  get #connections(): (Connection | undefined)[] {
    return [this.main, this.#subscriber, ...this.#extras];
  }

  #isStaleAfter(silence: number): boolean {
    if (silence <= STALE_IF_PATIENT + this.#lastBeatTook) return false;
    const { limit } = this.patience;
    return limit >= this.#host.timeout || silence > STALE + limit;
  }

  #chooseKeeping(): void {
    this.keeping = keepingOf(this.info, this.mayIndex);
    const unsafe = this.keeping === 'evictable' && this.info?.evicts && !this.#settings.allowEviction;
    this.refusal = unsafe ? canEvict(this.address, String(this.info?.policy)) : undefined;
  }

  #checkOpen(): void {
    if (this.main.closed) throw unreachable(`the connection to ${this.address} was closed`);
  }

  #connectExtra(): Connection {
    this.#checkOpen();
    const connection = new Connection(this.endpoint, this.#extraPatience, () =>
      this.#extras.delete(connection),
    );
    this.#extras.add(connection);
    return connection;
  }

  async #open(): Promise<void> {
    await this.main.ready;
    this.#host.progress();
    await this.readInfo();
    this.#host.progress();
    const took = this.#host.now() - this.dialledAt;
    this.#extraPatience.answered(took);
    // Only the first time. Later, patience has grown for a request that was slow on a server that is quick to dial.
    if (!this.hasWorked) this.patience.answered(took);
    const { info, address } = this;
    if (info && info.mode !== this.#settings.mode) throw wrongMode(address, info.mode, this.endpoint.secure);
    this.hasWorked = true;
    const seconds = info?.promotion === '' ? info.uptime : await this.#oldestReplicaLink();
    this.#heardAt = this.#host.now();
    this.#masterSince = this.#heardAt - Math.max(seconds - 1, 0) * 1000;
    this.#mayBeat = true;
  }

  /** A promotion ends every replica's link, so none can be older than that. */
  async #oldestReplicaLink(): Promise<number> {
    const links =
      this.info?.replicas && (await this.main.callIfAllowed<string>('client', 'list', 'type', 'replica'));
    return Math.max(0, ...Array.from(String(links).matchAll(/ age=(\d+)/g), ([, age]) => Number(age)));
  }
}
