import { randomInt } from 'node:crypto';
import { type Connection, PIPELINE, pipelined } from './connection.js';
import { NO_NODE, NOT_EMPTY, OK } from './errors.js';
import { ALIAS_PREFIX, aliasOf, type Layout, parseQueue } from './layout.js';
import { hasExpired, removeValue, serverTime } from './marks.js';
import { check, remove, set, statOf, succeeded } from './operations.js';
import type { Operation } from './records.js';
import type { Context } from './requests.js';

/** A sweep starts no further bucket once it has read this many nodes in vain. */
const BUDGET = 2000;
/** Each removal adds this many reads to the budget, so a sweep goes on while over a fifth of what it reads is garbage. */
const REFUND = 5;

/** The way to remove a node, if it is garbage. */
type Judge = (path: string) => Promise<Operation[] | undefined>;

/**
 * Removes expired done-marks, and the empty queues that dead processes leave. However many providers call it,
 * one sweeps in each `period`. Nothing depends on it but space.
 */
export async function sweep(connection: Connection, layout: Layout, period: number): Promise<void> {
  const [now, last] = await Promise.all([serverTime(connection, layout), connection.stat(layout.swept)]);
  if (last === undefined || Math.abs(now - last.mtime) < period) return;
  const turn = await connection.write([set(layout.swept, '', last.version)]);
  if (turn.code !== OK) return;
  // Versions start again with a node. Without this, a slow sweeper could remove a mark made after a later sweep.
  const stillOurTurn = check(layout.swept, statOf(turn).version);

  await Promise.all([
    sweepBuckets(connection, layout.markBuckets, async (path) => {
      const mark = await connection.get(path);
      if (mark === undefined || !hasExpired(mark, now)) return undefined;
      return [stillOurTurn, ...removeValue(path, mark.stat), remove(path, mark.stat.version)];
    }),
    // The server refuses to remove a queue that someone has joined since.
    sweepBuckets(connection, layout.queueBuckets, async (path) =>
      (await connection.stat(path))?.numChildren === 0 ? [remove(path)] : undefined,
    ),
  ]);
}

async function sweepBuckets(connection: Connection, buckets: readonly string[], judge: Judge): Promise<void> {
  const stats = await Promise.all(buckets.map((bucket) => connection.stat(bucket)));
  const used = buckets
    .map((path, index) => ({ path, size: stats[index]?.numChildren ?? 0 }))
    .filter(({ size }) => size > 0);
  let budget = BUDGET;
  const visit = async (path: string): Promise<void> => {
    const removal = await judge(path);
    if (removal && (await connection.write(removal)).code === OK) budget += REFUND;
    budget--;
  };
  while (used.length > 0 && budget > 0) {
    // Small buckets share their round trips.
    const listings: Promise<string[]>[] = [];
    for (let room = PIPELINE; room > 0 && used.length > 0; ) {
      for (const { path, size } of used.splice(randomInt(used.length), 1)) {
        room -= size;
        listings.push(connection.children(path).then((nodes) => nodes.map((node) => `${path}/${node}`)));
      }
    }
    await pipelined((await Promise.all(listings)).flat(), visit);
  }
}

/** Removes the nodes of claims that core has given up on, and of late writes. The session would keep them alive. */
export async function removeOrphans({ connection, claims, waiters, host }: Context): Promise<void> {
  for (const placement of claims.all()) {
    if (placement.busy || host.knows(placement.claim.id)) continue;
    waiters.forget(placement);
    claims.delete(placement);
    claims.doubt(placement.queue, host.now());
  }

  const tidy = async (queue: string): Promise<void> => {
    const startedAt = host.now();
    const nodes = await connection.children(queue);
    const entries = parseQueue(nodes);
    const orphans = entries.filter(({ id, key }) => {
      const placement = claims.get(id);
      if (placement) return placement.node !== undefined && placement.node !== key;
      return id.startsWith(host.clientId) && !host.knows(id);
    });
    const garbage = new Set(orphans.map(({ key }) => key));
    const inUse = new Set(entries.filter(({ key }) => !garbage.has(key)).map(({ key }) => aliasOf(key)));
    for (const node of nodes) if (node.startsWith(ALIAS_PREFIX) && !inUse.has(node)) garbage.add(node);
    const paths = [...garbage].map((node) => `${queue}/${node}`);
    if (garbage.size > 0 && garbage.size === nodes.length) paths.push(queue);
    for (const outcome of await pipelined(paths, (path) => connection.write([remove(path)])))
      succeeded(outcome, NO_NODE, NOT_EMPTY);
    if ((claims.doubtful.get(queue) ?? 0) < startedAt) claims.doubtful.delete(queue);
  };
  await pipelined([...claims.doubtful.keys()], tidy);
}
