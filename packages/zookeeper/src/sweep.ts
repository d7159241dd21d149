import { randomInt } from 'node:crypto';
import { chunks } from '@anylock/core/adapter';
import type { Connection } from './connection.js';
import { toNumber } from './driver.js';
import type { Layout } from './layout.js';
import { hasExpired, serverTime } from './marks.js';
import { PIPELINE } from './namespace.js';
import { check, OK, type Operation, remove, set, statOf } from './operations.js';

/** A sweep starts no further bucket once it has read this many nodes in vain. */
const BUDGET = 2000;
/** Each removal pays for this many reads, so a sweep goes on while over a fifth of what it reads is garbage. */
const REFUND = 5;

/** The way to remove a node, if it is garbage. */
type Judge = (path: string) => Promise<Operation[] | undefined>;

/**
 * Removes expired done-marks, and the empty queues that dead processes leave. However many providers call it,
 * one sweeps in each `period`. Nothing depends on it but space.
 */
export async function sweep(connection: Connection, layout: Layout, period: number): Promise<void> {
  const [now, last] = await Promise.all([serverTime(connection, layout), connection.stat(layout.swept)]);
  if (last === undefined || Math.abs(now - toNumber(last.mtime)) < period) return;
  const turn = await connection.write([set(layout.swept, '', last.version)]);
  if (turn.code !== OK) return;
  // Versions start again with a node. Without this, a slow sweeper could remove a mark made after a later sweep.
  const stillOurTurn = check(layout.swept, statOf(turn).version);

  await Promise.all([
    sweepBuckets(connection, layout.markBuckets, async (path) => {
      const mark = await connection.get(path);
      return mark && hasExpired(mark, now) ? [stillOurTurn, remove(path, mark.stat.version)] : undefined;
    }),
    // The server refuses to remove a queue that someone has joined since.
    sweepBuckets(connection, layout.queueBuckets, async (path) =>
      (await connection.stat(path))?.numChildren === 0 ? [remove(path)] : undefined,
    ),
  ]);
}

async function sweepBuckets(connection: Connection, buckets: readonly string[], judge: Judge): Promise<void> {
  const stats = await Promise.all(buckets.map((bucket) => connection.stat(bucket)));
  const used = buckets.filter((_, index) => stats[index]?.numChildren);
  let budget = BUDGET;
  const visit = async (path: string): Promise<void> => {
    const removal = await judge(path);
    if (removal && (await connection.write(removal)).code === OK) budget += REFUND;
    budget--;
  };
  while (used.length > 0 && budget > 0) {
    const [bucket = ''] = used.splice(randomInt(used.length), 1);
    for (const nodes of chunks(await connection.children(bucket), PIPELINE))
      await Promise.all(nodes.map((node) => visit(`${bucket}/${node}`)));
  }
}
