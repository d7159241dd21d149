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
const TLS_MODES: [spellings: RegExp, ssl: object | undefined][] = [
  [/^(false|disabled?)$/i, undefined],
  [/^(true|required?|accept[-_]invalid[-_]certs)$/i, { rejectUnauthorized: false }],
  [/^verify[-_]ca$/i, {}],
  [/^(verify[-_](identity|full)|strict)$/i, VERIFIED],
];

export function mysqlSettingsOf({ hosts, username, password, path, params }: LockUrl): DriverSettings {
  const settings: DriverSettings = { ...hosts[0], user: username, password, database: path.slice(1) };
  if (settings.database === '') throw invalid('The URL must name a database, as in mysql://HOST/DATABASE.');
  for (const [key, value] of params) {
    if (key === 'socket') settings.socketPath = value;
    else if (key === 'user' || key === 'password') settings[key] ||= value;
    else if (CONNECTING.has(key)) settings[key] = jsonOrText(value);
  }
  applyTls(settings, params);
  return settings;
}

/** Reads the spellings of TLS that mysql2 does not know. */
function applyTls(settings: DriverSettings, params: Iterable<[string, unknown]>): void {
  let ca: string | undefined;
  for (const [key, given] of params) {
    const value = String(given);
    if (/^(ssl-?(mode|accept)|useSSL)$/i.test(key)) settings.ssl = tlsMode(key, value);
    // Prisma's `sslcert` is the CA.
    else if (/^(ssl-?ca|sslcert)$/i.test(key)) ca = readCa(value);
    // To ignore one of these would send in the clear what was meant to be encrypted.
    else if (key !== 'ssl' && /ssl|tls/i.test(key))
      throw invalid(`The URL parameter ${quote(key)} is not understood. Use ssl-mode, ssl-ca or ssl.`);
  }
  if (settings.ssl === true) settings.ssl = VERIFIED;
  if (ca !== undefined) settings.ssl = { ...(settings.ssl as object), ca, rejectUnauthorized: true };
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
  return settings;
}

function tlsMode(key: string, value: string): object | undefined {
  for (const [spellings, ssl] of TLS_MODES) if (spellings.test(value)) return ssl;
  throw invalid(`${key} must be DISABLED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY, not ${quote(value)}.`);
}

function readCa(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    throw invalid(`The ssl-ca file ${quote(file)} cannot be read.`);
  }
}

function jsonOrText(value: string): unknown {
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}
