import {
  formatAddress,
  Patience,
  refused,
  SilenceTimer,
  type StoreHost,
  toError,
  unreachable,
} from '@anylock/core/adapter';
import type { Redis, RedisOptions } from 'ioredis';
import { loadDriver, sendStrings } from './driver.js';
import { BAD_LOGIN, explainReply, explainSocket, isReply, NO_RIGHT, NOT_NOW } from './errors.js';
import type { Script } from './lua/script.js';

/** Where a server is, and how to log in. */
export type Endpoint = Pick<
  RedisOptions,
  'host' | 'port' | 'path' | 'family' | 'tls' | 'keepAlive' | 'Connector' | 'username' | 'password' | 'db'
> & {
  /** What to do if the log-in is refused, where that is not obvious. */
  readonly loginFix?: string;
};

export function addressOf({ path, host = 'localhost', port }: Endpoint): string {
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

/** One socket to one server, for as long as it answers. */
export class Connection {
  readonly address: string;
  /** Resolves once logged in. */
  readonly ready: Promise<void>;
  readonly #redis: Redis;
  readonly #silence: SilenceTimer;
  readonly #onClose: ((reason: Error) => void) | undefined;
  readonly #badLogin: string;
  #closedBy: Error | undefined;
  #repliesDue = 0;

  constructor(endpoint: Endpoint, patience: Patience, onClose?: (reason: Error) => void) {
    // The driver's own log-in prints warnings, and carries on in database 0 if SELECT fails.
    const { username, password, db, loginFix = 'Check the user name and password.', ...socket } = endpoint;
    this.address = addressOf(endpoint);
    this.#badLogin = `Redis at ${this.address} did not accept the log-in. ${loginFix}`;
    this.#onClose = onClose;
    const giveUp = (ms: number): void => {
      patience.silent();
      this.close(unreachable(`${this.address} did not answer in ${ms} ms`));
    };
    this.#silence = new SilenceTimer(() => patience.limit, giveUp);
    this.#redis = new (loadDriver().Redis)({ ...socket, ...ONE_SOCKET })
      .on('error', (error) => this.close(explainSocket(this.address, error)))
      .on('close', () => this.close());
    this.ready = this.#open(endpoint);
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

  /** Undefined if this user or this server does not allow the command. */
  callIfAllowed<T>(command: string, ...args: (string | number)[]): Promise<T | undefined> {
    return this.#await(this.#redis.call(command, args), (error) =>
      NO_RIGHT.test(error.message) ? undefined : this.#rethrow(error),
    );
  }

  run<T>({ sha, source }: Script, keys: readonly string[], args: readonly string[]): Promise<T> {
    const count = String(keys.length);
    return this.#await(sendStrings(this.#redis, 'evalsha', [sha, count, ...keys, ...args]), (error) =>
      error.message.startsWith('NOSCRIPT')
        ? this.call('eval', source, count, ...keys, ...args)
        : this.#rethrow(error),
    );
  }

  /** The keys that match, a page at a time. A page may be empty, and a key may come twice. */
  async *scan(pattern: string): AsyncIterable<string[]> {
    let cursor = '0';
    do {
      const page = await this.call<[string, string[]]>('scan', cursor, 'MATCH', pattern, 'COUNT', 1000);
      cursor = page[0];
      yield page[1];
    } while (cursor !== '0');
  }

  onMessage(listener: (channel: string, message: string) => void): void {
    this.#redis.on('message', listener);
  }

  /** Whatever is pending rejects with the first reason given. */
  close(reason: Error = unreachable(`the connection to ${this.address} was closed`)): void {
    if (this.#closedBy) return;
    this.#closedBy = reason;
    this.#silence.stop();
    this.#redis.disconnect();
    this.#onClose?.(reason);
  }

  /** Times the silence until `reply` comes. `onRefusal` gets the errors that the server itself sent. */
  #await<T>(reply: Promise<unknown>, onRefusal: (error: Error) => unknown = this.#rethrow): Promise<T> {
    this.#repliesDue++;
    this.#silence.sent();
    const answered = (value: unknown): unknown => {
      this.#repliesDue--;
      this.#silence.answered();
      return value;
    };
    return reply.then(answered, (error: Error) => {
      answered(undefined);
      if (isReply(error)) return onRefusal(error);
      throw this.#closedBy ?? unreachable(error);
    }) as Promise<T>;
  }

  async #open({ username, password, db }: Endpoint): Promise<void> {
    await this.#await(this.#redis.connect());
    if (username || password) {
      const login = this.#redis.call('auth', [...(username ? [username] : []), password ?? '']);
      await this.#await(login, (error) => {
        if (/without any password configured|no password is set/.test(error.message)) return;
        // Any other reply may quote the password.
        throw NOT_NOW.test(error.message) ? unreachable(error) : refused(this.#badLogin);
      });
    }
    if (!db) return;
    await this.call('select', db).catch((error: Error) => {
      if (!isReply(error)) throw error;
      throw refused(`Redis at ${this.address} has no database ${db}. Choose another.`, error);
    });
  }

  readonly #rethrow = (error: Error): never => {
    // The server has become a replica since this connection was made.
    if (error.message.startsWith('READONLY')) this.close();
    throw BAD_LOGIN.test(error.message) ? refused(this.#badLogin) : explainReply(this.address, error);
  };
}
