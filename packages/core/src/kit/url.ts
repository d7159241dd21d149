import { invalid, type LockError } from '../util/errors.js';

export interface Address {
  /** Lower case. An IPv6 address has no brackets. */
  readonly host: string;
  readonly port: number | undefined;
}

export interface LockUrl {
  /** Lower case, with no colon. */
  readonly scheme: string;
  /** Decoded; empty if absent. */
  readonly username: string;
  readonly password: string;
  readonly hosts: readonly Address[];
  /** Decoded, with its leading slash and no trailing one. For `sqlite:` and `memory:`, all that follows `:` or `://`. */
  readonly path: string;
  /** The query without `lock.*`: the driver's parameters. */
  readonly params: URLSearchParams;
  /** The `lock.*` parameters, without that prefix. */
  readonly lockParams: URLSearchParams;
}

const HOSTLESS = ['sqlite', 'memory'];

/** `new URL` cannot read a list of hosts. No message repeats the text, which may hold a password. */
export function parseLockUrl(input: unknown): LockUrl {
  if (typeof input !== 'string' && !(input instanceof URL)) {
    const found =
      input === undefined || input === null ? 'none was given' : `this is of type ${typeof input}`;
    throw invalid(`A lock URL such as redis://127.0.0.1:6379 is needed, but ${found}.`);
  }
  // Some readers of env files leave the quotes on.
  const text = String(input)
    .trim()
    .replace(/^(['"`])(.*)\1$/s, '$2')
    .trim();
  if (text === '') throw invalid('A lock URL such as redis://127.0.0.1:6379 is needed, but it is empty.');
  const [, rawScheme, slashes, body = '', query] =
    /^([a-z][a-z\d+]*):(\/\/)?([^?]*)(?:\?(.*))?$/is.exec(text) ?? [];
  const scheme = rawScheme?.toLowerCase() ?? '';
  const hostless = HOSTLESS.includes(scheme);
  if (!hostless && !slashes) {
    throw invalid(
      'The lock URL must start with a scheme, as in redis://HOST, postgres://HOST/DB or sqlite:FILE.',
    );
  }

  const params = new URLSearchParams();
  const lockParams = new URLSearchParams();
  for (const [key, value] of new URLSearchParams(query)) {
    if (/^lock\./i.test(key)) lockParams.append(key.slice('lock.'.length), value);
    else params.append(key, value);
  }
  if (hostless)
    return { scheme, username: '', password: '', hosts: [], path: decode(body), params, lockParams };

  const [, credentials = '', hostList = '', path = ''] = /^(?:([^/]*)@)?([^/]*)(.*?)\/*$/s.exec(body) ?? [];
  // An "@" further on means that a "/" or "?" in the password cut it short, and part of it was read as the host.
  if (path.includes('@') || /^[^=]*@/.test(query ?? '')) throw malformed();
  const [username = '', ...password] = credentials.split(':');
  return {
    scheme,
    username: decode(username),
    password: decode(password.join(':')),
    hosts: hostList === '' ? [] : hostList.split(',').map(parseAddress),
    path: decode(path),
    params,
    lockParams,
  };
}

export function formatAddress({ host, port }: Address): string {
  return (host.includes(':') ? `[${host}]` : host) + (port === undefined ? '' : `:${port}`);
}

function parseAddress(text: string): Address {
  const [, ipv6, name, digits] = /^(?:\[([\da-f:.]+)\]|([\w.%-]+))(?::(\d+))?$/i.exec(text.trim()) ?? [];
  const port = digits === undefined ? undefined : Number(digits);
  const host = decode(ipv6 ?? name ?? '');
  if (host === '' || port === 0 || (port ?? 1) > 65_535) throw malformed();
  // PostgreSQL URLs put an encoded socket folder in the host's place.
  return { host: host.startsWith('/') ? host : host.toLowerCase(), port };
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw invalid('The lock URL has a "%" that starts no valid escape. Write it as %25.');
  }
}

function malformed(): LockError {
  return invalid(
    'The lock URL has a bad host or port. Write HOST or HOST:PORT (1 to 65535), and percent-encode "/" and "?" in a password.',
  );
}
