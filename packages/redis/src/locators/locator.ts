import type { RedisOptions } from 'ioredis';
import type { Endpoint, Place } from '../connection.js';

export interface Location {
  readonly endpoint: Endpoint;
  /** The ms since a failover made it the master, at least, if that is known. */
  readonly promotedAgo?: number;
}

/** Knows which server is the master of a slot. */
export interface Locator {
  locate(slot: number): Promise<Location>;
  /**
   * Only where other servers decide on failovers. Asks them, no earlier than `notBefore`, whether this is
   * still the master and none is about to replace it. Says when they were asked, or rejects.
   */
  vouch?(slot: number, address: string, notBefore: number): Promise<number>;
  dropIdleConnections?(): void;
  /** Hangs up. The next question dials again. */
  rest?(): void;
  close?(): void;
}

export function fixedLocator(endpoint: Endpoint): Locator {
  return { locate: async () => ({ endpoint }) };
}

/** Turns an address that a server announced into the one by which this process reaches it. */
export function translate(natMap: RedisOptions['natMap'], host: string, port: number): Place {
  const key = `${host}:${port}`;
  return (typeof natMap === 'function' ? natMap(key) : natMap?.[key]) ?? { host, port };
}
