import type { ConnectionOptions } from 'node:tls';
import { type Address, formatAddress } from '@anylock/core/adapter';
import { ask } from './probe.js';

/** What a member says of its timing. */
export interface Timing {
  readonly address: Address;
  readonly tickTime: number;
  readonly maxSessionTimeout: number;
  readonly observer: boolean;
}

/** Only the four-letter command `conf` shows it, and a server may not allow that. */
export async function readTiming(
  address: Address,
  tls: ConnectionOptions | undefined,
  signal: AbortSignal,
): Promise<Timing | undefined> {
  const conf = String(await ask(address, tls, 'conf', signal));
  const value = (key: string): number => Number(new RegExp(`^${key}=(\\d+)`, 'm').exec(conf)?.[1]);
  const tickTime = value('tickTime');
  if (!tickTime) return undefined;
  return {
    address,
    tickTime,
    maxSessionTimeout: value('maxSessionTimeout'),
    observer: value('peerType') === 1,
  };
}

/**
 * Why `LeaseProof` would not hold on this ensemble, with the fix. It needs a touch to reach the leader within a
 * quarter of the ttl. That takes half a tick of whichever member leads, and as long again from an observer.
 */
export function timingFault(members: readonly Timing[], ttl: number): string | undefined {
  const slowest = members.toSorted((a, b) => b.tickTime - a.tickTime)[0];
  if (slowest === undefined) return undefined;
  const least = slowest.tickTime * (members.some(({ observer }) => observer) ? 4 : 2);
  if (ttl >= least) return undefined;
  return `A ttl of ${ttl} ms is too short for the tickTime of ${slowest.tickTime} ms on ${formatAddress(slowest.address)}: a session could expire before its holder knows. Use a ttl of ${least} ms or more.`;
}
