import { type ConnectionOptions, createSecureContext } from 'node:tls';
import { flag, integer, invalid, type LockUrl, quote, takeTlsParams, toError } from '@anylock/core/adapter';
import { type Options, schemeFor } from './options.js';

const SCHEME = /^(?:redis|valkey)(s)?(?:\+(sentinel|cluster))?$/;

/**
 * Parameters by which other clients choose a server or a place on it, without case, "_" and "-". Ignoring one would
 * put the locks where nobody expects them. Obeying it would part this process from those of 0.1.0, which ignore it.
 */
const PLACES: readonly [RegExp, fix: (secure: boolean) => string][] = [
  [/^(key)?prefix$/, () => 'Locks have no key prefix: keep applications apart with lock.namespace.'],
  [/^(host(name)?s?|port|addr(ess)?s?|nodes?)$/, () => 'Write each HOST:PORT before the path.'],
  [/^(path|(unix)?socket(path)?)$/, () => 'A Unix socket is for one server, as in redis:///?path=FILE.'],
  [
    /^(sentinels?|(sentinel)?master(name|id|set)?|(sentinel|service)name)$/,
    (secure) => `For Sentinel, write ${schemeFor('sentinel', secure)}HOST1,HOST2/MASTER.`,
  ],
  [/^(is)?cluster(mode|enabled)?$/, (secure) => `For a Cluster, write ${schemeFor('cluster', secure)}HOST.`],
  [/^(natmap|nodeaddressmap)/, () => 'To map addresses, pass a client or its options.'],
];
const DATABASE = /^(db|(default)?database|dbindex)$/;
const OFF = /^(false|0|no|off|disabled?)$/i;

export function readRedisUrl(url: LockUrl): Options {
  const { scheme, hosts, path } = url;
  const [known, s, kind] = SCHEME.exec(scheme) ?? [];
  if (!known)
    throw invalid(`Redis takes a redis://, redis+sentinel:// or redis+cluster:// URL, not ${scheme}://.`);
  const secure = Boolean(s) || asksForTls(url);
  const socket = (kind === undefined && url.params.get('path')) || undefined;
  if (hosts.length === 0 && !socket)
    throw invalid(`The Redis URL names no host. Write ${scheme}://HOST:PORT.`);

  if (kind === 'sentinel') {
    const [, name, db = ''] = /^\/([^/]+)(.*)$/s.exec(path) ?? [];
    if (!name || url.params.getAll('name').some((other) => other !== name))
      throw invalid(`A Sentinel URL needs the master's name, once, as in ${scheme}://HOST1,HOST2/mymaster.`);
    const options = readParams(url, secure, schemeFor(kind, true), db);
    return {
      ...options,
      name,
      sentinels: [...hosts],
      sentinelTLS: options.tls,
      enableTLSForSentinelMode: true,
    };
  }
  if (kind === 'cluster') return { ...readParams(url, secure, schemeFor(kind, true), path), seeds: hosts };
  if (hosts.length > 1) {
    const others = (['sentinel', 'cluster', 'redlock'] as const).map((other) => schemeFor(other, secure));
    throw invalid(`${scheme}:// takes one host. For several, use one of ${others.join(', ')}.`);
  }
  const params = new URLSearchParams([...url.params].filter(([key]) => key !== 'path'));
  return { ...readParams({ ...url, params }, secure, 'rediss://', path), ...hosts[0], path: socket };
}

/** What its nodes have in common. */
export function readRedlockUrl(url: LockUrl): Options {
  const { scheme, path } = url;
  const secure = /^(redlock|redis|valkey)s/.test(scheme) || asksForTls(url);
  if (!/^redlocks?$/.test(scheme))
    throw invalid(`Redlock takes a ${schemeFor('redlock', secure)} URL, not ${scheme}://.`);
  return readParams(url, secure, 'redlocks://', path);
}

function asksForTls({ params }: LockUrl): boolean {
  return [...params].some(([key, value]) => /^(tls|ssl)$/i.test(key) && flag(false)(value, key));
}

/** Parameters that only tune the application's own client mean nothing to these connections, and are left out. */
function readParams(url: LockUrl, secure: boolean, secureScheme: string, path: string): Options {
  const params = new URLSearchParams(url.params);
  const param = (name: string): string | undefined => params.get(name) ?? undefined;
  if (!/^(\/\d+)?$/.test(path))
    throw invalid(`In a Redis URL, ${quote(path)} must be a database number, as in /0.`);
  const db = integer(0, 0, 2 ** 31)(path.slice(1) || param('db'), 'db');
  const tls = takeTlsParams(params, secure, secureScheme.replace('://', ''));
  if (tls) checkFiles(tls);

  for (const [key, value] of params) {
    const plain = key.toLowerCase().replace(/[_-]|\[.*/g, '');
    const refusal = (fix: string): Error =>
      invalid(`The URL parameter ${quote(key)} cannot be obeyed. ${fix}`);
    const [, fix] = PLACES.find(([names]) => names.test(plain)) ?? [];
    if (fix && value !== '' && !(plain.includes('cluster') && OFF.test(value))) throw refusal(fix(secure));
    if (DATABASE.test(plain) && Number(value) !== db)
      throw refusal('Name the database once, in the path, as in /2.');
    if (!secure && /^(use|enable)?(ssl|tls)/.test(plain) && value !== '' && !OFF.test(value))
      throw refusal(`For TLS, start the URL with ${secureScheme}.`);
  }
  return {
    username: url.username || param('username'),
    password: url.password || param('password'),
    db,
    family: integer(undefined, 0, 6)(param('family'), 'family'),
    tls,
    sentinelUsername: param('sentinelUsername'),
    sentinelPassword: param('sentinelPassword'),
  };
}

/** Node would find a bad key only when it dials, and takes an authority that is no certificate for none. */
function checkFiles({ ca, cert, key }: ConnectionOptions): void {
  if (ca && !/-----BEGIN (TRUSTED |X509 )?CERTIFICATE-----/.test(String(ca)))
    throw invalid('The file for tls.ca holds no certificate in PEM form.');
  try {
    if (cert) createSecureContext({ cert, key });
  } catch (error) {
    throw invalid(`tls.cert and tls.key are not a certificate and its key (${toError(error).message}).`);
  }
}
