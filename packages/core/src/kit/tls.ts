import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import type { ConnectionOptions } from 'node:tls';
import { invalid, messageOf, quote } from '../util/errors.js';
import { flag } from '../util/values.js';

const NAMES = ['ca', 'cert', 'key', 'servername', 'rejectUnauthorized'] as const;

/**
 * Takes the `tls.*` parameters out of a URL's, and returns options for `tls.connect`. `secure` is whether the
 * scheme asks for TLS, and `secureScheme` is the one that does.
 */
export function takeTlsParams(
  params: URLSearchParams,
  secure: boolean,
  secureScheme: string,
): ConnectionOptions | undefined {
  const options: ConnectionOptions = {};
  for (const [key, value] of [...params]) {
    if (!/^tls\./i.test(key)) continue;
    const name = NAMES.find((known) => `tls.${known}`.toLowerCase() === key.toLowerCase());
    if (!name) throw invalid(`Unknown URL parameter ${quote(key)}. Known: tls.${NAMES.join(', tls.')}.`);
    if (!secure) throw invalid(`tls.${name} needs TLS. Start the URL with ${secureScheme}://.`);
    if (name === 'rejectUnauthorized') options[name] = flag(true)(value, key);
    else if (name === 'servername') options[name] = value.trim();
    else options[name] = readPem(value.trim(), `tls.${name}`);
    params.delete(key);
  }
  if ((options.cert === undefined) !== (options.key === undefined))
    throw invalid('A client certificate needs both tls.cert and tls.key.');
  return secure ? options : undefined;
}

/** Adds the name that an endpoint routes by, and that its certificate must have. An IP address is never sent as one. */
export function withServerName(options: ConnectionOptions, host: string): ConnectionOptions {
  return options.servername || isIP(host) ? options : { ...options, servername: host };
}

function readPem(path: string, label: string): Buffer {
  // The message must not repeat a key that was pasted in place of its path.
  if (path.includes('-----')) throw invalid(`${label} takes the path of a file, not its contents.`);
  try {
    return readFileSync(path);
  } catch (error) {
    throw invalid(`The file for ${label} cannot be read: ${messageOf(error)}.`);
  }
}
