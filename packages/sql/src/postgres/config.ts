import { invalid, type LockUrl, type Reader } from '@anylock/core/adapter';
import type { DriverSettings } from '../driver.js';

/** Everything goes into the query, where a list of hosts has room. `routesOf` reads what pg would not. */
export function postgresSettingsOf({ hosts, username, password, path, params }: LockUrl): DriverSettings {
  // The driver would take the rest for a fragment or query, and so connect to its default host.
  if (/[#?]/.test(path))
    throw invalid('The database in a PostgreSQL URL cannot have "#" or "?" in its name.');
  const query = new URLSearchParams(params);
  const list = (part: 'host' | 'port'): string =>
    hosts.some((address) => address[part]) ? hosts.map((address) => address[part]).join() : '';
  const parts = { host: list('host'), port: list('port'), user: username, password };
  for (const [key, value] of Object.entries(parts)) {
    if (value && !query.has(key)) query.set(key, String(value));
  }
  return { connectionString: `postgres:///${encodeURI(path.slice(1))}?${query}` };
}

/** `lock.schema`: one name, exactly as the catalogue has it. */
export const readSchema: Reader<string | undefined> = (value, label) => {
  if (value === undefined) return undefined;
  if (typeof value === 'string' && /^(?!pg_|\$user$)[^\0]+$/.test(value) && Buffer.byteLength(value) <= 63)
    return value;
  throw invalid(
    `${label} must be the name of a schema: 1 to 63 bytes, not "$user", and not starting with "pg_".`,
  );
};

/**
 * The search path that connection settings spell out, in the server's syntax. pg ignores `search_path` (Go's
 * drivers) and `currentSchema` (JDBC), and a pooler may ignore `options`, so the server cannot be asked.
 */
export function searchPathIn(settings: DriverSettings): string | undefined {
  const query = /\?(.*)/s.exec(String(settings.connectionString))?.[1];
  const given = { ...settings, ...Object.fromEntries(new URLSearchParams(query)) };
  const named = Object.entries(given).find(
    ([key, value]) => value && /^(search_?path|current_?schema)$/i.test(key),
  );
  return named ? String(named[1]) : searchPathInOptions(String(given.options ?? ''));
}

/** As the server reads `options`: words, in which a backslash escapes the next character. The last setting counts. */
function searchPathInOptions(options: string): string | undefined {
  const words = (options.match(/(?:\\.|[^ \t-\r\\])+/gs) ?? []).map((word) => word.replace(/\\(.)/gs, '$1'));
  return words.flatMap((word) => /^(?:-c|--)?search[_-]path=(.*)/is.exec(word)?.[1] ?? []).at(-1);
}
