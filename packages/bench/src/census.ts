import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { formatAddress, parseLockUrl } from '@anylock/core/adapter';
import { Redis } from 'ioredis';
import { openDatabase } from './database.js';

/** All the keys, nodes, rows and watches that a server has, by its own count. */
export async function census(url: string): Promise<number> {
  const { scheme, hosts } = parseLockUrl(url);
  if (!['redis', 'redlock', 'zookeeper', 'etcd'].includes(scheme)) return countRows(url);
  const counts = hosts.map(async ({ host, port = 0 }) => {
    if (scheme === 'zookeeper') {
      const socket = connect(port, host);
      socket.write('mntr');
      return sumOf(await text(socket), ['zk_znode_count', 'zk_watch_count']);
    }
    if (scheme === 'etcd') {
      const address = formatAddress({ host, port });
      const metrics = await (await fetch(`http://${address}/metrics`)).text();
      // The metric for keys includes deleted ones until a compaction, so ask for the live ones.
      const body = JSON.stringify({ key: 'AA==', range_end: 'AA==', count_only: true });
      const range = (await (
        await fetch(`http://${address}/v3/kv/range`, { method: 'POST', body })
      ).json()) as { count?: string };
      return Number(range.count ?? 0) + sumOf(metrics, ['etcd_debugging_mvcc_watcher_total']);
    }
    const redis = new Redis({ host, port });
    return redis.dbsize().finally(() => redis.disconnect());
  });
  return (await Promise.all(counts)).reduce((sum, count) => sum + count);
}

function sumOf(report: string, metrics: string[]): number {
  return metrics.reduce(
    (sum, metric) => sum + Number(new RegExp(`^${metric}\\s+(\\S+)`, 'm').exec(report)?.[1]),
    0,
  );
}

async function countRows(url: string): Promise<number> {
  const db = openDatabase(url);
  try {
    const tables = await db('information_schema.tables')
      .select({ schema: 'table_schema', name: 'table_name' })
      .where('table_name', 'like', 'anylock%');
    if (tables.length === 0) throw new Error('The database has no anylock tables to count');
    const counts = tables.map(({ schema, name }) => db(name).withSchema(schema).count({ rows: '*' }).first());
    return (await Promise.all(counts)).reduce((sum, count) => sum + Number(count?.rows), 0);
  } finally {
    await db.destroy();
  }
}
