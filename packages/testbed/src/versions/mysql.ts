import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Daemon } from '../daemon.js';
import { MAX_CONNECTIONS, mariaDbUrl, PASSWORD } from '../mariadb/node.js';
import { freePort, scratchFolder } from '../scratch.js';
import type { Server } from '../server.js';

const SET_UP = `
CREATE DATABASE IF NOT EXISTS anylock;
CREATE USER IF NOT EXISTS 'root'@'127.0.0.1' IDENTIFIED BY '${PASSWORD}';
GRANT ALL ON *.* TO 'root'@'127.0.0.1' WITH GRANT OPTION;
`;

export async function mySqlVersion(url: string): Promise<string> {
  const { createConnection }: typeof import('mysql2/promise') = require('mysql2/promise');
  const { port, username: user, password } = new URL(url);
  // A first log-in needs TLS. After it the server has cached the password, and takes plain connections too.
  const ssl = { rejectUnauthorized: false };
  const connection = await createConnection({ host: '127.0.0.1', port: Number(port), user, password, ssl });
  try {
    const [rows] = await connection.query('SELECT VERSION() AS version');
    return String((rows as { version: string }[])[0]?.version);
  } finally {
    await connection.end();
  }
}

/** Oracle's MySQL, from its `mysqld`. */
export async function startMySql(mysqld: string): Promise<Server> {
  const folder = scratchFolder('mysql');
  const port = await freePort();
  const common = [
    '--no-defaults',
    `--datadir=${join(folder, 'data')}`,
    `--tmpdir=${folder}`,
    `--user=${userInfo().username}`,
    // An emulator has no asynchronous I/O, and idle threads that spin cost it much.
    '--innodb-use-native-aio=0',
    '--innodb-log-writer-threads=0',
    '--performance-schema=0',
  ];
  await promisify(execFile)(mysqld, [...common, '--initialize-insecure']);
  writeFileSync(join(folder, 'set-up.sql'), SET_UP);
  const url = mariaDbUrl(`127.0.0.1:${port}`);
  const daemon = await new Daemon({
    command: mysqld,
    args: [
      ...common,
      MAX_CONNECTIONS,
      '--skip-name-resolve',
      '--mysqlx=0',
      '--bind-address=127.0.0.1',
      `--port=${port}`,
      `--socket=${join(folder, 'socket')}`,
      `--init-file=${join(folder, 'set-up.sql')}`,
    ],
    ready: () => mySqlVersion(url),
    patience: 600_000,
  }).start();
  return { url, stop: () => daemon.stop() };
}
