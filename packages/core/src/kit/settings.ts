import { hostname } from 'node:os';
import { invalid, quote } from '../util/errors.js';
import { checkText } from '../util/names.js';
import { duration, flag, integer, type Reader, show } from '../util/values.js';
import { readCredentials } from './credentials.js';
import type { LockUrl } from './url.js';

const DAY = 86_400_000;
export const LONGEST_TTL = DAY;

const CORE_READERS = {
  ttl: duration(30_000, 100, LONGEST_TTL),
  wait: duration(60_000, 0, Infinity),
  timeout: duration(5000, 10, DAY),
  namespace(value: unknown = 'anylock', label: string): string {
    const text = typeof value === 'string' ? value.trim() : '';
    if (/^[A-Za-z0-9][\w.-]{0,63}$/.test(text)) return text;
    throw invalid(
      `${label} must be 1 to 64 letters, digits, "_", "-" or ".", starting with a letter or digit, not ${show(value)}.`,
    );
  },
  owner(value: unknown = `${hostname()}:${process.pid}`, label: string): string {
    checkText(value, label, 256);
    return value;
  },
  // Backends whose tokens follow the clock in microseconds need the rest of the safe range.
  tokenOffset: integer(0, 0, 6e15),
  lazy: flag(false),
  reentrant: flag(false),
  credentials: readCredentials,
  thread: flag(false),
  maxBlock: duration(600_000, 100, DAY),
};

type Readers = Record<string, Reader<unknown>>;
type Values<R extends Readers> = { readonly [K in keyof R]: ReturnType<R[K]> };

export type Settings = Values<typeof CORE_READERS>;

/**
 * A provider's settings from its options and its URL's `lock.*` parameters; the options win.
 * `extra` names the adapter's own settings.
 */
export function readSettings<R extends Readers = Record<never, never>>(
  options: object | undefined,
  url?: LockUrl,
  extra?: R,
): Settings & Values<R> {
  if (options !== undefined && (typeof options !== 'object' || options === null)) {
    throw invalid(`Provider options must be an object, not ${show(options)}.`);
  }
  const readers: Readers = { ...CORE_READERS, ...extra };
  const names = Object.keys(readers);
  const spelt = (key: string): string | undefined =>
    names.find((name) => name.toLowerCase() === key.toLowerCase());
  const given = new Map<string, unknown>();

  for (const key of url?.params.keys() ?? []) {
    const name = spelt(key);
    // `timeout` alone may be the driver's.
    if (name && name !== 'timeout') throw invalid(`In a URL, write lock.${name} in place of ${key}.`);
  }
  for (const [key, value] of url?.lockParams ?? []) {
    const name = spelt(key);
    if (!name)
      throw invalid(`Unknown URL parameter ${quote(`lock.${key}`)}. Known: lock.${names.join(', lock.')}.`);
    given.set(name, value);
  }
  for (const [key, value] of Object.entries(options ?? {})) {
    if (!names.includes(key))
      throw invalid(`Unknown provider option ${quote(key)}. Known: ${names.join(', ')}.`);
    if (value !== undefined) given.set(key, value);
  }
  const entries = Object.entries(readers).map(([name, read]) => [name, read(given.get(name), name)]);
  return Object.fromEntries(entries) as Settings & Values<R>;
}
