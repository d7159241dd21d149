import { scratchNamespace, type Target } from '@anylock/conformance';
import { connect } from '@anylock/connect';
import type { LockProvider } from '@anylock/core';
import { diagnose, formatAddress, invalid, parseLockUrl, purge } from '@anylock/core/adapter';

/** Short, so that a fault plays out in seconds. */
const TRIAL_TTL = 2000;

export function checkUrl(url: string | undefined): string {
  if (!url?.trim())
    throw invalid('No backend given. Pass --url, or set ANYLOCK_URL, as in redis://127.0.0.1:6379.');
  if (parseLockUrl(url).scheme === 'memory') {
    throw invalid('A memory: lock excludes nobody outside this process. For one host, use sqlite:FILE.');
  }
  return url;
}

export function openBackend(url: string | undefined): Promise<LockProvider> {
  return connect(checkUrl(url));
}

/** The URL without its credentials or parameters. */
export function labelOf(url: string): string {
  const { scheme, hosts, path } = parseLockUrl(url);
  return scheme === 'sqlite' ? `sqlite:${path}` : `${scheme}://${hosts.map(formatAddress).join(',')}${path}`;
}

/** Nobody held a lock in a scratch namespace before Redis started, so there is no lease to hold off for. */
function withoutStartupHoldOff(url: string): string {
  if (!/^red(is|lock)/.test(parseLockUrl(url).scheme)) return url;
  return `${url.trim()}${url.includes('?') ? '&' : '?'}lock.strict=false`;
}

/** The backend as the fault kit needs it, with the shortest useful ttl that its server grants. */
export async function targetOf(given: string): Promise<Target> {
  const url = withoutStartupHoldOff(checkUrl(given));
  const { scheme, lockParams } = parseLockUrl(url);
  const namespace = [...lockParams].findLast(([key]) => key.toLowerCase() === 'namespace')?.[1].trim();
  const reach = scheme === 'sqlite' ? 'host' : 'network';
  const place = { url, module: require.resolve('@anylock/connect'), namespace, reach } as const;
  await using locks = await connect(url, { namespace: scratchNamespace(namespace), ttl: TRIAL_TTL });
  const { ttl } = await diagnose(locks);
  await purge(locks);
  return { ...place, guarantees: locks.guarantees, ttl };
}
