import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { Daemon } from '../daemon.js';
import { program } from '../programs.js';
import { freePort, scratchFolder } from '../scratch.js';

export interface RedisNodeOptions {
  /** Lines of redis.conf. */
  readonly config?: readonly string[];
  /** What `config` makes the default user's password. */
  readonly password?: string;
  readonly sentinel?: boolean;
}

/** One redis-server process on loopback, which a test may crash, freeze and command. */
export class RedisNode {
  readonly port: number;
  readonly daemon: Daemon;
  readonly #folder = scratchFolder('redis');
  readonly #password: string | undefined;

  private constructor(port: number, { config = [], password, sentinel }: RedisNodeOptions) {
    this.port = port;
    this.#password = password;
    const file = join(this.#folder, 'redis.conf');
    writeFileSync(file, [`port ${port}`, 'bind 127.0.0.1', `dir ${this.#folder}`, ...config, ''].join('\n'));
    this.daemon = new Daemon({
      command: program('redis-server'),
      args: sentinel ? [file, '--sentinel'] : [file],
      ready: () => this.call('PING'),
    });
  }

  static async start(options: RedisNodeOptions = {}): Promise<RedisNode> {
    const node = new RedisNode(await freePort(), options);
    await node.daemon.start();
    return node;
  }

  get address(): string {
    return `127.0.0.1:${this.port}`;
  }

  get url(): string {
    return `redis://${this.#password === undefined ? '' : `:${encodeURIComponent(this.#password)}@`}${this.address}`;
  }

  /** On a connection of its own, so that it works straight after a restart. */
  async call<T = string>(command: string, ...args: (string | number)[]): Promise<T> {
    const redis = new Redis(this.port, '127.0.0.1', {
      password: this.#password,
      protocol: 2,
      retryStrategy: null,
      enableReadyCheck: false,
      commandTimeout: 10_000,
      disconnectTimeout: 0,
    }).on('error', () => {});
    try {
      return (await redis.call(command, args)) as T;
    } finally {
      redis.disconnect();
    }
  }

  async info(field: string): Promise<string | undefined> {
    return new RegExp(`^${field}:(.*)`, 'm').exec(await this.call('INFO'))?.[1];
  }

  /** Crashes it and starts it again, with nothing or with its last snapshot. */
  async restart(data: 'empty' | 'snapshot'): Promise<void> {
    await this.daemon.stop();
    if (data === 'empty') rmSync(join(this.#folder, 'dump.rdb'), { force: true });
    await this.daemon.start();
  }

  stop(): Promise<void> {
    return this.daemon.stop();
  }
}

export function startNodes(count: number, options?: RedisNodeOptions): Promise<RedisNode[]> {
  return Promise.all(Array.from({ length: count }, () => RedisNode.start(options)));
}

export async function stopNodes(nodes: readonly RedisNode[]): Promise<void> {
  await Promise.all(nodes.map((node) => node.stop()));
}

export function addresses(nodes: readonly RedisNode[]): string {
  return nodes.map((node) => node.address).join(',');
}
