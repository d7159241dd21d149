import type { Reader, Writer } from './bytes.js';
import { OK } from './errors.js';

// The requests and replies that locks need. The driver's records cost several times as much, turn version 0 into
// "any", and throw from the socket's handler on an error code that is newer than the driver.

export const OP = {
  ERROR: -1,
  CREATE: 1,
  DELETE: 2,
  EXISTS: 3,
  GET_DATA: 4,
  SET_DATA: 5,
  GET_ACL: 6,
  GET_CHILDREN2: 12,
  CHECK: 13,
  MULTI: 14,
  REMOVE_WATCHES: 18,
  CLOSE_SESSION: -11,
} as const;

export interface Stat {
  readonly czxid: number;
  readonly mzxid: number;
  readonly mtime: number;
  readonly version: number;
  /** How many children have been made, plus how many removed. */
  readonly cversion: number;
  readonly ephemeralOwner: bigint;
  readonly numChildren: number;
}

export interface Acl {
  readonly perms: number;
  readonly scheme: string;
  readonly id: string;
}

/** One step of an atomic write. */
export interface Operation {
  readonly type: number;
  readonly path: string;
  readonly data: string;
  readonly acl: readonly Acl[];
  /** For a create, its mode. Otherwise the version that the node must have. */
  readonly argument: number;
}

export interface Outcome {
  /** `OK`, or why nothing was written. */
  readonly code: number;
  /** The path of the step that failed. */
  readonly path: string;
  /** For each step that made a node, its path. */
  readonly created: readonly (string | undefined)[];
  /** Of the last node that was set. */
  readonly stat: Stat | undefined;
}

export function writeOperations(out: Writer, operations: readonly Operation[]): void {
  for (const { type, path, data, acl, argument } of operations) {
    out.int(type).flag(false).int(-1).text(path);
    if (type === OP.CREATE || type === OP.SET_DATA) out.text(data);
    if (type === OP.CREATE) {
      out.int(acl.length);
      for (const { perms, scheme, id } of acl) out.int(perms).text(scheme).text(id);
    }
    out.int(argument);
  }
  out.int(-1).flag(true).int(-1);
}

export function readOutcome(reply: Reader, operations: readonly Operation[]): Outcome {
  const created: (string | undefined)[] = [];
  let stat: Stat | undefined;
  for (const { path, type: asked } of operations) {
    const type = reply.int();
    reply.skip(5);
    if (type === OP.ERROR) {
      // Steps before the one that failed say OK.
      const code = reply.int();
      if (code !== OK) return { code, path, created: [], stat: undefined };
    } else if (type !== asked) throw new Error('it answers another request');
    else if (type === OP.SET_DATA) stat = readStat(reply);
    if (type !== OP.ERROR) created.push(type === OP.CREATE ? reply.text() : undefined);
  }
  if (created.length < operations.length) throw new Error('it reports a failure with no cause');
  return { code: OK, path: '', created, stat };
}

export function readStat(reply: Reader): Stat {
  const czxid = reply.long();
  const mzxid = reply.long();
  reply.skip(8);
  const mtime = reply.long();
  const version = reply.int();
  const cversion = reply.int();
  reply.skip(4);
  const ephemeralOwner = reply.bigint();
  reply.skip(4);
  const numChildren = reply.int();
  reply.skip(8);
  return { czxid, mzxid, mtime, version, cversion, ephemeralOwner, numChildren };
}

export interface NodeData {
  readonly data: string;
  readonly stat: Stat;
}

export function readData(reply: Reader): NodeData {
  return { data: reply.text(), stat: readStat(reply) };
}

export interface Listing {
  /** In no order. */
  readonly nodes: string[];
  readonly stat: Stat | undefined;
}

export function readListing(reply: Reader): Listing {
  return { nodes: reply.list(() => reply.text()), stat: readStat(reply) };
}

const NODE_DELETED = 2;

/** What a watch on a node's data reports: that the node was deleted, or else that it was set. */
export function readEvent(frame: Reader): { readonly path: string; readonly deleted: boolean } {
  frame.skip(16);
  const deleted = frame.int() === NODE_DELETED;
  frame.skip(4);
  return { path: frame.text(), deleted };
}

export function readAcl(reply: Reader): Acl[] {
  return reply.list(() => ({ perms: reply.int(), scheme: reply.text(), id: reply.text() }));
}
