import * as testbed from '@anylock/testbed';
import type { ContenderName } from './contenders/index.js';

export interface Backend {
  readonly title: string;
  start(): Promise<testbed.Server>;
  readonly peer: ContenderName;
  /** On `many`, ours is set against the fastest of these and `peer`. */
  readonly rivalsOnMany?: readonly ContenderName[];
  /** Measured for the record, and part of no ratio. */
  readonly alsoShown?: readonly ContenderName[];
  /** The least ratios that we aim for. `p99` is how many times shorter the wait on `hot` should be. */
  readonly floors: { serial?: number; many?: number; hot?: number; p99?: number };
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
    alsoShown: ['anylock withLock', 'bare SET NX'],
    floors: { serial: 0.8, many: 2, hot: 0.9, p99: 10 },
    held: 100_000,
    names: 1_000_000,
  },
  redlock: {
    title: 'Redlock, 5 nodes',
    start: () => testbed.startRedlock(),
    peer: '@sesamecare-oss/redlock',
    floors: { many: 3 },
    ...usual,
  },
  zookeeper: {
    title: 'ZooKeeper',
    start: () => testbed.startZooKeeper(),
    peer: 'plain recipe',
    floors: { serial: 0.85, many: 1.2, hot: 1 },
    ...usual,
  },
  etcd: {
    title: 'etcd',
    start: () => testbed.startEtcd(),
    peer: 'etcd3 lock()',
    floors: { serial: 1.5, many: 6, hot: 4, p99: 10 },
    ...usual,
  },
  postgres: {
    title: 'PostgreSQL',
    start: () => testbed.startPostgres(),
    peer: 'verrou on knex',
    floors: { serial: 1, many: 5, hot: 2, p99: 5 },
    ...usual,
  },
  mariadb: {
    title: 'MariaDB',
    start: () => testbed.startMariaDb(),
    peer: 'verrou on knex',
    floors: { serial: 0.7, many: 2, hot: 1, p99: 3 },
    ...usual,
  },
};
