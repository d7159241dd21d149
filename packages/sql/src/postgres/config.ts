import { invalid, type LockUrl } from '@anylock/core/adapter';
import type { DriverSettings } from '../driver.js';

/** The driver reads the parameters itself, so `sslmode` and the rest mean what they do in the application. */
export function postgresSettingsOf({ hosts, username, password, path, params }: LockUrl): DriverSettings {
  // The driver would take the rest for a fragment or query, and so connect to its default host.
  if (/[#?]/.test(path))
    throw invalid('The database in a PostgreSQL URL cannot have "#" or "?" in its name.');
  const query = new URLSearchParams(params);
  const parts = { host: hosts[0]?.host, port: hosts[0]?.port, user: username, password };
  for (const [key, value] of Object.entries(parts)) {
    if (value && !query.has(key)) query.set(key, String(value));
  }
  return { connectionString: `postgres:///${encodeURI(path.slice(1))}?${query}` };
}
