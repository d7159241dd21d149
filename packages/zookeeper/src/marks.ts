import type { StoredMark } from '@anylock/core/adapter';
import type { Connection } from './connection.js';
import { NO_NODE, NODE_EXISTS } from './errors.js';
import { type Layout, valuePath } from './layout.js';
import { check, create, remove, set, statOf, succeeded } from './operations.js';
import type { Acl, NodeData as Mark, Operation, Stat } from './records.js';

/** The leader's clock, which also stamps each node's mtime. Reads sent after this are up to date. */
export async function serverTime(connection: Connection, layout: Layout): Promise<number> {
  return statOf(await connection.write([set(layout.clock)])).mtime;
}

export function hasExpired(mark: Mark, now: number): boolean {
  return now > endOf(mark);
}

function endOf({ data, stat }: Mark): number {
  return stat.mtime + Number(data);
}

export function removeValue(path: string, stat: Stat | undefined): Operation[] {
  return stat?.numChildren ? [remove(valuePath(path))] : [];
}

/** If a sweep takes the old mark between the two writes, this fails and core retries. */
export async function writeMark(
  connection: Connection,
  path: string,
  acl: readonly Acl[],
  ms: number,
  value: string | undefined,
): Promise<void> {
  const keep = value === undefined ? [] : [create(valuePath(path), acl, value)];
  if (succeeded(await connection.write([create(path, acl, String(ms)), ...keep]), NODE_EXISTS)) return;
  const old = await connection.stat(path);
  succeeded(await connection.write([set(path, String(ms)), ...removeValue(path, old), ...keep]));
}

/**
 * Makes the mark expire, and leaves its removal to a sweep. A sweep removes by version, and versions start again
 * with a node: if this removed one, a sweep that is under way could take the next mark for it.
 */
export async function endMark(connection: Connection, path: string): Promise<void> {
  if (!succeeded(await connection.write([set(path, String(-Infinity))]), NO_NODE)) return;
  const [mark, value] = await Promise.all([connection.get(path), connection.stat(valuePath(path))]);
  if (mark === undefined || value === undefined || endOf(mark) > -Infinity) return;
  // A result may be private, so it goes at once, unless a new mark has come meanwhile.
  await connection.write([check(path, mark.stat.version), remove(valuePath(path))]);
}

export async function liveMark(
  connection: Connection,
  layout: Layout,
  name: string,
): Promise<Mark | undefined> {
  const [now, mark] = await Promise.all([serverTime(connection, layout), connection.get(layout.mark(name))]);
  return mark && !hasExpired(mark, now) ? mark : undefined;
}

/** A value counts only if one write made it and its mark. Version 0.1.0 replaces a mark and leaves the value. */
export async function readMark(
  connection: Connection,
  layout: Layout,
  name: string,
): Promise<{ value?: string } | undefined> {
  for (;;) {
    const mark = await liveMark(connection, layout, name);
    if (!mark?.stat.numChildren) return mark && {};
    const value = await connection.get(valuePath(layout.mark(name)));
    if (value?.stat.mzxid === mark.stat.mzxid) return { value: value.data };
    // Unless the mark has changed between the two reads, that value is not its own.
    if ((await connection.stat(layout.mark(name)))?.mzxid === mark.stat.mzxid) return {};
  }
}

export async function liveMarks(
  connection: Connection,
  layout: Layout,
  names: readonly string[],
): Promise<StoredMark[]> {
  const [now, marks] = await Promise.all([
    serverTime(connection, layout),
    Promise.all(names.map((name) => connection.get(layout.mark(name)))),
  ]);
  return names.flatMap((name, index) => {
    const mark = marks[index];
    return mark && !hasExpired(mark, now) ? { name, remaining: endOf(mark) - now } : [];
  });
}
