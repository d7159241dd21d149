import { readFileSync } from 'node:fs';
import { createSecureContext } from 'node:tls';
import {
  invalid,
  type LockUrl,
  parseLockUrl,
  quote,
  readSettings,
  type Settings,
  toError,
} from '@anylock/core/adapter';
import type { IOptions } from 'etcd3';
import { optionsOf, type Tls } from './driver.js';

const DEFAULT_PORT = 2379;
/** Named as etcdctl names them. */
const TLS_FILES = { cacert: 'rootCertificate', cert: 'certChain', key: 'privateKey' } as const;
/** The last three are accepted and not used: deadlines and retries are the provider's. */
const DRIVER_OPTIONS = [
  'hosts',
  'auth',
  'credentials',
  'grpcOptions',
  'dialTimeout',
  'defaultCallOptions',
  'faultHandling',
];

export interface Endpoint {
  readonly host: string;
  readonly port: number;
}

export interface EtcdConfig {
  /** In the order in which they are tried. */
  readonly endpoints: readonly Endpoint[];
  readonly tls: Tls | undefined;
  readonly auth: { readonly username: string; readonly password: string } | undefined;
  readonly grpcOptions: IOptions['grpcOptions'];
}

export function readTarget(target: unknown, options?: object): { config: EtcdConfig; settings: Settings } {
  if (typeof target !== 'object' || target === null || target instanceof URL) {
    const url = parseLockUrl(target);
    return { settings: readSettings(options, url), config: fromUrl(url) };
  }
  const driver = optionsOf(target) ?? target;
  if (typeof driver !== 'object' || driver === null || !('hosts' in driver)) {
    throw invalid(
      'createEtcdLockProvider takes an etcd:// URL, etcd3 options with "hosts", or an Etcd3 client. In place of client.namespace(), use the namespace option.',
    );
  }
  const unknown = Object.keys(driver).find((key) => !DRIVER_OPTIONS.includes(key));
  if (driver === target && unknown !== undefined)
    throw invalid(`Unknown etcd3 option ${quote(unknown)}. Provider options are the second argument.`);
  return { settings: readSettings(options), config: fromOptions(driver as IOptions) };
}

function fromUrl(url: LockUrl): EtcdConfig {
  const { scheme, username, password } = url;
  if (scheme !== 'etcd' && scheme !== 'etcds')
    throw invalid(`An etcd URL starts with etcd:// or, for TLS, etcds://, not ${scheme}://.`);
  if (url.path !== '') throw invalid('An etcd URL has no path. To choose a key prefix, set lock.namespace.');
  if (username === '' && password !== '') throw invalid('An etcd password needs a user: USER:PASSWORD@HOST.');
  const tls: Tls = {};
  const grpcOptions: Record<string, string | number> = {};
  for (const [key, value] of url.params) {
    if (key.startsWith('grpc.')) grpcOptions[key] = /^-?\d+$/.test(value) ? Number(value) : value;
    else if (Object.hasOwn(TLS_FILES, key)) {
      if (scheme === 'etcd') throw invalid(`The URL parameter ${key} needs TLS. Write etcds:// for etcd://.`);
      tls[TLS_FILES[key as keyof typeof TLS_FILES]] = readPem(key, value);
    } else throw invalid(`Unknown URL parameter ${quote(key)}. Known: cacert, cert, key, grpc.* and lock.*.`);
  }
  return {
    endpoints: endpointsOf(url),
    tls: scheme === 'etcds' ? checkTls(tls) : undefined,
    auth: username === '' ? undefined : { username, password },
    grpcOptions,
  };
}

function fromOptions({ hosts, credentials, auth, grpcOptions }: IOptions): EtcdConfig {
  const list = [hosts].flat();
  if (list.length === 0 || list.some((host) => typeof host !== 'string'))
    throw invalid('The etcd3 option "hosts" must be an address such as 127.0.0.1:2379, or a list of them.');
  if (auth && (typeof auth.username !== 'string' || typeof auth.password !== 'string'))
    throw invalid('The etcd3 option "auth" needs a username and a password, both strings.');
  const secure = list.filter((host) => host.startsWith('https:')).length;
  if (!credentials && secure > 0 && secure < list.length)
    throw invalid('The etcd3 option "hosts" mixes https:// with plain addresses. Use one kind.');
  return {
    endpoints: list.flatMap((host) =>
      endpointsOf(parseLockUrl(`etcd://${host.replace(/^https?:\/\//, '')}`)),
    ),
    tls: credentials || secure > 0 ? checkTls(credentials ?? {}) : undefined,
    auth: auth && { username: auth.username, password: auth.password },
    grpcOptions,
  };
}

function endpointsOf({ hosts }: LockUrl): Endpoint[] {
  if (hosts.length === 0) throw invalid('An etcd address needs a host, as in etcd://127.0.0.1:2379.');
  return hosts.map(({ host, port = DEFAULT_PORT }) => ({ host, port }));
}

function readPem(parameter: string, path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    // Not the path: someone may have put the key itself there.
    const { code } = error as NodeJS.ErrnoException;
    throw invalid(`Cannot read the file that the URL parameter ${parameter} names (${code}).`);
  }
}

function checkTls(tls: Tls): Tls {
  const { rootCertificate: ca, certChain: cert, privateKey: key } = tls;
  if ([ca, cert, key].some((pem) => pem && !(Buffer.isBuffer(pem) && pem.includes('-----BEGIN'))))
    throw invalid('Each certificate and key for etcd must be a PEM file, or a Buffer that holds one.');
  if (!cert !== !key) throw invalid('A client certificate for etcd needs both the certificate and its key.');
  try {
    createSecureContext({ ca, cert, key });
  } catch (error) {
    throw invalid(`The certificate or key for etcd is not usable: ${toError(error).message}.`);
  }
  return tls;
}
