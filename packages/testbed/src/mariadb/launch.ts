import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Certificates } from '../certificates.js';
import { Daemon } from '../daemon.js';
import { program } from '../programs.js';
import { freePort, scratchFolder } from '../scratch.js';
import { type Image, type Server, startServer, type Topology } from '../server.js';

const PASSWORD = 'anylock';
const MAX_CONNECTIONS = '--max-connections=400';

const SET_UP = `
CREATE DATABASE IF NOT EXISTS anylock;
ALTER USER 'root'@'127.0.0.1' IDENTIFIED BY '${PASSWORD}';
`;

const IMAGE: Image = {
  name: 'mariadb:11.4',
  port: 3306,
  command: [MAX_CONNECTIONS],
  environment: { MARIADB_ROOT_PASSWORD: PASSWORD, MARIADB_DATABASE: 'anylock' },
  readyLog: /port: 3306/,
  url: (address) => `mysql://root:${PASSWORD}@${address}/anylock`,
};

export function startMariaDb(): Promise<Server> {
  return startServer('ANYLOCK_TEST_MARIADB_URL', IMAGE, startLocalMariaDb);
}

/** Its URL is a superuser's. `timeZone` is the server's TZ variable. */
export async function startLocalMariaDb({
  tls,
  timeZone = 'UTC',
}: {
  tls?: Certificates;
  timeZone?: string;
} = {}): Promise<Topology> {
  const folder = scratchFolder('mariadb');
  const port = await freePort();
  const url = IMAGE.url(`127.0.0.1:${port}`);
  const common = [
    '--no-defaults',
    `--datadir=${join(folder, 'data')}`,
    // A starting server deletes the temporary tables that it finds, another server's too.
    `--tmpdir=${folder}`,
    `--user=${userInfo().username}`,
    '--skip-name-resolve',
  ];
  const install = [...common, '--auth-root-authentication-method=normal', '--skip-test-db'];
  await promisify(execFile)(program('mariadb-install-db'), install);
  writeFileSync(join(folder, 'set-up.sql'), SET_UP);
  const daemon = await new Daemon({
    command: program('mariadbd'),
    args: [
      ...common,
      MAX_CONNECTIONS,
      '--bind-address=127.0.0.1',
      `--port=${port}`,
      `--socket=${join(folder, 'socket')}`,
      `--init-file=${join(folder, 'set-up.sql')}`,
      ...(tls ? [`--ssl-cert=${tls.cert}`, `--ssl-key=${tls.key}`] : []),
    ],
    env: { ...process.env, TZ: timeZone },
    ready: () => query(url, 'DO 1'),
  }).start();
  const restart = async (signal: NodeJS.Signals): Promise<void> => {
    await daemon.stop(signal);
    await daemon.start();
  };
  return {
    url,
    stop: () => daemon.stop(),
    faults: {
      'crash and restart': () => restart('SIGKILL'),
      'clean restart': () => restart('SIGTERM'),
      'killed connections': () => killConnections(url),
    },
  };
}

async function killConnections(url: string): Promise<void> {
  const others =
    "SELECT id FROM information_schema.processlist WHERE db = 'anylock' AND id <> CONNECTION_ID()";
  const rows = (await query(url, others)) as { id: number }[];
  // One that has ended by itself meanwhile is an error.
  await Promise.allSettled(rows.map(({ id }) => query(url, `KILL ${id}`)));
}

async function query(url: string, sql: string): Promise<unknown> {
  const { createConnection }: typeof import('mysql2/promise') = require('mysql2/promise');
  const connection = await createConnection(url);
  try {
    return (await connection.query(sql))[0];
  } finally {
    await connection.end();
  }
}
