import { join } from 'node:path';
import { GUARANTEES, until } from '@anylock/conformance';
import * as testbed from '@anylock/testbed';
import { Redis } from 'ioredis';
import { emptyDatabase } from '../../packages/sql/test/support.js';

/** A Redis that has just started holds off, so each is left to grow a little older first. */
async function settled(starting) {
  const servers = await starting;
  for (const { url } of servers.nodes ?? [servers]) {
    const client = new Redis(url);
    const uptime = async () => Number(/uptime_in_seconds:(\d+)/.exec(await client.info('server'))?.[1]);
    await until('the server is not new', async () => (await uptime()) >= 3).finally(() =>
      client.disconnect(),
    );
  }
  return servers;
}

const startSqlite = () => ({ url: `sqlite:${join(testbed.scratchFolder('sqlite'), 'locks.db')}`, stop() {} });

/** `fresh` gives a store that no version has set up. Without it, a new namespace is one. */
export const BACKENDS = [
  { name: 'ZooKeeper', guarantees: GUARANTEES.zookeeper, start: testbed.startZooKeeper },
  { name: 'etcd', guarantees: GUARANTEES.etcd, start: testbed.startEtcd },
  { name: 'Redis', guarantees: GUARANTEES.redis, start: () => settled(testbed.startRedis()) },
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
