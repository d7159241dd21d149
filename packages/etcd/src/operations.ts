import { chunks } from '@anylock/core/adapter';
import type { ICompare, IPutRequest, IRequestOp, IResponseOp } from 'etcd3';
import type { Connection } from './connection.js';
import type { KeyRange } from './layout.js';

/** etcd allows 128 operations, but of nested transactions it adds up only the lengths along one path. */
const GROUP = 64;

export function get(range: KeyRange): IRequestOp {
  return { request_range: range };
}

export function remove(range: KeyRange): IRequestOp {
  return { request_delete_range: range };
}

/** Conditions see the keys as they were before the whole transaction. Reads see its earlier writes. */
export function putIfEmpty(range: KeyRange, put: IPutRequest): IRequestOp {
  return { request_txn: { compare: [createdAt(range, 0)], success: [{ request_put: put }] } };
}

/** Leaves alone a key that has been deleted and made again. */
export function removeIfCreatedAt(key: Buffer, revision: number): IRequestOp {
  return { request_txn: { compare: [createdAt({ key }, revision)], success: [remove({ key })] } };
}

/** Keeps the key's value and its place in the queue. Landing late, after a further move, it does nothing. */
export function moveLease(key: Buffer, revision: number, from: string, to: string): IRequestOp {
  const compare: ICompare[] = [createdAt({ key }, revision), { key, target: 'Lease', lease: from }];
  return { request_txn: { compare, success: [{ request_put: { key, lease: to, ignore_value: true } }] } };
}

export function wasRemoved(result: IResponseOp | undefined): boolean {
  const removal = result?.response_txn?.responses[0] ?? result;
  return Number(removal?.response_delete_range?.deleted) > 0;
}

/**
 * One atomic step, with a result for each operation. etcd holds a transaction to its quota only if it has a
 * put at the top level, so `decoy` is one, in the branch that never runs. Without it the disk would fill.
 */
export async function transact(
  connection: Connection,
  operations: IRequestOp[],
  decoy?: Buffer,
): Promise<IResponseOp[]> {
  const nested = operations.length > GROUP;
  const { responses } = await connection.call('txn', {
    success: nested
      ? Array.from(chunks(operations, GROUP), (group) => ({ request_txn: { success: group } }))
      : operations,
    failure: decoy && [{ request_put: { key: decoy } }],
  });
  return nested ? responses.flatMap((group) => group.response_txn.responses) : responses;
}

function createdAt({ key, range_end }: KeyRange, revision: number): ICompare {
  return { key, range_end, target: 'Create', create_revision: revision };
}
