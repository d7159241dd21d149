import { type Address, formatAddress, refused, toError, unreachable } from '@anylock/core/adapter';
import { type AclRecord, type Credential, driver, jute, type Manager, type Stat } from './driver.js';
import {
  AUTH_REQUIRED,
  explain,
  NO_NODE,
  OK,
  type Operation,
  type Outcome,
  SESSION_EXPIRED,
  SESSION_MOVED,
} from './operations.js';

/** What it takes to resume a session on another connection. */
export interface Ticket {
  readonly sessionId: Buffer;
  readonly sessionPassword: Buffer;
  /** The last change seen. A server that is behind it turns the session away. */
  readonly zxid: Buffer;
}

export interface ConnectionSpec {
  readonly address: Address;
  readonly credentials: readonly Credential[];
  readonly ttl: number;
  /** Absent for a new session. */
  readonly ticket: Ticket | undefined;
  readonly handshakeLimit: number;
  /** How long the server may be silent while a request is open. */
  silenceLimit(): number;
  /** A watched node has changed or is gone, and is no longer watched. */
  onChange(path: string, deleted: boolean): void;
}

const { OP_CODES, protocol } = jute;
/** The driver throws when its request counter reaches 2^31. */
const MAX_XID = 2 ** 30;
/** The limit on silence can shrink, so it is read again after this share of the ttl. */
const LOOK_PERIOD = 1 / 8;
/** In a reply, the error code follows the length, the request's number and a zxid. */
const CODE_OFFSET = 16;

/**
 * One socket, through a driver client that is never used for another. Left to reconnect, the driver keeps half
 * a frame, sends old requests late, sets all watches again in one oversized request, and cannot be stopped.
 * The server answers requests in the order that they were made.
 */
export class Connection {
  /** Resolves after the handshake. */
  readonly opened: Promise<void>;
  /** Resolves with the reason. */
  readonly closed: Promise<Error>;
  /** The server has said that the session is over. */
  expired = false;
  readonly #spec: ConnectionSpec;
  readonly #manager: Manager;
  readonly #pending = new Set<(error: Error) => void>();
  readonly #watched = new Map<string, { confirmed: boolean }>();
  #onClosed: (reason: Error) => void = () => {};
  #failure: Error | undefined;
  #unread: Buffer = Buffer.alloc(0);
  #silence: NodeJS.Timeout;
  #heardAt = performance.now();

  constructor(spec: ConnectionSpec) {
    this.#spec = spec;
    const client = driver.createClient('unused', { sessionTimeout: spec.ttl, ...spec.ticket });
    const manager = client.connectionManager;
    this.#manager = manager;
    this.closed = new Promise((resolve) => {
      this.#onClosed = resolve;
    });
    this.opened = new Promise((resolve, reject) => {
      this.#pending.add(reject);
      client.on('connected', () => {
        this.#pending.delete(reject);
        this.#silence = this.#limitSilence(() => spec.silenceLimit());
        resolve();
      });
    });
    client.on('expired', () => this.#expire());
    client.on('authenticationFailed', () =>
      this.drop(refused('ZooKeeper rejected the credentials. Check their scheme, username and password.')),
    );

    if (spec.ticket) manager.zxid = spec.ticket.zxid;
    manager.credentials.push(...spec.credentials);
    const parse = manager.onSocketData.bind(manager);
    manager.onSocketData = (data) => this.#receive(data, parse);
    manager.watcherManager.emit = ({ type, path }) =>
      this.#onChange(path, type === driver.Event.NODE_DELETED);
    // Given at once, so that there is always a socket to destroy. The driver's own parser has no IPv6.
    manager.findNextServer = (use) => use(spec.address);
    manager.connect();
    manager.connect = () => {};
    clearTimeout(manager.connectTimeoutHandler);
    manager.socket
      .on('error', (error) => this.drop(unreachable(error)))
      .on('close', () => this.#lose('closed the connection'));
    this.#silence = this.#limitSilence(() => spec.handshakeLimit);
  }

  get isOpen(): boolean {
    return this.#failure === undefined;
  }

  /** The session timeout that the server granted. */
  get ttl(): number {
    return this.#manager.sessionTimeout;
  }

  get ticket(): Ticket {
    const { sessionId, sessionPassword, zxid } = this.#manager;
    return { sessionId, sessionPassword, zxid };
  }

  /**
   * All or nothing. The driver's own transactions turn version 0 into "any", and throw from the socket's
   * handler on an error code that is newer than the driver.
   */
  async write(operations: readonly Operation[]): Promise<Outcome> {
    type Payload = { results: { err?: number; path?: string; stat?: Stat }[] };
    const request = new jute.TransactionRequest(operations);
    const path = operations[0]?.path ?? '';
    const reply = await this.#send<Payload>(OP_CODES.MULTI, request, path);
    if (reply === undefined) throw explain(NO_NODE, path);
    const { results } = reply;
    const failed = results.findIndex(({ err }) => err);
    const code = results[failed]?.err ?? OK;
    this.#dropIfOusted(code);
    if (this.#failure) throw this.#failure;
    return { code, path: operations[failed]?.path ?? '', results };
  }

  /** In no order. A missing node has none. */
  async children(path: string): Promise<string[]> {
    const request = new protocol.GetChildren2Request(path, false);
    return (await this.#send<{ children: string[] }>(OP_CODES.GET_CHILDREN2, request, path))?.children ?? [];
  }

  async stat(path: string): Promise<Stat | undefined> {
    const request = new protocol.ExistsRequest(path, false);
    return (await this.#send<{ stat: Stat }>(OP_CODES.EXISTS, request, path))?.stat;
  }

  async get(path: string, watch = false): Promise<{ data: string; stat: Stat } | undefined> {
    const request = new protocol.GetDataRequest(path, watch);
    const node = await this.#send<{ data?: Buffer; stat: Stat }>(OP_CODES.GET_DATA, request, path);
    return node && { data: node.data?.toString() ?? '', stat: node.stat };
  }

  async acl(path: string): Promise<AclRecord[] | undefined> {
    return (await this.#send<{ acl: AclRecord[] }>(OP_CODES.GET_ACL, new protocol.GetACLRequest(path), path))
      ?.acl;
  }

  /**
   * A node that is gone already is reported like one that goes. The driver cannot remove a watch, and one set by
   * `exists` on a missing node would stay for ever; one set by `get` ends with its node.
   */
  watch(path: string): void {
    if (this.#watched.has(path)) return;
    const watch = { confirmed: false };
    this.#watched.set(path, watch);
    this.get(path, true).then(
      (node) => {
        if (node) watch.confirmed = true;
        else this.#onChange(path, true);
      },
      () => this.#watched.delete(path),
    );
  }

  /** If so, the node was still there at the time of the latest event. */
  isWatching(path: string): boolean {
    return this.#watched.get(path)?.confirmed === true;
  }

  /** Ends the session, which removes its ephemeral nodes. */
  async endSession(): Promise<void> {
    await this.#send(OP_CODES.CLOSE_SESSION, null, '');
  }

  /** Fails every open request. The session lives on. */
  drop(reason: Error): void {
    if (this.#failure) return;
    this.#failure = reason;
    clearTimeout(this.#silence);
    this.#manager.socket.destroy();
    for (const reject of this.#pending) reject(reason);
    this.#pending.clear();
    this.#onClosed(reason);
  }

  /** Resolves with undefined if the node is missing. */
  #send<T>(type: number, payload: object | null, path: string): Promise<T | undefined> {
    return new Promise((resolve, reject) => {
      if (this.#failure) throw this.#failure;
      const manager = this.#manager;
      const { socket } = manager;
      if (manager.xid >= MAX_XID) manager.xid = 1;
      // The driver writes each request by itself.
      if (socket.writableCorked === 0) {
        socket.cork();
        process.nextTick(() => socket.uncork());
      }
      if (this.#pending.size === 0) this.#heardAt = performance.now();
      this.#pending.add(reject);
      manager.queue(new jute.Request(new protocol.RequestHeader(0, type), payload), (error, response) => {
        if (error && !response) this.#lose('closed the connection');
        else if (error) this.#dropIfOusted(error.code);
        this.#pending.delete(reject);
        if (error && error.code !== NO_NODE) reject(explain(error.code, path));
        else resolve((response?.payload ?? undefined) as T | undefined);
      });
    });
  }

  /** Hands the driver one frame at a time: given more, it recurses and copies the rest for each. */
  #receive(data: Buffer, parse: (frame: Buffer) => void): void {
    this.#heardAt = performance.now();
    let unread = this.#unread.length === 0 ? data : Buffer.concat([this.#unread, data]);
    try {
      while (this.isOpen && unread.length >= 4) {
        const size = 4 + unread.readUInt32BE(0);
        if (unread.length < size) break;
        parse(unread.subarray(0, size));
        unread = unread.subarray(size);
      }
    } catch (error) {
      // Also for an error code that the driver does not know, such as "session moved" or "throttled".
      if (unread.length >= CODE_OFFSET + 4) this.#dropIfOusted(unread.readInt32BE(CODE_OFFSET));
      this.#lose(`sent a reply that the driver cannot read (${toError(error).message})`);
    }
    this.#unread = unread;
  }

  /** The driver has no time limit on a handshake or a reply. */
  #limitSilence(limit: () => number): NodeJS.Timeout {
    clearTimeout(this.#silence);
    const left = (): number => limit() - (this.#pending.size > 0 ? performance.now() - this.#heardAt : 0);
    // After a pause in this process, timers run before the replies that came meanwhile are read.
    const timer = setTimeout(() => setImmediate(look), Math.max(1, Math.min(left(), this.ttl * LOOK_PERIOD)));
    const look = (): void => {
      if (!this.isOpen || this.#silence !== timer) return;
      if (left() > 0) this.#silence = this.#limitSilence(limit);
      else this.#lose(`gave no answer within ${Math.round(limit())} ms`);
    };
    return timer;
  }

  #onChange(path: string, deleted: boolean): void {
    this.#watched.delete(path);
    this.#spec.onChange(path, deleted);
  }

  #dropIfOusted(code: number): void {
    if (code === SESSION_EXPIRED) this.#expire();
    else if (code === SESSION_MOVED) this.#lose('no longer has this session');
    else if (code === AUTH_REQUIRED) this.drop(explain(code, ''));
  }

  #expire(): void {
    this.expired = true;
    this.#lose('says that the session has expired');
  }

  #lose(what: string): void {
    this.drop(unreachable(`${formatAddress(this.#spec.address)} ${what}`));
  }
}
