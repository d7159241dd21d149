import { type Acl, MODES, OP_CODES, type Stat } from './driver.js';
import { explain, OK } from './errors.js';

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
  readonly results: readonly { readonly err?: number; readonly path?: string; readonly stat?: Stat }[];
}

const ANY_VERSION = -1;
const EMPTY = Buffer.alloc(0);

export function create(path: string, acls: readonly Acl[], data = '', mode = MODES.PERSISTENT): Operation {
  return { type: OP_CODES.CREATE, path, data: data ? Buffer.from(data) : EMPTY, acls, mode };
}

/** The server appends a sequence number to `prefix`, and removes the node when the session ends. */
export function enqueue(prefix: string, acls: readonly Acl[], data: string): Operation {
  return create(prefix, acls, data, MODES.EPHEMERAL_SEQUENTIAL);
}

export function set(path: string, data = '', version = ANY_VERSION): Operation {
  return { type: OP_CODES.SET_DATA, path, data: data ? Buffer.from(data) : EMPTY, version };
}

export function remove(path: string, version = ANY_VERSION): Operation {
  return { type: OP_CODES.DELETE, path, version };
}

export function check(path: string, version = ANY_VERSION): Operation {
  return { type: OP_CODES.CHECK, path, version };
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
