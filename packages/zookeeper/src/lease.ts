import type { Lease } from '@anylock/core/adapter';
import type { Connection } from './connection.js';
import type { Credential } from './driver.js';
import { NO_NODE } from './errors.js';
import { check, succeeded } from './operations.js';

/** One session on the server. It outlives its connections, and its claims end with it. */
export interface Session {
  readonly id: bigint;
  /** Those that it began with. Its first nodes may admit no others. */
  readonly credentials: readonly Credential[];
  lease: Lease;
}

/** The leader pings twice a tick, and a session lasts at least two ticks. As a share of the ttl. */
const PING_PERIOD = 1 / 4;
/** How often to `touch`, as a share of the ttl. It adds to the age of a lease. */
export const TOUCH_PERIOD = 1 / 16;

/**
 * Works out, for one connection, from when the server is sure to count the session's ttl.
 *
 * Only the leader expires sessions, and a request that a follower forwards extends nothing there. The follower
 * notes each request as a touch, and reports its touches when the leader next pings it. So any number of
 * confirmed writes within one ping period prove only that the session has not expired yet. But the two talk
 * over one ordered stream, so a touch has reached the leader if, a ping period after it was answered,
 *
 * 1. a write is sent and confirmed: the ping came ahead of its commit, so the report is on its way;
 * 2. and then another: it went behind the report, and found the session alive.
 *
 * A handshake goes to the leader at once. It counts after a write, which a deposed leader cannot confirm.
 */
export class LeaseProof {
  readonly #connection: Connection;
  readonly #path: string;
  readonly #now: () => number;
  /** Oldest first, and not yet known to have reached the leader. */
  readonly #touches: { sentAt: number; answeredAt: number }[] = [];
  #from: number;

  constructor(connection: Connection, dialledAt: number, path: string, now: () => number) {
    this.#connection = connection;
    this.#from = dialledAt;
    this.#path = path;
    this.#now = now;
  }

  async touch(): Promise<void> {
    const sentAt = this.#now();
    await this.#connection.stat(this.#path);
    this.#touches.push({ sentAt, answeredAt: this.#now() });
  }

  async renew(): Promise<Lease> {
    const ttl = this.#connection.ttl;
    const sentAt = this.#now();
    await catchUp(this.#connection, this.#path);
    this.#touches.push({ sentAt, answeredAt: this.#now() });
    const standalone = isStandalone(this.#connection);
    if (!standalone) await catchUp(this.#connection, this.#path);

    const reportedUpTo = standalone ? Infinity : sentAt - ttl * PING_PERIOD;
    const reported = this.#touches.findLastIndex(({ answeredAt }) => answeredAt <= reportedUpTo) + 1;
    for (const touch of this.#touches.splice(0, reported)) this.#from = Math.max(this.#from, touch.sentAt);
    return { from: this.#from, ttl };
  }
}

/** A write that changes nothing. It needs a quorum and a live session, and reads sent after it are up to date. */
export async function catchUp(connection: Connection, path: string): Promise<void> {
  succeeded(await connection.write([check(path)]), NO_NODE);
}

/** The upper half of a zxid counts elections, and an ensemble has had at least one. Ask after a write. */
export function isStandalone(connection: Connection): boolean {
  const { zxid } = connection.ticket;
  return zxid > 0 && zxid < 2 ** 32;
}
