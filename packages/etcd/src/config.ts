import { readFileSync } from 'node:fs';
import { createSecureContext } from 'node:tls';
import { isDeepStrictEqual } from 'node:util';
import {
  type CredentialSource,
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
/** Named as etcdctl names them, and as the other backends' URLs do. */
const TLS_FILES = new Map<string, keyof Tls>([
  ['cacert', 'rootCertificate'],
  ['cert', 'certChain'],
  ['key', 'privateKey'],
  ['tls.ca', 'rootCertificate'],
  ['tls.cert', 'certChain'],
  ['tls.key', 'privateKey'],
]);
const SERVER_NAME = 'grpc.ssl_target_name_override';
/** A retry by gRPC could repeat a write, and the probes and clocks could not follow it through a proxy. */
const ALWAYS_OFF = ['grpc.enable_retries', 'grpc.enable_http_proxy'];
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

export interface Login {
  /** Whether to log in again on each new connection. */
  readonly rotates: boolean;
  read(): Promise<{ readonly username: string; readonly password: string } | undefined>;
}

export interface EtcdConfig {
  /** In the order in which they are tried. */
  readonly endpoints: readonly Endpoint[];
  /** As the files or the application's options are now, so that a renewed certificate is taken up. */
  readTls(): Tls | undefined;
  readonly login: Login | undefined;
  readonly grpcOptions: IOptions['grpcOptions'];
}

export function readTarget(target: unknown, options?: object): { config: EtcdConfig; settings: Settings } {
  if (typeof target !== 'object' || target === null || target instanceof URL) {
    const url = parseLockUrl(target);
    const settings = readSettings(options, url);
    return { settings, config: fromUrl(url, settings.credentials) };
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
  const settings = readSettings(options);
  return { settings, config: fromOptions(driver as IOptions, settings.credentials) };
}

function fromUrl(url: LockUrl, credentials: CredentialSource | undefined): EtcdConfig {
  const { scheme, username, password } = url;
  if (scheme !== 'etcd' && scheme !== 'etcds')
    throw invalid(`An etcd URL starts with etcd:// or, for TLS, etcds://, not ${scheme}://.`);
  if (url.path !== '') throw invalid('An etcd URL has no path. To choose a key prefix, set lock.namespace.');
  if (username === '' && password !== '') throw invalid('An etcd password needs a user: USER:PASSWORD@HOST.');
  const files: [field: keyof Tls, parameter: string, path: string][] = [];
  const grpcOptions: Record<string, string | number> = {};
  for (const [key, value] of url.params) {
    const field = TLS_FILES.get(key);
    if ((field || key === 'tls.servername') && scheme === 'etcd')
      throw invalid(`The URL parameter ${key} needs TLS. Write etcds:// for etcd://.`);
    if (ALWAYS_OFF.includes(key) && value !== '0')
      throw invalid(`anylock always turns ${key} off. Remove it from the URL.`);
    if (field) files.push([field, key, value.trim()]);
    else if (key === 'tls.servername') grpcOptions[SERVER_NAME] = value.trim();
    else if (key.startsWith('grpc.')) grpcOptions[key] = /^-?\d+$/.test(value) ? Number(value) : value;
    else
      throw invalid(
        `Unknown URL parameter ${quote(key)}. Known: cacert, cert, key, tls.servername, grpc.* and lock.*.`,
      );
  }
  const readFiles = (): Tls =>
    Object.fromEntries(files.map(([field, key, path]) => [field, readPem(key, path)]));
  const fixed = username === '' ? undefined : { rotates: false, read: async () => ({ username, password }) };
  return {
    endpoints: endpointsOf(url),
    readTls: scheme === 'etcds' ? latestUsable(readFiles) : () => undefined,
    login: credentials ? loginFrom(credentials, () => username) : fixed,
    grpcOptions,
  };
}

function fromOptions(options: IOptions, source: CredentialSource | undefined): EtcdConfig {
  const { hosts, credentials, auth, grpcOptions } = options;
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
    readTls: credentials || secure > 0 ? latestUsable(() => ({ ...options.credentials })) : () => undefined,
    login: source
      ? loginFrom(source, () => options.auth?.username)
      : auth && { rotates: true, read: async () => options.auth },
    grpcOptions,
  };
}

function loginFrom(source: CredentialSource, defaultUser: () => string | undefined): Login {
  return {
    rotates: true,
    async read() {
      const { username = defaultUser(), password } = await source();
      if (!username)
        throw invalid('etcd needs a user. Return a username from credentials, or put USER@ in the URL.');
      return { username, password };
    },
  };
}

/** Throws only now. Later, a pair of files may be caught between the replacing of one and of the other. */
function latestUsable(read: () => Tls): () => Tls {
  let latest = checkTls(read());
  return () => {
    try {
      const current = read();
      if (!isDeepStrictEqual(current, latest)) latest = checkTls(current);
    } catch {
      // The one before may still be good.
    }
    return latest;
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
