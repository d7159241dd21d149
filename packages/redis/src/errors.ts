import type { LockError } from '@anylock/core';
import { notNow, refused, unreachable } from '@anylock/core/adapter';

export const BAD_LOGIN = /^(WRONGPASS|NOAUTH|ERR invalid password)/;
export const NO_RIGHT =
  /^NOPERM|can't (run|access|publish)|no permissions|not allowed from script|unknown (redis )?command/i;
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

export function explainSocket(address: string, error: Error & { code?: string }): Error {
  if (!/CERT|SELF_SIGNED|^UNABLE_TO_/.test(error.code ?? '')) return unreachable(error);
  return refused(
    `The certificate of Redis at ${address} is not trusted (${error.message}). ` +
      'Give its authority in tls.ca or NODE_EXTRA_CA_CERTS, and use a host name that it lists.',
    error,
  );
}

/** An address can lead to a replica for a moment in a failover. So a provider that has worked before waits. */
export function isReplica(address: string, hasWorked: boolean): Error {
  const message = `${address} is a replica, and locks need its master`;
  return hasWorked ? notNow(`Redis at ${message}. Retry, or mend the address.`) : new Error(message);
}

export function canEvict(address: string, policy: string): LockError {
  return refused(
    `Redis at ${address} has a memory limit and the policy ${policy}, so it can evict a held lock. ` +
      'Set maxmemory-policy to noeviction, or accept the risk of two holders with lock.allowEviction=true.',
  );
}

export function outOfMemory(address: string): LockError {
  return refused(
    `Redis at ${address} is at its memory limit, and takes no new claim. Free memory or raise maxmemory.`,
  );
}
