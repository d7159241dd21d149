import { chunks } from '@anylock/core/adapter';
import type { ICompare, IPutRequest, IRangeRequest, IRequestOp } from 'etcd3';
import type { Cluster } from './cluster.js';
import { type Entry, type KeyRange, revisionOf } from './layout.js';
import type { RangeReply, Result } from './messages.js';

/** etcd allows 128 operations, but of nested transactions it adds up only the lengths along one path. */
const GROUP = 64;

export function get(range: IRangeRequest): IRequestOp {
  return { request_range: range };
}

export function remove(range: KeyRange): IRequestOp {
  return { request_delete_range: range };
}

/** Conditions see the keys as they were before the whole transaction. Reads see its earlier writes. */
export function putIfEmpty(range: KeyRange, put: IPutRequest): IRequestOp {
  return { request_txn: { compare: [createdAt(range, 0)], success: [{ request_put: put }] } };
}

/** Nested, so that etcd does not check its quota: see `transact`. */
export function putEvenIfFull(put: IPutRequest): IRequestOp {
  return { request_txn: { success: [{ request_put: put }] } };
}

/** Leaves alone a key that has been deleted and made again. */
export function removeIfCreatedAt(key: Buffer, revision: number): IRequestOp {
  return { request_txn: { compare: [createdAt({ key }, revision)], success: [remove({ key })] } };
}

/** Also leaves alone a claim that has been detached or adopted since. */
export function removeIfUnchanged(key: Buffer, token: number, value: Buffer): IRequestOp {
  return { request_txn: { compare: isUnchanged(key, token, value), success: [remove({ key })] } };
}

export function removeEntry({ key, token, value }: Entry): IRequestOp {
  return removeIfUnchanged(Buffer.from(key), token, value);
}

export function isStored({ key, token }: Entry): ICompare {
  return createdAt({ key: Buffer.from(key) }, revisionOf(token));
}

export function isUnchanged(key: Buffer, token: number, value: Buffer): ICompare[] {
  return [createdAt({ key }, revisionOf(token)), { key, target: 'Value', value }];
}

/** Keeps the key's value and its place in the queue. Landing late, after a further move, it does nothing. */
export function moveLease(entry: Entry, to: string): IRequestOp {
  const key = Buffer.from(entry.key);
  const sameLease: ICompare = { key, target: 'Lease', lease: entry.leaseId };
  const compare = [createdAt({ key }, revisionOf(entry.token)), sameLease];
  return { request_txn: { compare, success: [{ request_put: { key, lease: to, ignore_value: true } }] } };
}

/** The result of a `get`. */
export function rangeOf(result: Result | undefined): RangeReply {
  if (result?.response_range === undefined) throw new Error('etcd gave no result for a read');
  return result.response_range;
}

export function wasRemoved(result: Result | undefined): boolean {
  const removal = result?.response_txn?.responses[0] ?? result;
  return Number(removal?.response_delete_range?.deleted) > 0;
}

/**
 * One atomic step, with a result for each operation. etcd checks its quota only for a transaction that has a
 * put at the top level, and ours are nested, so they would fill the disk. `decoy` asks for that check: it is
 * the key of a put in the branch that never runs.
 */
export async function transact(
  cluster: Cluster,
  operations: IRequestOp[],
  decoy?: Buffer,
): Promise<Result[]> {
  const nested = operations.length > GROUP;
  const { responses } = await cluster.call('txn', {
    success: nested
      ? Array.from(chunks(operations, GROUP), (group) => ({ request_txn: { success: group } }))
      : operations,
    failure: decoy && [{ request_put: { key: decoy } }],
  });
  return nested ? responses.flatMap((group) => group.response_txn?.responses ?? []) : responses;
}

function createdAt({ key, range_end }: KeyRange, revision: number): ICompare {
  return { key, range_end, target: 'Create', create_revision: revision };
}
