import { delimiter, join } from 'node:path';
import { Redis } from 'ioredis';
import { MAX_CONNECTIONS, mariaDbUrl, PASSWORD } from '../mariadb/node.js';
import { POSTGRES_IMAGE, startLocalPostgres } from '../postgres/launch.js';
import { PASSWORD as POSTGRES_PASSWORD, queryPostgres } from '../postgres/node.js';
import { RedisNode } from '../redis/node.js';
import { REDIS_IMAGE } from '../redis/single.js';
import type { Image, Server } from '../server.js';
import type { CondaPackage } from './conda.js';
import { mySqlVersion, startMySql } from './mysql.js';

/** One release of a server, and the two ways to get it. */
export interface ServerVersion {
  readonly image: Image;
  readonly conda: CondaPackage;
  /** `programs` is the folder from `installFromConda`. */
  start(programs: string): Promise<Server>;
  /** What the running server says that it is, which must start with `expected`. */
  version(url: string): Promise<string>;
  readonly expected: string;
  /** The conformance file, and the variable from which that takes its URL. */
  readonly file: string;
  readonly variable: string;
}

/** The testbed finds its programs on the PATH. */
async function withPrograms<T>(folder: string, start: () => Promise<T>): Promise<T> {
  const { PATH } = process.env;
  process.env.PATH = `${folder}${delimiter}${PATH}`;
  return start().finally(() => Object.assign(process.env, { PATH }));
}

function mysql(release: string): ServerVersion {
  return {
    image: {
      name: `mysql:${release}`,
      port: 3306,
      command: [MAX_CONNECTIONS],
      environment: { MYSQL_ROOT_PASSWORD: PASSWORD, MYSQL_DATABASE: 'anylock' },
      readyLog: /ready for connections.*port: 3306 /,
      url: mariaDbUrl,
    },
    conda: { spec: `mysql-server=${release}`, programs: { mysqld: 'mysqld' } },
    start: (programs) => startMySql(join(programs, 'mysqld')),
    version: mySqlVersion,
    expected: `${release}.`,
    file: 'packages/sql/test/mariadb-conformance.test.ts',
    variable: 'ANYLOCK_TEST_MARIADB_URL',
  };
}

function redis(product: 'redis' | 'valkey', release: string): ServerVersion {
  return {
    image: { ...REDIS_IMAGE, name: `${product === 'valkey' ? 'valkey/valkey' : 'redis'}:${release}` },
    conda: { spec: `${product}-server=${release}`, programs: { 'redis-server': `${product}-server` } },
    start: (programs) => withPrograms(programs, () => RedisNode.start()),
    async version(url) {
      const client = new Redis(url, { retryStrategy: null });
      const info = await client.info('server').finally(() => client.disconnect());
      return new RegExp(`^${product}_version:(.*)`, 'm').exec(info)?.[1] ?? 'another product';
    },
    expected: `${release}.`,
    file: 'packages/redis/test/suite.test.ts',
    variable: 'ANYLOCK_TEST_REDIS_URL',
  };
}

function postgres(release: string): ServerVersion {
  return {
    image: { ...POSTGRES_IMAGE, name: `postgres:${release}` },
    // Under version 7 of the emulator, the server crashes.
    conda: {
      spec: `postgresql=${release}`,
      programs: { initdb: 'initdb', postgres: 'postgres' },
      emulator: 8,
    },
    async start(programs) {
      const server = await withPrograms(programs, startLocalPostgres);
      // The usual 4,096 rounds of hashing for each log-in would take most of an emulator's time.
      await queryPostgres(
        server.url,
        `SET scram_iterations = 1; ALTER ROLE postgres PASSWORD '${POSTGRES_PASSWORD}'`,
      );
      return server;
    },
    version: async (url) => String((await queryPostgres(url, 'SHOW server_version'))[0]?.server_version),
    expected: `${release}.`,
    file: 'packages/sql/test/postgres-conformance.test.ts',
    variable: 'ANYLOCK_TEST_POSTGRES_URL',
  };
}

export const SERVERS: Record<string, ServerVersion> = {
  'redis-6.2': redis('redis', '6.2'),
  'redis-8': redis('redis', '8'),
  'valkey-9': redis('valkey', '9'),
  'postgres-18': postgres('18'),
  'mysql-8.4': mysql('8.4'),
  'mysql-9': mysql('9'),
};
