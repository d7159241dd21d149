import { readFileSync } from 'node:fs';
import { invalid, type LockUrl, parseLockUrl, quote } from '@anylock/core/adapter';
import type { DriverSettings } from '../driver.js';

/** What mysql2 needs to reach the server. Its other settings reshape queries and rows, and it logs unknown ones. */
const CONNECTING = new Set([
  ...['host', 'port', 'socketPath', 'localAddress', 'stream', 'database', 'ssl'],
  ...['user', 'password', 'password1', 'password2', 'password3', 'passwordSha1', 'authPlugins'],
  ...['authSwitchHandler', 'enableCleartextPlugin', 'allowPublicKeyRetrieval', 'serverPublicKey'],
  ...['connectAttributes', 'enableKeepAlive', 'keepAliveInitialDelay', 'disableEval'],
]);

const VERIFIED = { verifyIdentity: true };

/** The values of `ssl-mode` (MySQL's clients), `sslmode`, `useSSL` (JDBC) and `sslaccept` (Prisma), which mysql2 would ignore. */
const TLS_MODES: [spellings: RegExp, ssl: object | false][] = [
  [/^(false|disabled?)$/i, false],
  [/^(true|required?|accept[-_]invalid[-_]certs)$/i, { rejectUnauthorized: false }],
  [/^verify[-_]ca$/i, {}],
  [/^(verify[-_](identity|full)|strict)$/i, VERIFIED],
];

/** Other clients' names for the place of a server and its tables. mysql2 would ignore them. */
const PLACES: [spellings: RegExp, setting: string][] = [
  [/^(socket|socketPath|unix_socket)$/i, 'socketPath'],
  [/^host$/, 'host'],
  [/^database$/, 'database'],
];
const OTHER_DATABASE = /^(db|db_?name|database(_?name)?|catalog|(current_?)?schema)$/i;
const OTHER_SERVER = /^(host(name|addr)?|server(_?name)?|port(_?number)?|read_default_(file|group))$/i;

export function mysqlSettingsOf({ hosts, username, password, path, params }: LockUrl): DriverSettings {
  const settings: DriverSettings = { ...hosts[0], user: username, password, database: path.slice(1) };
  const unread: [string, string][] = [];
  for (const [key, value] of params) {
    const place = PLACES.find(([spellings]) => spellings.test(key))?.[1];
    if (place) settings[place] = value;
    else if (key === 'user' || key === 'password') settings[key] ||= value;
    else if (CONNECTING.has(key)) settings[key] = jsonOrText(value);
    else unread.push([key, value]);
  }
  if (settings.database === '') throw invalid('The URL must name a database, as in mysql://HOST/DATABASE.');
  for (const [key, value] of unread) {
    // Prisma's template leaves `schema=public` in URLs of every kind, and it means nothing here.
    const isElsewhere =
      OTHER_DATABASE.test(key) && value !== settings.database && `${key}=${value}` !== 'schema=public';
    if (isElsewhere || OTHER_SERVER.test(key))
      throw invalid(
        `The URL parameter ${quote(key)} would be ignored. Say where the locks are as in mysql://HOST:PORT/DATABASE.`,
      );
  }
  applyTls(settings, params);
  return settings;
}

/** Reads the spellings of TLS that mysql2 does not know. */
function applyTls(settings: DriverSettings, params: Iterable<[string, unknown]>): void {
  const files: { ca?: string; cert?: string; key?: string } = {};
  let verify = false;
  let useSsl: string | undefined;
  const all = [...params];
  const hasKey = all.some(([key]) => /^ssl[-_]?key$/i.test(key));
  for (const [key, given] of all) {
    const value = String(given);
    if (/^ssl[-_]?(mode|accept)$/i.test(key)) settings.ssl = tlsMode(key, value);
    else if (/^useSSL$/i.test(key)) useSsl = value;
    else if (/^verifyServerCertificate$/i.test(key)) verify = /^true$/i.test(value);
    else if (/^ssl[-_]?key$/i.test(key)) files.key = readPem(key, value);
    else if (hasKey && /^ssl[-_]?cert$/i.test(key)) files.cert = readPem(key, value);
    // Prisma's `sslcert` is the CA.
    else if (/^(ssl[-_]?ca|ssl(root)?cert)$/i.test(key)) files.ca = readPem(key, value);
    else if (/^ssl[-_]cert$/i.test(key))
      throw invalid('A client certificate needs both ssl-cert and ssl-key.');
    // To ignore one of these would send in the clear what was meant to be encrypted.
    else if (key !== 'ssl' && /ssl|tls/i.test(key))
      throw invalid(`The URL parameter ${quote(key)} is not understood. Use ssl-mode, ssl-ca or ssl.`);
  }
  if (hasKey && files.cert === undefined)
    throw invalid('A client certificate needs both ssl-cert and ssl-key.');
  // JDBC's older settings may turn TLS on, but never weaken what another asks for.
  if (useSsl !== undefined) settings.ssl ||= tlsMode('useSSL', useSsl);
  if (verify) settings.ssl ??= {};
  if (settings.ssl === true) settings.ssl = VERIFIED;
  if (files.ca !== undefined || hasKey) settings.ssl = { ...(settings.ssl as object), ...files };
  if (files.ca !== undefined || (verify && settings.ssl instanceof Object))
    settings.ssl = { ...(settings.ssl as object), rejectUnauthorized: true };
}

export function connectingOnly({ uri, ...given }: DriverSettings): DriverSettings {
  const settings = typeof uri === 'string' ? mysqlSettingsOf(parseLockUrl(uri)) : {};
  for (const [key, value] of Object.entries(given)) {
    if (CONNECTING.has(key) && value !== undefined) settings[key] = value;
  }
  // A knex instance has spread its URL's parameters into these.
  applyTls(settings, Object.entries(given));
  // mysql2 writes to this object.
  if (typeof settings.ssl === 'object' && settings.ssl) settings.ssl = { ...settings.ssl };
  // An IAM token is sent as it is, which is safe only to a server that has proved its name.
  const { verifyIdentity, rejectUnauthorized } = Object(settings.ssl);
  if (verifyIdentity === true && rejectUnauthorized !== false) settings.enableCleartextPlugin ??= true;
  return settings;
}

function tlsMode(key: string, value: string): object | false {
  for (const [spellings, ssl] of TLS_MODES) if (spellings.test(value)) return ssl;
  throw invalid(`${key} must be DISABLED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY, not ${quote(value)}.`);
}

function readPem(key: string, file: string): string {
  // The message must not repeat a key that was pasted in place of its path.
  if (file.includes('-----')) throw invalid(`${key} takes the path of a file, not its contents.`);
  try {
    return readFileSync(file, 'utf8');
  } catch {
    throw invalid(`The ${key} file ${quote(file)} cannot be read.`);
  }
}

function jsonOrText(value: string): unknown {
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}
