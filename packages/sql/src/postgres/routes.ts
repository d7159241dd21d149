import { readFileSync } from 'node:fs';
import type { ConnectionOptions } from 'node:tls';
import { invalid, quote } from '@anylock/core/adapter';
import type { DriverSettings } from '../driver.js';

/** The ways to one host, as settings for pg. The second is for a server that has no TLS, or turns it down. */
export type Route = readonly [DriverSettings, DriverSettings?];

type Tls = ConnectionOptions | false;

const TLS_FILES = { sslrootcert: 'ca', sslcert: 'cert', sslkey: 'key', sslcrl: 'crl' };

/** One route for each host. A URL may be libpq's, of whose parameters pg ignores some and misreads others. */
export function routesOf(settings: DriverSettings): Route[] {
  const [, base, search] = /^([^?]*)\?(.*)$/s.exec(String(settings.connectionString)) ?? [];
  if (base === undefined) return [[settings]];
  const query = new Map(new URLSearchParams(search));
  checkParams(query, base);
  const take = (key: string): string[] => query.get(key)?.split(',') ?? [];
  const [names, addresses, ports] = [take('host'), take('hostaddr'), take('port')];
  const count = Math.max(names.length, addresses.length, 1);
  if (
    [names, addresses].some(({ length }) => length > 0 && length !== count) ||
    (ports.length > 1 && ports.length !== count)
  )
    throw invalid(
      'A PostgreSQL URL needs one port, or one for each host, and likewise one hostaddr for each.',
    );
  const choices = takeTls(query);
  const binding = query.get('channel_binding') === 'require' && {
    enableChannelBinding: true,
    mustBind: true,
  };

  return Array.from({ length: count }, (_, index): Route => {
    const own = new URLSearchParams([...query]);
    const parts = { host: addresses[index] || names[index], port: ports[ports.length > 1 ? index : 0] };
    for (const [key, value] of Object.entries(parts)) value ? own.set(key, value) : own.delete(key);
    const direct = { ...settings, ...binding, connectionString: `${base}?${own}` };
    if (choices === undefined) return [direct];
    // With hostaddr, the name is only for the certificate.
    const name = addresses[index] && names[index] ? { servername: names[index] } : {};
    const [first, second] = choices.map((tls) => ({ ...direct, ssl: tls && { ...name, ...tls } }));
    return [first as DriverSettings, second];
  });
}

/** Those that choose a server or a database, which pg would silently ignore. */
function checkParams(query: ReadonlyMap<string, string>, base: string): void {
  const database = decodeURI(/\/\/[^/]*\/(.*)/s.exec(base)?.[1] ?? '');
  for (const key of ['dbname', 'database']) {
    if ((query.get(key) || database) !== database)
      throw invalid(
        `pg ignores ${key}= in a URL. Name the database in the path, as in postgres://HOST/NAME.`,
      );
  }
  if (query.get('service'))
    throw invalid('pg reads no service file. Put the host and the database in the URL.');
  if (query.get('gssencmode') === 'require')
    throw invalid('pg has no GSSAPI encryption. Use sslmode=verify-full.');
  const wanted = query.get('target_session_attrs') || 'any';
  if (!['any', 'read-write', 'primary', 'prefer-standby'].includes(wanted))
    throw invalid(`Locks need the primary. Write target_session_attrs=read-write, not ${quote(wanted)}.`);
}

/**
 * Takes `sslmode` and its files out of the query, and gives what to try, in order. A certificate is checked as pg
 * would: in full, unless the URL says `no-verify` or asks for pg's libpq mode. Undefined leaves TLS to pg.
 */
function takeTls(query: Map<string, string>): Tls[] | undefined {
  const mode = query.get('sslmode') || (query.get('requiressl') === '1' ? 'require' : undefined);
  if (mode === undefined) return undefined;
  const optional = mode === 'prefer' || mode === 'allow';
  const likeLibpq = query.get('uselibpqcompat') === 'true';
  if (likeLibpq && !optional) return undefined;
  const system = query.get('sslrootcert') === 'system' && query.delete('sslrootcert');
  const tls: ConnectionOptions = {};
  for (const [key, option] of Object.entries(TLS_FILES)) {
    const file = query.get(key);
    if (file && mode !== 'disable') Object.assign(tls, { [option]: readFileSync(file, 'utf8') });
  }
  if (query.get('sslpassword')) tls.passphrase = query.get('sslpassword');
  if (query.get('ssl_min_protocol_version') === 'TLSv1.3') tls.minVersion = 'TLSv1.3';
  for (const key of ['ssl', 'sslmode', 'sslpassword', ...Object.keys(TLS_FILES)]) query.delete(key);

  if (mode === 'disable') return [false];
  if (mode === 'no-verify') return [{ ...tls, rejectUnauthorized: false }];
  if (likeLibpq && mode === 'prefer') return [{ ...tls, rejectUnauthorized: false }, false];
  // Whoever names an authority expects a certificate, and an impostor could simply offer none.
  return optional && !system && !tls.ca ? [tls, false] : [tls];
}
