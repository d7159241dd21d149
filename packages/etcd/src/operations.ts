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

export function wasRemoved(result: IResponseOp | undefined): boolean {
  const removal = result?.response_txn?.responses[0] ?? result;
  return Number(removal?.response_delete_range?.deleted) > 0;
}

/** One atomic step, with a result for each operation. */
export async function transact(connection: Connection, operations: IRequestOp[]): Promise<IResponseOp[]> {
  if (operations.length <= GROUP) return (await connection.call('txn', { success: operations })).responses;
  const success = [...chunks(operations, GROUP)].map((group) => ({ request_txn: { success: group } }));
  const { responses } = await connection.call('txn', { success });
  return responses.flatMap((group) => group.response_txn.responses);
}

/** Plain reads and removals, each by itself: an etcd that is over its quota refuses every transaction. */
export function runSingly(connection: Connection, operations: IRequestOp[]): Promise<IResponseOp[]> {
  const run = async ({
    request_range,
    request_delete_range = {},
  }: IRequestOp): Promise<Partial<IResponseOp>> =>
    request_range
      ? { response_range: await connection.call('range', request_range) }
      : { response_delete_range: await connection.call('deleteRange', request_delete_range) };
  return Promise.all(operations.map(run)) as Promise<IResponseOp[]>;
}

function createdAt({ key, range_end }: KeyRange, revision: number): ICompare {
  return { key, range_end, target: 'Create', create_revision: revision };
}
