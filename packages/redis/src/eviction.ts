import type { Info } from './info.js';

/**
 * How locks and done-marks are kept on a server.
 *
 * - `expiring`: the server ends them, and evicts nothing.
 * - `lasting`: they have no expiry, so a `volatile-*` policy passes them over. Each carries its end, and is swept.
 * - `evictable`: the server ends them, and may evict them sooner.
 */
export type Keeping = 'expiring' | 'lasting' | 'evictable';

/** A `volatile-*` policy counts even with no memory limit, since one can be set at any moment. */
export function keepingOf(info: Info | undefined, mayIndex: boolean): Keeping {
  if (mayIndex && sparesLasting(info?.policy)) return 'lasting';
  return info?.policy === undefined || info.evicts ? 'evictable' : 'expiring';
}

/** For a server on which locks are `evictable`. */
export function cureForEviction(policy: string | undefined): string {
  return sparesLasting(policy)
    ? 'Let it keep locks with no expiry: ACL SETUSER NAME +zadd +zrem +zrangebyscore.'
    : 'Set maxmemory-policy to noeviction or volatile-lru.';
}

/** A hidden policy is most often `volatile-lru`. */
function sparesLasting(policy: string | undefined): boolean {
  return policy === undefined || policy.startsWith('volatile-');
}
