import { join } from 'node:path';
import { checkHistory, GUARANTEES, Trial } from '@anylock/conformance';
import * as testbed from '@anylock/testbed';
import { expect } from 'vitest';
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

/** Gives `body` a trial of the release and one of today's code in one namespace, and checks their joint history. */
export async function sideBySide(release, { guarantees, fresh }, serverUrl, body) {
  const url = (await fresh?.(serverUrl)) ?? serverUrl;
  const target = { url, guarantees, ttl: 20_000 };
  await Trial.run({ ...target, module: await testbed.releasedModule(release) }, (old) =>
    Trial.run({ ...target, module: join(import.meta.dirname, '../../packages/connect') }, async (today) => {
      Object.assign(today, { namespace: old.namespace });
      await body(old, today);
      expect(checkHistory([...old.holds.values(), ...today.holds.values()])).toEqual([]);
    }),
  );
}
