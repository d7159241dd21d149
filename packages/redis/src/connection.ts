import type { Socket } from 'node:net';
import { LockError } from '@anylock/core';
import {
  type CredentialSource,
  formatAddress,
  Patience,
  refused,
  SilenceTimer,
  type StoreHost,
  toError,
  unreachable,
  within,
} from '@anylock/core/adapter';
import type { Redis, RedisOptions } from 'ioredis';
import { directConnector } from './connector.js';
import { loadDriver, onSocket, sendStrings } from './driver.js';
import {
  BAD_LOGIN,
  explainReply,
  explainSocket,
  isReply,
  NO_RIGHT,
  NOT_NOW,
  noCredentials,
  wrongMode,
} from './errors.js';
import type { Script } from './lua/script.js';
import type { Login, Mode } from './options.js';
import { Probe } from './probe.js';
import { tlsFor } from './tls.js';

export type Place = Pick<RedisOptions, 'host' | 'port' | 'path'>;

/** Where a server is, and how to log in. */
export interface Endpoint extends Place, Pick<RedisOptions, 'family' | 'keepAlive' | 'Connector' | 'db'> {
  /** What the URL says that the server is. */
  readonly mode: Mode;
  readonly secure: boolean;
  /** For a server that was discovered: the hosts that were asked for it. */
  readonly announcedBy?: readonly string[];
  /** The addresses at which this provider has heard Redis. Trouble there is no mistake in the URL. */
  readonly answered: Set<string>;
  login(): Login;
}

export function addressOf({ path, host = 'localhost', port }: Place): string {
  return path || formatAddress({ host, port });
}

/** The whole `timeout` until the server has answered promptly. A short ttl hurries only renewals. */
export function patienceOf({ timeout, renewTimeout }: StoreHost): Patience {
  const patience = new Patience({ timeout, renewTimeout: Math.max(1000, renewTimeout) });
  while (patience.limit < timeout) patience.silent();
  return patience;
}

/**
 * The driver neither reconnects, resends nor queues. So a command runs at most once, always settles, and
 * goes to the very process that answered the commands before it.
 */
const ONE_SOCKET = {
  lazyConnect: true,
  retryStrategy: null,
  enableOfflineQueue: false,
  enableReadyCheck: false,
  connectTimeout: 0,
  disconnectTimeout: 0,
  disableClientInfo: true,
  protocol: 2,
  maintNotifications: 'disabled',
} as const;

/** The share of a connection's time limit that the application gets to come up with credentials. */
const CREDENTIALS_SHARE = 0.8;

/** One socket to one server, for as long as it answers. It never keeps the process alive. */
export class Connection {
  readonly address: string;
  /** Resolves once logged in. */
  readonly ready: Promise<void>;
  readonly #endpoint: Endpoint;
  readonly #redis: Redis;
  readonly #silence: SilenceTimer;
  readonly #onClose: ((reason: Error) => void) | undefined;
  /** Only until the first answer, at an address that has never given one. */
  #probe: Probe | undefined;
  #closedBy: Error | undefined;
  #repliesDue = 0;
  /** For `replyLast`. Undefined once it has been refused. */
  #ping: { reject(): void } | undefined = {
    reject: () => {
      this.#ping = undefined;
    },
  };
  #step: 'dialling' | 'open' | 'logged in' = 'dialling';

  constructor(endpoint: Endpoint, patience: Patience, onClose?: (reason: Error) => void) {
    const { host = 'localhost', port, path, family, keepAlive, Connector } = endpoint;
    const login = endpoint.login();
    const tls = login.tls && tlsFor(login.tls, host, endpoint.announcedBy);
    this.address = addressOf(endpoint);
    this.#endpoint = endpoint;
    this.#onClose = onClose;
    const giveUp = (ms: number): void => {
      patience.silent();
      this.close(unreachable(`${this.address} did not answer in ${ms} ms`));
    };
    this.#silence = new SilenceTimer(() => patience.limit, giveUp);
    // The driver's own log-in prints warnings, and carries on in database 0 if SELECT fails. So it gets neither.
    this.#redis = new (loadDriver().Redis)({
      host,
      port,
      path,
      family,
      keepAlive,
      Connector: Connector ?? directConnector(),
      tls,
      ...ONE_SOCKET,
    })
      .on('error', (error) => void this.#broke(error))
      .on('close', () => void this.#broke());
    onSocket(this.#redis, (socket) => this.#watch(socket, patience.limit));
    this.ready = this.#open(login, patience);
    this.ready.catch((error: unknown) => this.close(toError(error)));
  }

  get closed(): boolean {
    return this.#closedBy !== undefined;
  }

  get busy(): boolean {
    return this.#repliesDue > 0;
  }

  call<T>(command: string, ...args: (string | number)[]): Promise<T> {
    return this.#await(this.#redis.call(command, args));
  }

  /**
   * Undefined if this user or this server does not allow the command, in whatever words. But doing without INFO
   * costs a guarantee, so only a known wording counts for that: a proxy's passing error must not.
   */
  callIfAllowed<T>(command: string, ...args: (string | number)[]): Promise<T | undefined> {
    return this.#await(this.#redis.call(command, args), (error) => {
      const passing = NOT_NOW.test(error.message) || BAD_LOGIN.test(error.message);
      const forbidden = !passing && (command !== 'info' || NO_RIGHT.test(error.message));
      return forbidden ? undefined : this.#rethrow(error);
    });
  }

  /**
   * Redis writes first to the client that it last had something for, which is the caller of a script. With
   * `replyLast`, a PING puts this connection in line earlier, so that those whom the script publishes to hear first.
   */
  run<T>(
    { sha, source }: Script,
    keys: readonly string[],
    args: readonly string[],
    replyLast = false,
  ): Promise<T> {
    const words = [sha, `${keys.length}`];
    for (const key of keys) words.push(key);
    for (const arg of args) words.push(arg);
    const ping = replyLast ? this.#ping : undefined;
    return this.#await(sendStrings(this.#redis, 'evalsha', words, ping), (error) =>
      error.message.startsWith('NOSCRIPT')
        ? this.call('eval', source, ...words.slice(1))
        : this.#rethrow(error),
    );
  }

  /** What is sent until `moment` goes out in one write. */
  writeTogether(moment: Promise<void>): void {
    const { stream } = this.#redis;
    stream.cork();
    void moment.then(() => stream.uncork());
  }

  /** The keys that match, a page at a time. A page may be empty, and a key may come twice. */
  async *scan(pattern: string): AsyncIterable<string[]> {
    let cursor = '0';
    do {
      const page = await this.scanPage(pattern, cursor);
      cursor = page[0];
      yield page[1];
    } while (cursor !== '0');
  }

  /** A scan begins and ends with the cursor '0'. */
  scanPage(pattern: string, cursor: string): Promise<[cursor: string, keys: string[]]> {
    return this.call('scan', cursor, 'MATCH', pattern, 'COUNT', 1000);
  }

  onMessage(listener: (channel: string, message: string) => void): void {
    this.#redis.on('message', listener);
  }

  /** For a command that was refused: rejects with the fix if the server is not of the kind that the URL says. */
  async checkMode(): Promise<void> {
    const info = await this.call<string>('info', 'server').catch(() => '');
    const mode = /^(?:redis|server)_mode:(\w+)/m.exec(info)?.[1];
    if (mode && mode !== this.#endpoint.mode) throw wrongMode(this.address, mode, this.#endpoint.secure);
  }

  /** Whatever is pending rejects with the first reason given. */
  close(reason: Error = unreachable(`the connection to ${this.address} was closed`)): void {
    if (this.#closedBy) return;
    this.#closedBy = reason;
    this.#silence.stop();
    this.#probe?.stop();
    this.#redis.disconnect();
    this.#onClose?.(reason);
  }

  /** Times the silence until `reply` comes. `onRefusal` gets the errors that the server itself sent. */
  #await<T>(reply: Promise<unknown>, onRefusal: (error: Error) => unknown = this.#rethrow): Promise<T> {
    this.#repliesDue++;
    this.#silence.sent();
    return reply.then(this.#answered, async (error: Error) => {
      if (isReply(error)) return onRefusal(this.#answered(error) as Error);
      this.#settled();
      if (this.#probe) await this.#broke(error);
      // The driver refuses commands from the server's hang-up on, but reports that only a moment later.
      else if (this.#step !== 'dialling' && !this.#redis.stream.writable) this.close();
      throw this.#closedBy ?? unreachable(error);
    }) as Promise<T>;
  }

  readonly #answered = (value: unknown): unknown => {
    this.#settled();
    if (this.#probe && this.#step !== 'dialling') this.#heardRedis();
    return value;
  };

  #settled(): void {
    this.#repliesDue--;
    this.#silence.answered();
  }

  #watch(socket: Socket, limit: number): void {
    // A stream from the application's own Connector may be no socket.
    socket.unref?.();
    const { host, port, family, path, Connector, mode, secure, answered } = this.#endpoint;
    if (path || Connector || answered.has(this.address)) return;
    socket.once('connect', () => {
      const target = { address: this.address, host, port: Number(port), family, mode, secure };
      if (!this.closed) this.#probe = new Probe(target, limit, (mistake) => this.close(mistake));
    });
  }

  #heardRedis(): void {
    this.#probe?.stop();
    this.#probe = undefined;
    this.#endpoint.answered.add(this.address);
  }

  async #broke(error?: Error): Promise<void> {
    const reason = error && explainSocket(this.address, error);
    if (this.#probe && !(reason instanceof LockError)) await this.#probe.explain(error);
    this.close(reason);
  }

  async #open(login: Login, patience: Patience): Promise<void> {
    await this.#await(this.#redis.connect());
    const given = login.credentials && (await this.#ask(login.credentials, patience));
    const username = given?.username ?? login.username;
    const password = given?.password ?? login.password;
    this.#step = 'open';
    if (username || password) {
      const reply = this.#redis.call('auth', [...(username ? [username] : []), password ?? '']);
      const accepted = await this.#await(reply, (error) => {
        if (/without any password configured|no password is set/.test(error.message)) return;
        // Any other reply may quote the password.
        throw NOT_NOW.test(error.message) ? unreachable(error) : this.#badLogin();
      });
      if (accepted) this.#step = 'logged in';
    }
    if (this.#endpoint.db) await this.#select(this.#endpoint.db);
  }

  /** Lasts no longer than the connection. A slow function is no outage, so this gives up before core would call it one. */
  #ask(credentials: CredentialSource, patience: Patience): ReturnType<CredentialSource> {
    const limit = Math.round(patience.limit * CREDENTIALS_SHARE);
    const answer: ReturnType<CredentialSource> = new Promise((resolve, reject) => {
      this.#redis.once('end', () => reject(this.#closedBy ?? unreachable(`${this.address} hung up`)));
      credentials().then(resolve, reject);
    });
    return within(limit, answer, () => {
      patience.silent();
      this.close(noCredentials(limit));
    }).catch((error: unknown) => Promise.reject(this.#closedBy ?? error));
  }

  #select(db: number): Promise<void> {
    return this.#await(this.#redis.call('select', [db]), async (error) => {
      if (NOT_NOW.test(error.message) || BAD_LOGIN.test(error.message)) this.#rethrow(error);
      await this.checkMode();
      if (error.message.startsWith('NOPERM')) this.#rethrow(error);
      throw refused(`Redis at ${this.address} has no database ${db}. Choose another.`, error);
    });
  }

  #badLogin(): Error {
    const fix =
      this.#endpoint.mode === 'sentinel'
        ? "A Sentinel's log-in goes in sentinelPassword and sentinelUsername."
        : 'Check the user name and password.';
    return refused(`Redis at ${this.address} did not accept the log-in. ${fix}`);
  }

  readonly #rethrow = (error: Error): never => {
    const { mode, secure, announcedBy } = this.#endpoint;
    if (BAD_LOGIN.test(error.message)) {
      if (this.#step !== 'logged in') throw this.#badLogin();
      // A token has run out under this connection. The next one logs in afresh.
      this.close(unreachable(`the log-in at ${this.address} has expired`));
      throw this.#closedBy;
    }
    // Where INFO is refused, this is the first sign of a Cluster.
    if (error.message.startsWith('MOVED') && mode === 'standalone' && !announcedBy)
      throw wrongMode(this.address, 'cluster', secure);
    // The server has become a replica since this connection was made.
    if (error.message.startsWith('READONLY')) this.close();
    throw explainReply(this.address, error);
  };
}
