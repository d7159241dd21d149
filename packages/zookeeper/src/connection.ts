import { chunks, formatAddress, refused, SilenceTimer, toError, unreachable } from '@anylock/core/adapter';
import { type AclRecord, type Client, type ClientSpec, dial, type RequestType, type Stat } from './driver.js';
import { AUTH_REQUIRED, explain, NO_NODE, OK, SESSION_EXPIRED, SESSION_MOVED, TurnedAway } from './errors.js';
import type { Operation, Outcome } from './operations.js';

export interface ConnectionSpec extends ClientSpec {
  /** How long the server may be silent while a request is open. */
  silenceLimit(): number;
  /** A watched node has changed or is gone, and is no longer watched. */
  onChange(path: string, deleted: boolean): void;
}

/** How many requests a chore has open at once. A renewal waits behind no more than these. */
export const PIPELINE = 128;
/** In a reply, the error code follows the length, the request's number and a zxid. */
const CODE_OFFSET = 16;
/** Text or TLS, read as a frame's length, is above this. */
const MAX_FRAME = 2 ** 28;

/** The results of `ask` for each item, with up to `PIPELINE` of them open at once. */
export async function pipelined<T, R>(items: readonly T[], ask: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (const some of chunks(items, PIPELINE)) results.push(...(await Promise.all(some.map(ask))));
  return results;
}

/** One socket to one server, which answers requests in the order that they were made. */
export class Connection {
  /** Resolves after the handshake. */
  readonly opened: Promise<void>;
  /** Resolves with the reason. */
  readonly closed: Promise<Error>;
  /** Set if it ended because the server said that the session is over, or said nothing. */
  ending: 'expired' | 'silent' | undefined;
  readonly #spec: ConnectionSpec;
  readonly #client: Client;
  readonly #silence: SilenceTimer;
  readonly #pending = new Set<(error: Error) => void>();
  readonly #watched = new Map<string, { confirmed: boolean }>();
  #onClosed: (reason: Error) => void = () => {};
  #failure: Error | undefined;
  #unread: Buffer = Buffer.alloc(0);
  #revision = 0;

  constructor(spec: ConnectionSpec) {
    this.#spec = spec;
    this.#silence = new SilenceTimer(spec.silenceLimit, (ms) => this.giveUp(ms));
    const client = dial(spec, (path, deleted) => this.#onChange(path, deleted));
    this.#client = client;
    this.closed = new Promise((resolve) => {
      this.#onClosed = resolve;
    });
    this.opened = new Promise((resolve, reject) => {
      client.on('connected', resolve);
      void this.closed.then(reject);
    });
    client.on('expired', () => this.#dropIfOusted(SESSION_EXPIRED));
    client.on('authenticationFailed', () =>
      this.drop(refused('ZooKeeper rejected the credentials. Check their scheme, username and password.')),
    );
    client.socket
      .on('data', (data: Buffer) => this.#receive(data))
      .on('error', (error) => this.drop(unreachable(error)))
      .on('close', () => this.#lose('closed the connection'));
  }

  get isOpen(): boolean {
    return this.#failure === undefined;
  }

  get state(): Client['state'] {
    return this.#client.state;
  }

  /**
   * All or nothing. The driver's own transactions turn version 0 into "any", and throw from the socket's
   * handler on an error code that is newer than the driver.
   */
  async write(operations: readonly Operation[]): Promise<Outcome> {
    const path = operations[0]?.path ?? '';
    const reply = await this.#send<Pick<Outcome, 'results'>>('MULTI', path, [operations]);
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
    return (await this.#send<{ children: string[] }>('GET_CHILDREN2', path, [path, false]))?.children ?? [];
  }

  async stat(path: string): Promise<Stat | undefined> {
    return (await this.#send<{ stat: Stat }>('EXISTS', path, [path, false]))?.stat;
  }

  async get(path: string, watch = false): Promise<{ data: string; stat: Stat } | undefined> {
    const node = await this.#send<{ data?: Buffer; stat: Stat }>('GET_DATA', path, [path, watch]);
    return node && { data: node.data?.toString() ?? '', stat: node.stat };
  }

  async acl(path: string): Promise<AclRecord[] | undefined> {
    return (await this.#send<{ acl: AclRecord[] }>('GET_ACL', path, [path]))?.acl;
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

  /**
   * For a queue watcher, since an event has no zxid. A read may so pass for later than an event that came after
   * it, and then the node is watched again and reported as gone.
   */
  nextRevision(): number {
    return ++this.#revision;
  }

  /** Ends the session, which removes its ephemeral nodes. */
  async endSession(): Promise<void> {
    await this.#send('CLOSE_SESSION', '', []);
  }

  giveUp(waited: number): void {
    this.#lose(`gave no answer within ${Math.round(waited)} ms`, 'silent');
  }

  /** Fails every open request. The session lives on. */
  drop(reason: Error): void {
    if (this.#failure) return;
    this.#failure = reason;
    this.#silence.stop();
    this.#client.socket.destroy();
    this.#onClosed(reason);
    for (const reject of this.#pending) reject(reason);
    this.#pending.clear();
  }

  /** Resolves with undefined if the node is missing. */
  #send<T>(type: RequestType, path: string, fields: unknown[]): Promise<T | undefined> {
    return new Promise((resolve, reject) => {
      if (this.#failure) throw this.#failure;
      const { socket } = this.#client;
      // The driver writes each request by itself.
      if (socket.writableCorked === 0) {
        socket.cork();
        process.nextTick(() => socket.uncork());
      }
      this.#pending.add(reject);
      this.#silence.sent();
      this.#client.send(type, fields, (error, reply) => {
        if (error && !reply) this.#lose('closed the connection');
        else if (error) this.#dropIfOusted(error.code);
        if (this.#pending.delete(reject)) this.#silence.answered();
        if (error && error.code !== NO_NODE) reject(explain(error.code, path));
        else resolve((reply?.payload ?? undefined) as T | undefined);
      });
    });
  }

  /** Hands the driver one frame at a time: given more, it recurses and copies the rest for each. */
  #receive(data: Buffer): void {
    let unread = this.#unread.length === 0 ? data : Buffer.concat([this.#unread, data]);
    try {
      while (this.isOpen && unread.length >= 4) {
        const size = 4 + unread.readUInt32BE(0);
        if (size > MAX_FRAME) throw new Error('it is not from a ZooKeeper without TLS');
        if (unread.length < size) break;
        this.#client.parse(unread.subarray(0, size));
        unread = unread.subarray(size);
      }
    } catch (error) {
      // Also for an error code that the driver does not know, such as "session moved" or "throttled".
      if (unread.length >= CODE_OFFSET + 4) this.#dropIfOusted(unread.readInt32BE(CODE_OFFSET));
      const what = `sent a reply that the driver cannot read (${toError(error).message})`;
      this.drop(new TurnedAway(`${formatAddress(this.#spec.address)} ${what}`));
    }
    this.#unread = unread;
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
