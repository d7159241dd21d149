import { connect } from '@anylock/connect';
import type { LockProvider } from '@anylock/core';
import { formatAddress, invalid, parseLockUrl, printable, quote, traitsOf } from '@anylock/core/adapter';

/** The options that the commands share. */
export interface CommonOptions {
  url?: string;
  namespace?: string;
  json?: boolean;
}

/** The parameters that say where locks live. Only these are shown, since any other may be a secret. */
const PLACE =
  /^(db|dbname|database|path|socket(path)?|host(addr)?|port|(lock\.|current)?schema|search_?path)$/i;

/** Returns it without the quotes that an env file may leave on, so that parameters can be added. */
export function checkUrl(url: string | undefined): string {
  if (!url?.trim())
    throw invalid('No backend given. Pass --url, or set ANYLOCK_URL, as in redis://127.0.0.1:6379.');
  if (parseLockUrl(url).scheme === 'memory') {
    throw invalid('A memory: lock excludes nobody outside this process. For one host, use sqlite:FILE.');
  }
  return url
    .trim()
    .replace(/^['"`](.*).$/s, '$1')
    .trim();
}

export function openBackend({ url, namespace }: CommonOptions): Promise<LockProvider> {
  return connect(checkUrl(url), { namespace });
}

/** The URL without its credentials or settings. */
export function labelOf(url: string): string {
  const { scheme, hosts, path, params, lockParams } = parseLockUrl(url);
  const query = [...params, ...[...lockParams].map(([key, value]) => [`lock.${key}`, value])]
    .filter(([key = '']) => PLACE.test(key))
    .map((pair) => pair.join('='));
  const base = scheme === 'sqlite' ? `sqlite:${path}` : `${scheme}://${hosts.map(formatAddress)}${path}`;
  return query.length === 0 ? base : `${base}?${query.join('&')}`;
}

/** Where a command looked. The wrong namespace or database looks just like an empty one. */
export function placeOf(locks: LockProvider, { url }: CommonOptions): { namespace: string; url: string } {
  return { namespace: String(traitsOf(locks).namespace), url: labelOf(checkUrl(url)) };
}

export function describePlace(locks: LockProvider, options: CommonOptions): string {
  const { namespace, url } = placeOf(locks, options);
  return `in namespace ${quote(namespace)} at ${printable(url)}`;
}

export function withPrefix(prefix: string | undefined): string {
  return prefix ? ` whose names start with ${quote(prefix)}` : '';
}
