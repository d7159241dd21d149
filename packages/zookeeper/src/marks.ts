import type { Connection } from './connection.js';
import { type Acl, type Stat, toNumber } from './driver.js';
import { NODE_EXISTS } from './errors.js';
import type { Layout } from './layout.js';
import { create, set, statOf, succeeded } from './operations.js';

/** The leader's clock, which also stamps each node's mtime. Reads sent after this are up to date. */
export async function serverTime(connection: Connection, layout: Layout): Promise<number> {
  return toNumber(statOf(await connection.write([set(layout.clock)])).mtime);
}

export function hasExpired(mark: { data: string; stat: Stat }, now: number): boolean {
  return now > toNumber(mark.stat.mtime) + Number(mark.data);
}

/** If a sweep takes the old mark between the two writes, this fails and core retries. */
export async function writeMark(
  connection: Connection,
  path: string,
  acl: readonly Acl[],
  ms: number,
): Promise<void> {
  if (!succeeded(await connection.write([create(path, acl, String(ms))]), NODE_EXISTS))
    succeeded(await connection.write([set(path, String(ms))]));
}

export async function isMarked(connection: Connection, layout: Layout, name: string): Promise<boolean> {
  const [now, mark] = await Promise.all([serverTime(connection, layout), connection.get(layout.mark(name))]);
  return mark !== undefined && !hasExpired(mark, now);
}
