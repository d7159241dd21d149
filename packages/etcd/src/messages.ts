import type * as rpc from 'etcd3';
import { Reader, Writer } from './protobuf.js';

// The messages that every lock needs: a transaction, a watch, and their replies. The driver's codec copies
// each into a second tree of objects, and is slow with 64-bit numbers. Field numbers are those of etcd's
// rpc.proto and kv.proto. A reply has only the fields that this package reads.

export type Header = Pick<rpc.IResponseHeader, 'revision' | 'raft_term'>;

export interface RangeReply extends Omit<rpc.IRangeResponse, 'header'> {
  header: Header;
}

/** A put's result is empty. */
export interface Result {
  response_range?: RangeReply;
  response_delete_range?: Pick<rpc.IDeleteRangeResponse, 'deleted'>;
  response_txn?: TxnReply;
}

export interface TxnReply {
  header: Header;
  succeeded: boolean;
  responses: Result[];
}

export type WatchEvent = Pick<rpc.IEvent, 'kv' | 'prev_kv'>;

export interface WatchReply extends Pick<rpc.IWatchResponse, 'watch_id' | 'created' | 'canceled'> {
  header: Header;
  events: WatchEvent[];
}

const SORT_ORDERS = ['None', 'Ascend', 'Descend'];
const SORT_TARGETS = ['Key', 'Version', 'Create', 'Mod', 'Value'];
const COMPARE_RESULTS = ['Equal', 'Greater', 'Less', 'NotEqual'];
const COMPARE_TARGETS = ['Version', 'Create', 'Mod', 'Value', 'Lease'];
const WATCH_FILTERS = ['Noput', 'Nodelete'];

const NO_BYTES = Buffer.alloc(0);
const NO_HEADER: Header = { revision: '0', raft_term: '0' };
const NO_KEY = readKeyValue(new Reader(NO_BYTES));

export function encodeTxn(request: rpc.ITxnRequest): Buffer {
  const writer = new Writer();
  writeTxn(writer, request);
  return writer.written;
}

export function encodeWatchRequest(request: rpc.IWatchRequest): Buffer {
  const writer = new Writer();
  writer.message(2, request.cancel_request, (to, { watch_id }) => to.integer(1, watch_id));
  writer.message(1, request.create_request, writeWatch);
  return writer.written;
}

export function decodeTxnReply(bytes: Buffer): TxnReply {
  return readTxn(new Reader(bytes));
}

export function decodeWatchReply(bytes: Buffer): WatchReply {
  const from = new Reader(bytes);
  const reply: WatchReply = { header: NO_HEADER, watch_id: '0', created: false, canceled: false, events: [] };
  while (from.next()) {
    if (from.field === 1) reply.header = from.message(readHeader);
    else if (from.field === 2) reply.watch_id = from.int64();
    else if (from.field === 3) reply.created = from.bool();
    else if (from.field === 4) reply.canceled = from.bool();
    else if (from.field === 11) reply.events.push(from.message(readEvent));
    else from.skip();
  }
  return reply;
}

function writeTxn(to: Writer, txn: rpc.ITxnRequest): void {
  to.messages(3, txn.failure, writeOperation);
  to.messages(2, txn.success, writeOperation);
  to.messages(1, txn.compare, writeCompare);
}

function writeOperation(to: Writer, operation: rpc.IRequestOp): void {
  to.message(4, operation.request_txn, writeTxn);
  to.message(3, operation.request_delete_range, writeDelete);
  to.message(2, operation.request_put, writePut);
  to.message(1, operation.request_range, writeRange);
}

function writeCompare(to: Writer, compare: rpc.ICompare): void {
  to.bytes(64, compare.range_end);
  to.integer(8, compare.lease);
  to.bytes(7, compare.value);
  to.integer(6, compare.mod_revision);
  to.integer(5, compare.create_revision);
  to.integer(4, compare.version);
  to.bytes(3, compare.key);
  to.integer(2, numberOf(compare.target, COMPARE_TARGETS));
  to.integer(1, numberOf(compare.result, COMPARE_RESULTS));
}

function writeRange(to: Writer, range: rpc.IRangeRequest): void {
  to.integer(13, range.max_create_revision);
  to.integer(12, range.min_create_revision);
  to.integer(11, range.max_mod_revision);
  to.integer(10, range.min_mod_revision);
  to.integer(9, range.count_only);
  to.integer(8, range.keys_only);
  to.integer(7, range.serializable);
  to.integer(6, numberOf(range.sort_target, SORT_TARGETS));
  to.integer(5, numberOf(range.sort_order, SORT_ORDERS));
  to.integer(4, range.revision);
  to.integer(3, range.limit);
  to.bytes(2, range.range_end);
  to.bytes(1, range.key);
}

function writePut(to: Writer, put: rpc.IPutRequest): void {
  to.integer(6, put.ignore_lease);
  to.integer(5, put.ignore_value);
  to.integer(4, put.prev_kv);
  to.integer(3, put.lease);
  to.bytes(2, put.value);
  to.bytes(1, put.key);
}

function writeDelete(to: Writer, removal: rpc.IDeleteRangeRequest): void {
  to.integer(3, removal.prev_kv);
  to.bytes(2, removal.range_end);
  to.bytes(1, removal.key);
}

function writeWatch(to: Writer, watch: rpc.IWatchCreateRequest): void {
  to.integer(7, watch.watch_id);
  to.integer(6, watch.prev_kv);
  for (const filter of watch.filters ?? []) to.integer(5, numberOf(filter, WATCH_FILTERS));
  to.integer(3, watch.start_revision);
  to.bytes(2, watch.range_end);
  to.bytes(1, watch.key);
}

function numberOf(member: string | number | undefined, names: readonly string[]): number | undefined {
  return typeof member === 'string' ? names.indexOf(member) : member;
}

function readTxn(from: Reader): TxnReply {
  const reply: TxnReply = { header: NO_HEADER, succeeded: false, responses: [] };
  while (from.next()) {
    if (from.field === 1) reply.header = from.message(readHeader);
    else if (from.field === 2) reply.succeeded = from.bool();
    else if (from.field === 3) reply.responses.push(from.message(readResult));
    else from.skip();
  }
  return reply;
}

function readResult(from: Reader): Result {
  const result: Result = {};
  while (from.next()) {
    if (from.field === 1) result.response_range = from.message(readRange);
    else if (from.field === 3) result.response_delete_range = from.message(readDelete);
    else if (from.field === 4) result.response_txn = from.message(readTxn);
    else from.skip();
  }
  return result;
}

function readRange(from: Reader): RangeReply {
  const reply: RangeReply = { header: NO_HEADER, kvs: [], more: false, count: '0' };
  while (from.next()) {
    if (from.field === 1) reply.header = from.message(readHeader);
    else if (from.field === 2) reply.kvs.push(from.message(readKeyValue));
    else if (from.field === 3) reply.more = from.bool();
    else if (from.field === 4) reply.count = from.int64();
    else from.skip();
  }
  return reply;
}

function readDelete(from: Reader): { deleted: string } {
  const reply = { deleted: '0' };
  while (from.next()) {
    if (from.field === 2) reply.deleted = from.int64();
    else from.skip();
  }
  return reply;
}

function readEvent(from: Reader): WatchEvent {
  const event = { kv: NO_KEY, prev_kv: NO_KEY };
  while (from.next()) {
    if (from.field === 2) event.kv = from.message(readKeyValue);
    else if (from.field === 3) event.prev_kv = from.message(readKeyValue);
    else from.skip();
  }
  return event;
}

function readHeader(from: Reader): Header {
  const header = { revision: '0', raft_term: '0' };
  while (from.next()) {
    if (from.field === 3) header.revision = from.int64();
    else if (from.field === 4) header.raft_term = from.int64();
    else from.skip();
  }
  return header;
}

function readKeyValue(from: Reader): rpc.IKeyValue {
  const stored: rpc.IKeyValue = {
    key: NO_BYTES,
    create_revision: '0',
    mod_revision: '0',
    version: '0',
    value: NO_BYTES,
    lease: '0',
  };
  while (from.next()) {
    if (from.field === 1) stored.key = from.bytes();
    else if (from.field === 2) stored.create_revision = from.int64();
    else if (from.field === 3) stored.mod_revision = from.int64();
    else if (from.field === 4) stored.version = from.int64();
    else if (from.field === 5) stored.value = from.bytes();
    else if (from.field === 6) stored.lease = from.int64();
    else from.skip();
  }
  return stored;
}
