import { join } from 'node:path';
import * as testbed from '@anylock/testbed';
import type { ContenderName } from './contenders/index.js';

export interface Startable {
  readonly title: string;
  start(): Promise<testbed.Server>;
  /** It has no server, and so no distance. */
  readonly isFile?: boolean;
}

export interface Backend extends Startable {
  readonly peer: ContenderName;
  /** On `many`, ours is set against the fastest of these and `peer`. */
  readonly rivalsOnMany?: readonly ContenderName[];
  /** Measured for the record, and part of no ratio. */
  readonly alsoShown?: readonly ContenderName[];
  /** Sizes of the scale runs. */
  readonly held: number;
  readonly names: number;
}

const usual = { held: 10_000, names: 50_000 };

export const BACKENDS: Record<string, Backend> = {
  redis: {
    title: 'Redis',
    start: () => testbed.startRedis(),
    peer: 'redis-semaphore',
    rivalsOnMany: ['verrou on Redis', '@sesamecare-oss/redlock'],
    alsoShown: ['bare SET NX'],
    held: 100_000,
    names: 1_000_000,
  },
  redlock: {
    title: 'Redlock, 5 nodes',
    async start() {
      const { url, stop } = await testbed.startRedlock();
      // New nodes would otherwise grant nothing for their first ttl.
      return { url: `${url}?lock.strict=false`, stop };
    },
    peer: '@sesamecare-oss/redlock',
    ...usual,
  },
  zookeeper: {
    title: 'ZooKeeper',
    start: () => testbed.startZooKeeper(),
    peer: 'plain recipe',
    ...usual,
  },
  etcd: {
    title: 'etcd',
    start: () => testbed.startEtcd(),
    peer: 'etcd3 lock()',
    ...usual,
  },
  postgres: {
    title: 'PostgreSQL',
    start: () => testbed.startPostgres(),
    peer: 'verrou on knex',
    ...usual,
  },
  mariadb: {
    title: 'MariaDB',
    start: () => testbed.startMariaDb(),
    peer: 'verrou on knex',
    ...usual,
  },
};

/** It has no peer, so it is only measured under load. */
export const SQLITE: Startable = {
  title: 'SQLite',
  start: async () => ({
    url: `sqlite:${join(testbed.scratchFolder('sqlite'), 'locks.db')}`,
    stop: async () => {},
  }),
  isFile: true,
};

export const STARTABLE: Record<string, Startable> = { ...BACKENDS, sqlite: SQLITE };

export async function onServer<T>(backend: Startable, task: (url: string) => Promise<T>): Promise<T> {
  const server = await backend.start();
  return task(server.url).finally(() => server.stop());
}
