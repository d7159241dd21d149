import { join } from 'node:path';
import { GUARANTEES } from '@anylock/conformance';
import * as testbed from '@anylock/testbed';
import { untilSettled } from '../../packages/redis/test/support.js';
import { emptyDatabase } from '../../packages/sql/test/support.js';

async function settled(starting) {
  const servers = await starting;
  await untilSettled(...(servers.nodes ?? []));
  return servers;
}

const startSqlite = () => ({ url: `sqlite:${join(testbed.scratchFolder('sqlite'), 'locks.db')}`, stop() {} });

/** `fresh` gives a store that no version has set up. Without it, a new namespace is one. */
export const BACKENDS = [
  { name: 'ZooKeeper', guarantees: GUARANTEES.zookeeper, start: testbed.startZooKeeper },
  { name: 'etcd', guarantees: GUARANTEES.etcd, start: testbed.startEtcd },
  { name: 'Redis', guarantees: GUARANTEES.redis, start: testbed.startRedis },
  {
    name: 'Redis Cluster',
    guarantees: GUARANTEES.redis,
    // Slow to fail over, so that a busy machine is not taken for a dead master.
    start: () => settled(testbed.ClusterTopology.start(30_000)),
  },
  { name: 'Redlock', guarantees: GUARANTEES.redlock, start: () => settled(testbed.startRedlock()) },
  { name: 'PostgreSQL', guarantees: GUARANTEES.postgres, start: testbed.startPostgres, fresh: emptyDatabase },
  { name: 'MariaDB', guarantees: GUARANTEES.mysql, start: testbed.startMariaDb, fresh: emptyDatabase },
  { name: 'SQLite', guarantees: GUARANTEES.sqlite, start: startSqlite, fresh: emptyDatabase },
];

export const TODAY = join(import.meta.dirname, '../../packages/connect');
