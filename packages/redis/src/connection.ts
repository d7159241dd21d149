import { LockError } from '@anylock/core';
import { formatAddress, refused, toError, unreachable } from '@anylock/core/adapter';
import type { Redis, RedisOptions } from 'ioredis';
import { loadDriver } from './driver.js';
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

const UTF8 = { replyEncoding: 'utf8' } as const;

const BAD_LOGIN = /^(WRONGPASS|NOAUTH|ERR invalid password)/;
const NO_RIGHT =
  /^NOPERM|can't (run|access|publish)|no permissions|not allowed from script|unknown (redis )?command/i;
const NOT_NOW =
  /^(LOADING|BUSY|CLUSTERDOWN|TRYAGAIN|ASK|MOVED|MASTERDOWN|READONLY|ERR max number of clients)\b/;
const BAD_CERTIFICATE = /CERT|SELF_SIGNED|^UNABLE_TO_/;

/** One socket to one server, for as long as it lasts. */
export class Connection {
  readonly address: string;
  /** Resolves once logged in. */
  readonly ready: Promise<void>;
  readonly #driver = loadDriver();
  readonly #redis: Redis;
  readonly #onClose: ((reason: Error) => void) | undefined;
  readonly #loginFix: string;
  #closedBy: Error | undefined;

  constructor(endpoint: Endpoint, onClose?: (reason: Error) => void) {
    // The driver's own log-in prints warnings, and carries on in database 0 if SELECT fails.
    const { username, password, db, loginFix, ...socket } = endpoint;
    this.#loginFix = loginFix ?? 'Check the user name and password.';
    this.address = addressOf(endpoint);
    this.#onClose = onClose;
    this.#redis = new this.#driver.Redis({ ...socket, ...ONE_SOCKET })
      .on('error', (error) => this.close(this.#explainSocket(error)))
      .on('close', () => this.close());
    this.ready = this.#open(endpoint);
    this.ready.catch((error: unknown) => this.close(toError(error)));
  }

  get closed(): boolean {
    return this.#closedBy !== undefined;
  }

  call<T>(command: string, ...args: (string | number)[]): Promise<T> {
    return this.#redis.call(command, args).catch(this.#rethrow) as Promise<T>;
  }

  /** Undefined if this user or this server does not allow the command. */
  callIfAllowed<T>(command: string, ...args: (string | number)[]): Promise<T | undefined> {
    return this.#redis.call(command, args).catch((error: Error) => {
      if (!isReply(error) || !NO_RIGHT.test(error.message)) this.#rethrow(error);
    }) as Promise<T | undefined>;
  }

  run<T>({ sha, source }: Script, keys: readonly string[], args: readonly string[]): Promise<T> {
    return this.#send('evalsha', [sha, String(keys.length), ...keys, ...args]).catch((error: Error) =>
      error.message.startsWith('NOSCRIPT')
        ? this.#send('eval', [source, String(keys.length), ...keys, ...args]).catch(this.#rethrow)
        : this.#rethrow(error),
    ) as Promise<T>;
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

  /** Closes the connection if `reply` takes longer than `ms`: in a silent partition nothing else would. */
  expect<T>(ms: number, reply: Promise<T>): Promise<T> {
    const giveUp = (): void =>
      this.close(unreachable(`${this.address} did not answer in ${Math.round(ms)} ms`));
    return reply.finally(afterSilence(ms, giveUp));
  }

  /** Whatever is pending rejects with the first reason given. */
  close(reason: Error = unreachable(`the connection to ${this.address} was closed`)): void {
    if (this.#closedBy) return;
    this.#closedBy = reason;
    this.#redis.disconnect();
    this.#onClose?.(reason);
  }

  /** The constructor would flatten and convert the arguments, which takes longer than sending them. */
  #send(name: string, args: string[]): Promise<unknown> {
    const command = new this.#driver.Command(name, [], UTF8);
    command.args = args;
    this.#redis.sendCommand(command);
    return command.promise;
  }

  async #open({ username, password, db }: Endpoint): Promise<void> {
    await this.#redis.connect().catch(this.#rethrow);
    if (username || password) {
      await this.#redis
        .call('auth', [...(username ? [username] : []), password ?? ''])
        .catch((error: Error) => {
          if (/without any password configured|no password is set/.test(error.message)) return;
          // Any other reply may quote the password.
          if (!isReply(error) || NOT_NOW.test(error.message)) this.#rethrow(error);
          throw this.#badLogin();
        });
    }
    if (!db) return;
    await this.call('select', db).catch((error: Error) => {
      throw isReply(error)
        ? refused(`Redis at ${this.address} has no database ${db}. Choose another.`, error)
        : error;
    });
  }

  readonly #rethrow = (error: Error): never => {
    if (!isReply(error)) throw this.#closedBy ?? unreachable(error);
    const { message } = error;
    if (BAD_LOGIN.test(message)) throw this.#badLogin();
    if (NO_RIGHT.test(message)) {
      const reason = message.replace(/,? (script: |with args beginning).*/s, '');
      throw refused(
        `Redis at ${this.address} refused a command that locking needs (${reason}). ` +
          'Give this user the commands and keys listed in docs/redis.md.',
      );
    }
    // What was learnt when it connected is no longer true.
    if (message.startsWith('READONLY')) this.close();
    throw NOT_NOW.test(message) ? unreachable(error) : error;
  };

  #badLogin(): LockError {
    return refused(`Redis at ${this.address} did not accept the log-in. ${this.#loginFix}`);
  }

  #explainSocket(error: Error & { code?: string }): Error {
    if (!BAD_CERTIFICATE.test(error.code ?? '')) return unreachable(error);
    return refused(
      `The certificate of Redis at ${this.address} is not trusted (${error.message}). ` +
        'Give its authority in tls.ca or NODE_EXTRA_CA_CERTS, and use a host name that it lists.',
      error,
    );
  }
}

/** By name, since a bundle may hold more than one copy of the driver. */
function isReply(error: Error): boolean {
  return error.name === 'ReplyError';
}

export function isRefusal(error: unknown): error is LockError {
  return error instanceof LockError;
}

/**
 * Runs `task` after `ms`, but reads the sockets first: after a pause of this process, timers run before
 * replies that came in time. Returns the way to cancel.
 */
export function afterSilence(ms: number, task: () => void): () => void {
  let cancelled = false;
  const timer = setTimeout(() => setImmediate(() => cancelled || task()), ms);
  return () => {
    cancelled = true;
    clearTimeout(timer);
  };
}
