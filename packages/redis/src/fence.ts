import type { Lock } from '@anylock/core';
import { invalid, quote, staleToken } from '@anylock/core/adapter';
import type { RedisClient } from './config.js';
import { isCluster, isIoClient, isNodeRedis, keyPrefixOf } from './driver.js';
import { FENCED_CALL } from './lua/fence.js';

/** A lock from any backend. */
export type Fence = Pick<Lock, 'name' | 'token'>;

type RedisValue = string | number | Buffer;

/** Lua cannot pass on many more. */
const MAX_ARGUMENTS = 7000;

/** `SET key value`, unless a holder with a higher token has written to that key: then it throws `LOCK_LOST`. */
export async function fencedSet(
  redis: RedisClient,
  lock: Fence,
  key: string,
  value: RedisValue,
): Promise<void> {
  await fencedCall(redis, lock, 'SET', key, value);
}

/** As `fencedSet`, for any command whose one key is its first argument. Resolves with the command's reply. */
export async function fencedCall(
  redis: RedisClient,
  lock: Fence,
  command: string,
  key: string,
  ...args: RedisValue[]
): Promise<unknown> {
  if (!isIoClient(redis) && !isNodeRedis(redis)) {
    throw invalid(
      'A fenced write needs a client of ioredis, iovalkey or node-redis as its first argument, and no pipeline or MULTI.',
    );
  }
  const token = lock?.token;
  if (!Number.isSafeInteger(token) || typeof lock.name !== 'string')
    throw invalid('A fenced write needs a lock, or its name and token, as its second argument.');
  if (typeof command !== 'string' || command === '')
    throw invalid('A fenced call needs the name of a command, such as HSET.');
  if (typeof key !== 'string' || key === '')
    throw invalid('A fenced write needs a key that is a non-empty string.');
  if (args.length > MAX_ARGUMENTS) throw invalid(`A fenced write takes at most ${MAX_ARGUMENTS} arguments.`);
  // The driver would store these as "" or "[object Object]".
  if (args.some((arg) => typeof arg !== 'string' && typeof arg !== 'number' && !Buffer.isBuffer(arg)))
    throw invalid('A fenced write takes strings, numbers and Buffers as values.');

  const keys = [key, fenceKey(key, keyPrefixOf(redis), isCluster(redis))];
  const values = [token, command, ...args].map((value) =>
    typeof value === 'number' ? String(value) : value,
  );
  const reply = isIoClient(redis)
    ? await redis.eval(FENCED_CALL, keys.length, ...keys, ...values)
    : await (redis.options?.legacyMode ? redis.v4 : redis).eval(FENCED_CALL, { keys, arguments: values });
  const [written, result] = reply as [number | string, unknown];
  if (Number(written) === 0) throw staleToken({ name: lock.name, token }, Number(result));
  return result;
}

/** Where a key's highest token is kept: in the same Cluster slot, also once the driver has added its prefix. */
function fenceKey(key: string, prefix: string, clustered: boolean): string {
  const whole = prefix + key;
  if (!/[{}]/.test(whole)) return `${key}:anylock-fence{${whole}}`;
  if (clustered && !/^[^{]*\{[^}]+\}/.test(whole))
    throw invalid(
      `On a Cluster, a fenced key with braces needs a hash tag such as {id}; ${quote(whole)} has none.`,
    );
  return `${key}:anylock-fence`;
}
