import { GUARANTEES } from '@anylock/conformance';
import type { Guarantees } from '@anylock/core';

type Backend = keyof typeof GUARANTEES;

/** What a `Guarantees` object has no field for. */
const PROFILES: Record<Backend, { title: string; tokens: string; operate: string }> = {
  redis: {
    title: 'Redis',
    tokens: 'counter, floored by the clock',
    operate: 'a server with no allkeys-* policy',
  },
  redlock: { title: 'Redlock', tokens: 'counter on a majority', operate: '3 or 5 separate Redis servers' },
  zookeeper: { title: 'ZooKeeper', tokens: 'transaction id', operate: '3 or 5 Java servers' },
  etcd: { title: 'etcd', tokens: 'revision', operate: '3 or 5 members, with compaction' },
  postgres: { title: 'PostgreSQL', tokens: 'counter, floored by the clock', operate: 'your database' },
  mysql: { title: 'MySQL, MariaDB', tokens: 'counter, floored by the clock', operate: 'your database' },
  sqlite: { title: 'SQLite', tokens: 'counter, floored by the clock', operate: 'nothing; one host only' },
  memory: { title: 'memory', tokens: 'counter', operate: 'nothing; unit tests only' },
};

const FAILOVER: Record<Guarantees['failover'], string> = {
  consensus: 'kept by consensus',
  majority: 'kept by a majority',
  'hold-off': 'kept by pausing grants',
  none: 'not kept',
};

export const MATRIX_HEAD = [
  'Backend',
  'Exclusion in a failover',
  'Order',
  'Wake-up',
  'Permits',
  'Transfer',
  'Rising tokens',
  'After a crash',
  'You operate',
];

export const BACKENDS = (Object.keys(GUARANTEES) as Backend[]).map((name) => ({
  ...GUARANTEES[name],
  ...PROFILES[name],
  recovery: name === 'memory' ? 'all is gone' : 'free in one ttl',
}));

export const MATRIX_ROWS = BACKENDS.map((backend) => [
  backend.title,
  FAILOVER[backend.failover],
  backend.fifo ? 'FIFO' : 'none',
  backend.wake,
  backend.permits ? 'yes' : 'no',
  backend.transfer ? 'yes' : 'no',
  backend.tokens,
  backend.recovery,
  backend.operate,
]);

export const GUIDE = [
  'If the locks guard rows in PostgreSQL or MySQL, keep them there too: it is nothing new to run.',
  'If a failover must neither pause locking for a ttl nor put it at risk, use etcd or ZooKeeper.',
  'For the most locks a second, use Redis. Use Redlock only where a pause is worse than unfair order.',
  'For processes on one host, use SQLite.',
  'On any backend a paused holder can write late. Where that costs money, check the token at the resource.',
];
