import { checkName, checkText, hashName } from '../util/names.js';
import { readInteger } from '../util/values.js';

/**
 * The lock name of the segment, out of `count`, that `key` falls in: `NAME:N`, where N is the 32-bit FNV-1a
 * hash of the key's UTF-8 text, modulo `count`.
 */
export function stripe(name: string, key: string | number | bigint, count: number): string {
  checkName(name);
  const text = typeof key === 'number' || typeof key === 'bigint' ? String(key) : key;
  checkText(text, "stripe's key", Infinity);
  const segment = `${name}:${hashName(text) % readInteger(count, "stripe's count", 1, 2 ** 32)}`;
  checkName(segment);
  return segment;
}
