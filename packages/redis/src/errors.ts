import type { LockError } from '@anylock/core';
import { notNow, refused, unreachable } from '@anylock/core/adapter';
import { cureForEviction } from './eviction.js';
import { type Mode, schemeFor } from './options.js';

export const BAD_LOGIN = /^(WRONGPASS|NOAUTH|ERR invalid password)/;
export const NO_RIGHT =
  /^NOPERM|can't (run|access|publish)|no permissions|not allowed|unknown (redis |sub)?command|unsupported.*command|command.*(not (supported|available|permitted)|disabled|restricted)/i;
/** How ioredis 5 and 6 say that what came is not Redis's protocol. */
export const GARBLED = /^Protocol error, got|^Unknown RESP type/;
export const NOT_NOW =
  /^(LOADING|BUSY|CLUSTERDOWN|TRYAGAIN|ASK|MOVED|MASTERDOWN|READONLY|ERR max number of clients)\b/;

/** By name, since a bundle may hold more than one copy of the driver. */
export function isReply(error: Error): boolean {
  return error.name === 'ReplyError';
}

export function explainReply(address: string, error: Error): Error {
  if (!NO_RIGHT.test(error.message)) return NOT_NOW.test(error.message) ? unreachable(error) : error;
  const reason = error.message.replace(/,? (script: |with args beginning).*/s, '');
  return refused(
    `Redis at ${address} refused a command that locking needs (${reason}). ` +
      'Give this user the commands and keys listed in docs/redis.md.',
  );
}

/** Whether it is about the certificate that the server showed. */
export function isDistrust({ code = '' }: NodeJS.ErrnoException): boolean {
  return /CERT|SELF_SIGNED|^UNABLE_TO_/.test(code) && !code.includes('_ALERT_');
}

export function explainSocket(address: string, error: NodeJS.ErrnoException): Error {
  const code = error.code ?? '';
  if (/_ALERT_(.*CERTIFICATE|UNKNOWN_CA|HANDSHAKE_FAILURE)/.test(code)) {
    return refused(
      `Redis at ${address} turned down the TLS handshake (${code}). ` +
        'Give a client certificate that it trusts in tls.cert and tls.key.',
    );
  }
  if (code.endsWith('UNRECOGNIZED_NAME'))
    return refused(
      `${address} serves no such name. Use the service's host name, or give it in tls.servername.`,
    );
  if (!isDistrust(error)) return unreachable(error);
  return refused(
    `The certificate of Redis at ${address} is not trusted (${error.message}). ` +
      'Give its authority in tls.ca or NODE_EXTRA_CA_CERTS, and use a host name that it lists. ' +
      'See docs/redis-connecting.md.',
    error,
  );
}

export function noCredentials(ms: number): Error {
  return notNow(`The credentials function gave no answer in ${ms} ms. Speed it up, or raise the timeout.`);
}

export function needsTls(address: string, mode: Mode): LockError {
  return refused(`Redis at ${address} takes only TLS. Start the URL with ${schemeFor(mode, true)}.`);
}

export function lacksTls(address: string): LockError {
  return refused(`${address} answers without TLS. Use the server's TLS port, or turn TLS on there.`);
}

export function notRedis(address: string): LockError {
  return refused(`${address} answers, but not as Redis does. Check the host, the port and the URL's scheme.`);
}

/** `mode` is what the server says that it is. */
export function wrongMode(address: string, mode: string, secure: boolean): LockError {
  const rest = mode === 'sentinel' ? ", with the master's name as its path" : '';
  const scheme = schemeFor(mode === 'sentinel' || mode === 'cluster' ? mode : 'standalone', secure);
  const kind = mode === 'standalone' ? ', and is neither a Sentinel nor part of a cluster' : '';
  return refused(`Redis at ${address} runs in ${mode} mode${kind}. Reach it with a ${scheme} URL${rest}.`);
}

/** An address can lead to a replica for a moment in a failover. So a provider that has worked before waits. */
export function isReplica(address: string, hasWorked: boolean): Error {
  const message = `${address} is a replica, and locks need its master`;
  return hasWorked
    ? notNow(`Redis at ${message}. Retry, or mend the address.`)
    : new Error(`${message}, which a managed service calls the primary endpoint`);
}

export function canEvict(address: string, policy: string): LockError {
  return refused(
    `Redis at ${address} has a memory limit and the policy ${policy}, so it can evict a held lock. ` +
      `${cureForEviction(policy)} Or accept the risk of two holders with lock.allowEviction=true.`,
  );
}

export function outOfMemory(address: string): LockError {
  return refused(
    `Redis at ${address} is at its memory limit, and takes no new claim. Free memory or raise maxmemory.`,
  );
}
