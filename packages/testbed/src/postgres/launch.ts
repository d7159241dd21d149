import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Certificates } from '../certificates.js';
import { Daemon } from '../daemon.js';
import { program } from '../programs.js';
import { freePort } from '../scratch.js';
import { type Image, type Server, startServer, type Topology } from '../server.js';
import {
  MAX_CONNECTIONS,
  PASSWORD,
  PostgresNode,
  postgresUrl,
  queryPostgres,
  unprivilegedFolder,
} from './node.js';

export const POSTGRES_IMAGE: Image = {
  name: 'postgres:17',
  port: 5432,
  command: ['postgres', '-c', `max_connections=${MAX_CONNECTIONS}`],
  environment: { POSTGRES_PASSWORD: PASSWORD },
  readyLog: /ready to accept connections/,
  readyTimes: 2,
  url: postgresUrl,
};

export function startPostgres(): Promise<Server> {
  return startServer('ANYLOCK_TEST_POSTGRES_URL', POSTGRES_IMAGE, startLocalPostgres);
}

/** Its URL is a superuser's. */
export async function startLocalPostgres(tls?: Certificates): Promise<Topology> {
  const node = await PostgresNode.primary(tls);
  return { url: node.url, stop: () => node.crash(), faults: faultsOf(node) };
}

/** PostgreSQL behind PgBouncer in transaction mode. */
export async function startPgBouncer(): Promise<Topology & { readonly directUrl: string }> {
  const node = await PostgresNode.primary();
  const pooler = await startPooler(node);
  return {
    url: pooler.url,
    directUrl: node.url,
    stop: async () => void (await Promise.all([pooler.stop(), node.crash()])),
    faults: { ...faultsOf(node), ...pooler.faults },
  };
}

/** PgBouncer for all of a server's databases and users. `upstream` is the port by which it reaches the server. */
export async function startPooler(
  node: PostgresNode,
  { upstream = node.port, sessions = 10 } = {},
): Promise<Topology> {
  const port = await freePort();
  const home = unprivilegedFolder('pgbouncer');
  const config = `
[databases]
* = host=127.0.0.1 port=${upstream}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users.txt
auth_user = postgres
ignore_startup_parameters = options
pool_mode = transaction
default_pool_size = ${sessions}
max_client_conn = ${MAX_CONNECTIONS}
server_login_retry = 0.2
`;
  writeFileSync(join(home.cwd, 'pgbouncer.ini'), config, { mode: 0o644 });
  // Given the password itself, PgBouncer would derive this secret at every login, on its only thread.
  const [user] = await node.query("SELECT rolpassword FROM pg_authid WHERE rolname = 'postgres'");
  writeFileSync(join(home.cwd, 'users.txt'), `"postgres" "${user?.rolpassword}"\n`, { mode: 0o644 });
  const url = postgresUrl(`127.0.0.1:${port}`);
  const pooler = await new Daemon({
    ...home,
    command: program('pgbouncer'),
    args: ['pgbouncer.ini'],
    ready: () => queryPostgres(url, 'SELECT 1'),
  }).start();
  return {
    url,
    stop: () => pooler.stop(),
    faults: {
      async 'pooler restart'() {
        await pooler.stop();
        await pooler.start();
      },
    },
  };
}

function faultsOf(node: PostgresNode): Topology['faults'] {
  return {
    async 'crash and restart'() {
      await node.crash();
      await node.start();
    },
    async 'clean restart'() {
      await node.shutDown();
      await node.start();
    },
    'killed connections': () => node.killConnections(),
  };
}
