import { quote, refused } from '@anylock/core/adapter';
import { type Acl, driver, jute, type Stat } from './driver.js';

/** One step of an atomic write. */
export interface Operation {
  readonly type: number;
  readonly path: string;
  readonly data?: Buffer;
  readonly acls?: readonly Acl[];
  readonly mode?: number;
  readonly version?: number;
}

export interface Outcome {
  /** `OK`, or why nothing was written. */
  readonly code: number;
  /** The path of the step that failed. */
  readonly path: string;
  /** For each step: the new node's `path`, or the changed node's `stat`. */
  readonly results: readonly { readonly path?: string; readonly stat?: Stat }[];
}

export const OK = 0;
export const NO_NODE = -101;
export const BAD_VERSION = -103;
export const NODE_EXISTS = -110;
export const NOT_EMPTY = -111;
export const SESSION_EXPIRED = -112;
export const SESSION_MOVED = -118;
export const AUTH_REQUIRED = -124;
const NO_AUTH = -102;
const INVALID_ACL = -114;
const EPHEMERAL_ON_LOCAL_SESSION = -120;
const QUOTA_EXCEEDED = -125;

const ANY_VERSION = -1;
const EMPTY = Buffer.alloc(0);

export function create(path: string, acls: readonly Acl[], data = ''): Operation {
  const mode = driver.CreateMode.PERSISTENT;
  return { type: jute.OP_CODES.CREATE, path, data: data ? Buffer.from(data) : EMPTY, acls, mode };
}

/** The server appends a sequence number to `prefix`, and removes the node when the session ends. */
export function enqueue(prefix: string, acls: readonly Acl[], data: string): Operation {
  return { ...create(prefix, acls, data), mode: driver.CreateMode.EPHEMERAL_SEQUENTIAL };
}

export function set(path: string, data = '', version = ANY_VERSION): Operation {
  return { type: jute.OP_CODES.SET_DATA, path, data: data ? Buffer.from(data) : EMPTY, version };
}

export function remove(path: string, version = ANY_VERSION): Operation {
  return { type: jute.OP_CODES.DELETE, path, version };
}

export function check(path: string, version = ANY_VERSION): Operation {
  return { type: jute.OP_CODES.CHECK, path, version };
}

/** Whether the write took effect. It throws for any cause but those that the caller expects. */
export function succeeded(outcome: Outcome, ...expected: number[]): boolean {
  if (outcome.code === OK) return true;
  if (expected.includes(outcome.code)) return false;
  throw explain(outcome.code, outcome.path);
}

/** The stat from a write's last step, which must be a `set`. */
export function statOf(outcome: Outcome): Stat {
  const stat = outcome.results.at(-1)?.stat;
  if (stat === undefined) throw explain(outcome.code, outcome.path);
  return stat;
}

export function explain(code: number, path: string): Error {
  const node = quote(path);
  switch (code) {
    case NO_AUTH:
    case INVALID_ACL:
      return refused(
        `ZooKeeper denied access to ${node}. Give the username and password that created this namespace, or grant this user all rights (cdrwa) on it.`,
      );
    case AUTH_REQUIRED:
      return refused(
        'ZooKeeper admits only authenticated sessions. Put USER:PASSWORD@ before the host in the URL, and have digest in enforce.auth.schemes: the driver has no SASL.',
      );
    case QUOTA_EXCEEDED:
      return refused(`ZooKeeper's quota has no room for ${node}. Raise it with setquota.`);
    case EPHEMERAL_ON_LOCAL_SESSION:
      return refused(
        'ZooKeeper allows this session no ephemeral nodes. Set localSessionsUpgradingEnabled=true.',
      );
    case NO_NODE:
      return new Error(`the node ${node} is missing`);
    default:
      return new Error(`the server answered with error ${code} for ${node}`);
  }
}
