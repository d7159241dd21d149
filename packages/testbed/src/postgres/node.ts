import { execFile, execFileSync } from 'node:child_process';
import { chmodSync, chownSync, copyFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Certificates } from '../certificates.js';
import { Daemon } from '../daemon.js';
import { type Program, program } from '../programs.js';
import { freePort, scratchFolder } from '../scratch.js';

export const PASSWORD = 'anylock';
export const MAX_CONNECTIONS = 600;

export function postgresUrl(address: string): string {
  return `postgres://postgres:${PASSWORD}@${address}/postgres`;
}

export async function queryPostgres(url: string, sql: string): Promise<Record<string, unknown>[]> {
  const { Client }: typeof import('pg') = require('pg');
  const client = new Client({ connectionString: url, connectionTimeoutMillis: 5000 }).on('error', () => {});
  try {
    await client.connect();
    return (await client.query(sql)).rows;
  } finally {
    await client.end();
  }
}

/** A scratch folder, and how to run a program in it. PostgreSQL and PgBouncer refuse to run as root. */
export function unprivilegedFolder(label: string): { cwd: string; uid?: number; gid?: number } {
  const cwd = scratchFolder(label);
  if (process.getuid?.() !== 0) return { cwd };
  const [uid = 0, gid = 0] = ['-u', '-g'].map((flag) => Number(execFileSync('id', [flag, 'nobody'])));
  chownSync(cwd, uid, gid);
  return { cwd, uid, gid };
}

/** One local PostgreSQL server with a data folder of its own. */
export class PostgresNode {
  readonly port: number;
  readonly url: string;
  readonly #home = unprivilegedFolder('postgres');
  readonly #daemon: Daemon;

  private constructor(port: number, tls?: Certificates) {
    this.port = port;
    this.url = postgresUrl(`127.0.0.1:${port}`);
    const settings = [
      `port=${port}`,
      'listen_addresses=127.0.0.1',
      'unix_socket_directories=',
      `max_connections=${MAX_CONNECTIONS}`,
      // Kept in the data folder, so that a killed server leaves nothing in /dev/shm.
      'dynamic_shared_memory_type=mmap',
      // A standby that has just lost its primary can sleep this long before it acts on a promotion. The default is 5 s.
      'wal_retrieve_retry_interval=200ms',
      ...(tls ? ['ssl=on', `ssl_cert_file=${tls.cert}`, `ssl_key_file=${this.#ownCopy(tls.key)}`] : []),
    ];
    this.#daemon = new Daemon({
      ...this.#home,
      command: program('postgres'),
      args: ['-D', 'data', ...settings.flatMap((setting) => ['-c', setting])],
      ready: () => this.query('SELECT 1'),
    });
  }

  static async primary(tls?: Certificates): Promise<PostgresNode> {
    const node = new PostgresNode(await freePort(), tls);
    writeFileSync(join(node.#home.cwd, 'password'), PASSWORD, { mode: 0o644 });
    await node.#run('initdb', '-U postgres --pwfile password -A scram-sha-256 -E UTF8 --no-locale');
    return node.start();
  }

  /** An asynchronous standby of the server at this port. */
  static async standby(upstream: number): Promise<PostgresNode> {
    const node = new PostgresNode(await freePort());
    await node.#run('pg_basebackup', `-d ${postgresUrl(`127.0.0.1:${upstream}`)} -R --checkpoint fast`);
    return node.start();
  }

  query(sql: string): Promise<Record<string, unknown>[]> {
    return queryPostgres(this.url, sql);
  }

  async start(): Promise<this> {
    await this.#daemon.start();
    return this;
  }

  /** Stops with no checkpoint, as a crash does. SIGKILL would miss the children, which leave the process group. */
  crash(): Promise<void> {
    return this.#daemon.stop('SIGQUIT');
  }

  shutDown(): Promise<void> {
    return this.#daemon.stop('SIGINT');
  }

  /** Crashes it and frees its disk space, which a long run of failovers would otherwise use up. */
  async destroy(): Promise<void> {
    await this.crash();
    rmSync(this.#home.cwd, { recursive: true, force: true });
  }

  async killConnections(): Promise<void> {
    await this.query(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity
      WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()`);
  }

  async #run(name: Program, args: string): Promise<void> {
    await promisify(execFile)(program(name), ['-D', 'data', '--no-sync', ...args.split(' ')], this.#home);
  }

  /** The server accepts only a key that it alone can read. */
  #ownCopy(key: string): string {
    const { cwd, uid = -1, gid = -1 } = this.#home;
    const copy = join(cwd, 'key.pem');
    copyFileSync(key, copy);
    chmodSync(copy, 0o600);
    chownSync(copy, uid, gid);
    return copy;
  }
}
