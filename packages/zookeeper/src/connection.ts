import type { Socket } from 'node:net';
import type { ConnectionOptions } from 'node:tls';
import {
  type Address,
  chunks,
  formatAddress,
  refused,
  SilenceTimer,
  toError,
  unreachable,
} from '@anylock/core/adapter';
import { Reader, Writer } from './bytes.js';
import { attach, type Client, type ClientSpec, type Ticket } from './driver.js';
import {
  AUTH_REQUIRED,
  explain,
  explainSocketError,
  NO_AUTH,
  NO_NODE,
  OK,
  SESSION_EXPIRED,
  SESSION_MOVED,
  TurnedAway,
  wrongEndpoint,
} from './errors.js';
import {
  type Acl,
  type Listing,
  type NodeData,
  OP,
  type Operation,
  type Outcome,
  readAcl,
  readData,
  readEvent,
  readListing,
  readOutcome,
  readStat,
  type Stat,
  writeOperations,
} from './records.js';
import { openSocket } from './socket.js';

export interface ConnectionSpec extends ClientSpec {
  readonly address: Address;
  readonly tls?: ConnectionOptions;
  /** How long the server may be silent while a request is open. */
  silenceLimit(): number;
  /** A watched node has changed or is gone, and is no longer watched. */
  onChange(path: string, deleted: boolean): void;
  /** Asked when access is denied: whether a new connection would have other credentials. */
  hasNewCredentials?(): Promise<boolean>;
}

/** An open request, in a list from the oldest. */
interface Pending {
  readonly xid: number;
  /** `reply` has a body only if the code is `OK`. Throws if that cannot be read. */
  settle(code: number, reply: Reader): void;
  reject(error: Error): void;
  next: Pending | undefined;
}

/** How many requests a chore has open at once. A renewal waits behind no more than these. */
export const PIPELINE = 128;
/** Text or TLS, read as a frame's length, is above this. */
const MAX_FRAME = 2 ** 28;
/** Requests are numbered with 31 bits. Negative numbers are for events and for credentials. */
const MAX_XID = 2 ** 30;
const EVENT_XID = -1;
const DATA_WATCH = 2;
const NOTHING = Buffer.alloc(0);

/** The results of `ask` for each item, with up to `PIPELINE` of them open at once. */
export async function pipelined<T, R>(items: readonly T[], ask: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (const some of chunks(items, PIPELINE)) results.push(...(await Promise.all(some.map(ask))));
  return results;
}

/** One socket to one server, which answers requests in the order that they were made. */
export class Connection {
  /** Resolves after the handshake. Make no request before. */
  readonly opened: Promise<void>;
  /** Resolves with the reason. */
  readonly closed: Promise<Error>;
  /** Set if it ended because the server said that the session is over, or said nothing. */
  ending: 'expired' | 'silent' | undefined;
  readonly #spec: ConnectionSpec;
  readonly #socket: Socket;
  readonly #client: Client;
  readonly #silence: SilenceTimer;
  readonly #out = new Writer();
  readonly #watched = new Map<string, { confirmed: boolean; readonly answered: Promise<void> }>();
  #oldest: Pending | undefined;
  #newest: Pending | undefined;
  #onClosed: (reason: Error) => void = () => {};
  #failure: Error | undefined;
  #unread: Buffer = NOTHING;
  #greeted = false;
  #xid: number;
  #zxid: number;
  #revision = 0;

  /** Requests are numbered on from `lastXid`. */
  constructor(spec: ConnectionSpec, lastXid = 0) {
    this.#spec = spec;
    this.#xid = lastXid;
    this.#zxid = spec.ticket?.zxid ?? 0;
    this.#silence = new SilenceTimer(spec.silenceLimit, (ms) => this.giveUp(ms));
    this.#socket = openSocket(spec.address, spec.tls, () => client.greet())
      .on('data', (data: Buffer) => this.#receive(data))
      .on('error', (error) => this.drop(explainSocketError(error, this.#socket, spec.address)))
      .on('close', () => this.#lose('closed the connection'));
    const client = attach(this.#socket, spec);
    this.#client = client;
    this.closed = new Promise((resolve) => {
      this.#onClosed = resolve;
    });
    this.opened = new Promise((resolve, reject) => {
      client.on('connected', () => {
        this.#greeted = true;
        resolve();
      });
      void this.closed.then(reject);
    });
    client.on('expired', () => this.#dropIfOusted(SESSION_EXPIRED));
    client.on('authenticationFailed', () =>
      this.drop(refused('ZooKeeper rejected the credentials. Check their scheme, username and password.')),
    );
  }

  get isOpen(): boolean {
    return this.#failure === undefined;
  }

  get address(): Address {
    return this.#spec.address;
  }

  /** What the server granted. */
  get ttl(): number {
    return this.#client.state.sessionTimeout;
  }

  get ticket(): Ticket {
    const { sessionId, sessionPassword } = this.#client.state;
    return { sessionId, sessionPassword, zxid: this.#zxid };
  }

  /** All or nothing. */
  write(operations: readonly Operation[]): Promise<Outcome> {
    return new Promise((resolve, reject) => {
      const frame = this.#begin(OP.MULTI, reject, (code, reply) => {
        if (code !== OK) return reject(explain(code, operations[0]?.path ?? ''));
        const outcome = readOutcome(reply, operations);
        this.#dropIfOusted(outcome.code);
        if (outcome.code === NO_AUTH) this.#deny(outcome.path, reject);
        else resolve(outcome);
      });
      writeOperations(this.#out, operations);
      this.#out.endFrame(frame);
    });
  }

  /** A missing node has no children and no stat. */
  async list(path: string): Promise<Listing> {
    return (await this.#read(OP.GET_CHILDREN2, path, readListing, false)) ?? { nodes: [], stat: undefined };
  }

  async children(path: string): Promise<string[]> {
    return (await this.list(path)).nodes;
  }

  stat(path: string): Promise<Stat | undefined> {
    return this.#read(OP.EXISTS, path, readStat, false);
  }

  /** Needs no right. From 3.8.4 and 3.9.2 a stat needs the right to read, but only a node that is there denies it. */
  exists(path: string): Promise<boolean> {
    return new Promise((resolve, reject) => {
      const frame = this.#begin(OP.EXISTS, reject, (code) => {
        if (code === OK || code === NO_AUTH || code === NO_NODE) resolve(code !== NO_NODE);
        else reject(explain(code, path));
      });
      this.#out.text(path).flag(false).endFrame(frame);
    });
  }

  get(path: string, watch = false): Promise<NodeData | undefined> {
    return this.#read(OP.GET_DATA, path, readData, watch);
  }

  acl(path: string): Promise<Acl[] | undefined> {
    return this.#read(OP.GET_ACL, path, readAcl);
  }

  /**
   * A node that is gone already is reported like one that goes. A watch set by `exists` on a missing node would stay
   * for ever; one set by `get` ends with its node. Resolves when `isWatching` can tell, and never rejects.
   */
  watch(path: string): Promise<void> {
    const known = this.#watched.get(path);
    if (known) return known.answered;
    const answered = this.get(path, true).then(
      (node) => {
        if (node) watch.confirmed = true;
        else this.#onChange(path, true);
      },
      () => void this.#watched.delete(path),
    );
    const watch = { confirmed: false, answered };
    this.#watched.set(path, watch);
    return answered;
  }

  /** Ends a watch that `get` has set, if it has not fired. */
  unwatch(path: string): void {
    if (!this.isOpen) return;
    const ignore = (): void => {};
    const frame = this.#begin(OP.REMOVE_WATCHES, ignore, ignore);
    this.#out.text(path).int(DATA_WATCH).endFrame(frame);
  }

  /** If so, the node was still there at the time of the latest event. */
  isWatching(path: string): boolean {
    return this.#watched.get(path)?.confirmed === true;
  }

  /**
   * For a queue watcher, since an event has no zxid. A read may so pass for later than an event that came after
   * it, and then the node is watched again and reported as gone.
   */
  nextRevision(): number {
    return ++this.#revision;
  }

  /** Ends the session, which removes its ephemeral nodes. */
  endSession(): Promise<void> {
    return new Promise((resolve, reject) =>
      this.#out.endFrame(this.#begin(OP.CLOSE_SESSION, reject, () => resolve())),
    );
  }

  giveUp(waited: number): void {
    this.#lose(`gave no answer within ${Math.round(waited)} ms`, 'silent');
  }

  /** Fails every open request. The session lives on. */
  drop(reason: Error): void {
    if (this.#failure) return;
    this.#failure = reason;
    this.#silence.stop();
    this.#socket.destroy();
    this.#onClosed(reason);
    for (let pending = this.#oldest; pending; pending = pending.next) pending.reject(reason);
    this.#oldest = undefined;
    this.#newest = undefined;
  }

  /** Resolves with undefined if the node is missing. */
  #read<T>(type: number, path: string, parse: (reply: Reader) => T, watch?: boolean): Promise<T | undefined> {
    return new Promise((resolve, reject) => {
      const frame = this.#begin(type, reject, (code, reply) => {
        if (code === OK) resolve(parse(reply));
        else if (code === NO_NODE) resolve(undefined);
        else if (code === NO_AUTH) this.#deny(path, reject);
        else reject(explain(code, path));
      });
      this.#out.text(path);
      if (watch !== undefined) this.#out.flag(watch);
      this.#out.endFrame(frame);
    });
  }

  /** Writes a request's header, and returns what `endFrame` needs. */
  #begin(type: number, reject: Pending['reject'], settle: Pending['settle']): number {
    if (this.#failure) throw this.#failure;
    this.#xid = (this.#xid % MAX_XID) + 1;
    const pending: Pending = { xid: this.#xid, settle, reject, next: undefined };
    if (this.#newest) this.#newest.next = pending;
    else this.#oldest = pending;
    this.#newest = pending;
    this.#silence.sent();
    const frame = this.#out.length;
    if (frame === 0) process.nextTick(this.#flush);
    this.#out.int(0).int(this.#xid).int(type);
    return frame;
  }

  readonly #flush = (): void => {
    if (this.isOpen) this.#socket.write(this.#out.take());
  };

  #receive(data: Buffer): void {
    const unread = this.#unread.length === 0 ? data : Buffer.concat([this.#unread, data]);
    let start = 0;
    try {
      while (this.isOpen && unread.length - start >= 4) {
        const size = 4 + unread.readUInt32BE(start);
        if (size > MAX_FRAME) throw new Error('it is too long');
        if (unread.length - start < size) break;
        const end = start + size;
        const xid = this.#greeted ? unread.readInt32BE(start + 4) : undefined;
        if (xid === EVENT_XID) {
          const { path, deleted } = readEvent(new Reader(unread, start + 4, end));
          this.#onChange(path, deleted);
        } else if (xid === undefined || xid < 0) this.#client.parse(unread.subarray(start, end));
        else this.#onReply(new Reader(unread, start + 4, end));
        start = end;
      }
    } catch (error) {
      const what = `sent a reply that cannot be read: ${toError(error).message}`;
      const { address } = this.#spec;
      this.drop(
        this.#greeted ? new TurnedAway(`${formatAddress(address)} ${what}`) : wrongEndpoint(address, data),
      );
    }
    this.#unread = start === unread.length ? NOTHING : unread.subarray(start);
    // A long listing over a slow link is no silence.
    if (this.#unread.length > 0) this.#silence.heard();
  }

  #onReply(reply: Reader): void {
    const pending = this.#oldest;
    const xid = reply.int();
    const zxid = reply.long();
    const code = reply.int();
    this.#dropIfOusted(code);
    if (!this.isOpen) return;
    if (pending?.xid !== xid) throw new Error('it is out of order');
    if (zxid > this.#zxid) this.#zxid = zxid;
    // Still in the list, so that a drop in here rejects it.
    pending.settle(code, reply);
    if (!this.isOpen) return;
    this.#oldest = pending.next;
    pending.next = undefined;
    if (this.#oldest === undefined) this.#newest = undefined;
    this.#silence.answered();
  }

  /** Credentials that have been replaced since are no reason to refuse a call: it is tried on a new connection. */
  #deny(path: string, reject: (error: Error) => void): void {
    const renewed = this.#spec.hasNewCredentials?.() ?? Promise.resolve(false);
    renewed.then((yes) => {
      if (yes) this.drop(new TurnedAway('the credentials have changed, and the old ones were denied access'));
      reject(this.#failure ?? explain(NO_AUTH, path));
    }, reject);
  }

  #onChange(path: string, deleted: boolean): void {
    this.#watched.delete(path);
    this.#spec.onChange(path, deleted);
  }

  #dropIfOusted(code: number): void {
    if (code === SESSION_EXPIRED) this.#lose('says that the session has expired', 'expired');
    else if (code === SESSION_MOVED) this.#lose('no longer has this session');
    else if (code === AUTH_REQUIRED) this.drop(explain(code, ''));
  }

  #lose(what: string, ending?: Connection['ending']): void {
    if (this.isOpen) this.ending = ending;
    this.drop(unreachable(`${formatAddress(this.#spec.address)} ${what}`));
  }
}
