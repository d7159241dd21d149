import { connect } from '@anylock/connect';
import type { LockProvider } from '@anylock/core';
import { formatAddress, invalid, parseLockUrl } from '@anylock/core/adapter';

/** The options that the commands share. */
export interface CommonOptions {
  url?: string;
  json?: boolean;
}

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
