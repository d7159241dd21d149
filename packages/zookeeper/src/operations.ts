import { explain, OK } from './errors.js';
import { type Acl, OP, type Operation, type Outcome, type Stat } from './records.js';

const ANY_VERSION = -1;
const PERSISTENT = 0;
const EPHEMERAL_SEQUENTIAL = 3;
const ALL_RIGHTS = 31;
const NONE: readonly Acl[] = [];

export const FOR_ANYONE: readonly Acl[] = [{ perms: ALL_RIGHTS, scheme: 'world', id: 'anyone' }];
export const FOR_CREATOR: readonly Acl[] = [{ perms: ALL_RIGHTS, scheme: 'auth', id: '' }];

export function create(path: string, acl: readonly Acl[], data = ''): Operation {
  return { type: OP.CREATE, path, data, acl, argument: PERSISTENT };
}

/** The server appends a sequence number to `prefix`, and removes the node when the session ends. */
export function enqueue(prefix: string, acl: readonly Acl[], data: string): Operation {
  return { type: OP.CREATE, path: prefix, data, acl, argument: EPHEMERAL_SEQUENTIAL };
}

export function set(path: string, data = '', version = ANY_VERSION): Operation {
  return { type: OP.SET_DATA, path, data, acl: NONE, argument: version };
}

export function remove(path: string, version = ANY_VERSION): Operation {
  return { type: OP.DELETE, path, data: '', acl: NONE, argument: version };
}

export function check(path: string, version = ANY_VERSION): Operation {
  return { type: OP.CHECK, path, data: '', acl: NONE, argument: version };
}

/** Whether the write took effect. It throws for any cause but those that the caller expects. */
export function succeeded(outcome: Outcome, ...expected: number[]): boolean {
  if (outcome.code === OK) return true;
  if (expected.includes(outcome.code)) return false;
  throw explain(outcome.code, outcome.path);
}

/** The stat from a write that had a `set`. */
export function statOf({ stat, code, path }: Outcome): Stat {
  if (stat === undefined) throw explain(code, path);
  return stat;
}
