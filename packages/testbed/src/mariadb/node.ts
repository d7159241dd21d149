import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Daemon } from '../daemon.js';
import { program } from '../programs.js';
import { freePort, scratchFolder } from '../scratch.js';

export const PASSWORD = 'anylock';
export const MAX_CONNECTIONS = '--max-connections=400';

/** Runs at each start. `app` is no superuser, so `read_only` binds it. */
const SET_UP = `
SET sql_log_bin = 0;
CREATE DATABASE IF NOT EXISTS anylock;
ALTER USER 'root'@'127.0.0.1' IDENTIFIED BY '${PASSWORD}';
CREATE USER IF NOT EXISTS 'app'@'127.0.0.1' IDENTIFIED BY '${PASSWORD}';
GRANT ALL ON anylock.* TO 'app'@'127.0.0.1';
`;

export function mariaDbUrl(address: string, user = 'root'): string {
  return `mysql://${user}:${PASSWORD}@${address}/anylock`;
}

/** One MariaDB server, with a data folder of its own. */
export class MariaDbNode {
  readonly port: number;
  /** A superuser's. */
  readonly url: string;
  readonly daemon: Daemon;

  private constructor(port: number, args: string[], timeZone: string) {
    this.port = port;
    this.url = mariaDbUrl(`127.0.0.1:${port}`);
    this.daemon = new Daemon({
      command: program('mariadbd'),
      args,
      env: { ...process.env, TZ: timeZone },
      ready: () => this.query('DO 1'),
    });
  }

  /** `timeZone` is the server's TZ variable. */
  static async start(options: readonly string[], timeZone = 'UTC'): Promise<MariaDbNode> {
    const folder = scratchFolder('mariadb');
    const port = await freePort();
    const common = [
      '--no-defaults',
      `--datadir=${join(folder, 'data')}`,
      // A starting server deletes the temporary tables that it finds, another server's too.
      `--tmpdir=${folder}`,
      `--user=${userInfo().username}`,
      '--skip-name-resolve',
      '--innodb-log-file-size=16M',
    ];
    const install = [...common, '--auth-root-authentication-method=normal', '--skip-test-db'];
    await promisify(execFile)(program('mariadb-install-db'), install);
    writeFileSync(join(folder, 'set-up.sql'), SET_UP);
    const args = [
      ...common,
      MAX_CONNECTIONS,
      '--bind-address=127.0.0.1',
      `--port=${port}`,
      `--socket=${join(folder, 'socket')}`,
      `--init-file=${join(folder, 'set-up.sql')}`,
      ...options,
    ];
    const node = new MariaDbNode(port, args, timeZone);
    await node.daemon.start();
    return node;
  }

  /** Runs one statement or several as the superuser, and gives what the driver does. */
  async query(sql: string): Promise<Record<string, unknown>[]> {
    const { createConnection }: typeof import('mysql2/promise') = require('mysql2/promise');
    const connection = await createConnection({
      host: '127.0.0.1',
      port: this.port,
      user: 'root',
      password: PASSWORD,
      multipleStatements: true,
    });
    try {
      return (await connection.query(sql))[0] as Record<string, unknown>[];
    } finally {
      await connection.end();
    }
  }

  async restart(signal: NodeJS.Signals): Promise<void> {
    await this.daemon.stop(signal);
    await this.daemon.start();
  }

  async killConnections(): Promise<void> {
    const rows = await this.query("SELECT id FROM information_schema.processlist WHERE db = 'anylock'");
    // One that has ended by itself meanwhile is an error.
    await Promise.allSettled(rows.map(({ id }) => this.query(`KILL ${id}`)));
  }

  /** A script that gives another server this one's database, and the position from which to replicate. */
  async dump(): Promise<string> {
    const login = ['--no-defaults', '-h127.0.0.1', `-P${this.port}`, '-uroot', `-p${PASSWORD}`];
    const what = ['--single-transaction', '--master-data', '--gtid', '--add-drop-database', '-B', 'anylock'];
    const { stdout } = await promisify(execFile)(program('mariadb-dump'), [...login, ...what], {
      maxBuffer: Infinity,
    });
    // The first line is a command to MariaDB's own client.
    return stdout.replace(/^.*sandbox mode.*\n/, '');
  }
}
