import { invalid, quote } from './errors.js';

export const MAX_NAME_BYTES = 512;
const PLAIN = /^[\w:-]*$/;

export function checkName(name: unknown): asserts name is string {
  if (name === '') throw invalid('A lock name cannot be empty.');
  checkText(name, 'A lock name', MAX_NAME_BYTES);
}

export function checkText(text: unknown, what: string, maxBytes: number): asserts text is string {
  if (typeof text !== 'string') {
    throw invalid(`${what} must be a string, not ${text === null ? 'null' : typeof text}.`);
  }
  // UTF-8 turns every lone surrogate into the same character, which would merge different names.
  if (!text.isWellFormed())
    throw invalid(`${what} must be valid Unicode; ${quote(text)} has a lone surrogate.`);
  if (text.length * 3 > maxBytes && Buffer.byteLength(text) > maxBytes) {
    throw invalid(`${what} may have ${maxBytes} UTF-8 bytes; ${quote(text)} has ${Buffer.byteLength(text)}.`);
  }
}

/** A name as one path segment: all but `A-Z a-z 0-9 _ - :` is percent-encoded. A prefix stays a prefix. */
export function encodeName(name: string): string {
  if (PLAIN.test(name)) return name;
  return encodeURIComponent(name)
    .replace(/[.!~*'()]/g, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`)
    .replaceAll('%3A', ':');
}

export function decodeName(segment: string): string {
  return decodeURIComponent(segment);
}

/** 32-bit FNV-1a of the UTF-8 bytes. Stored layouts and `stripe` depend on it, so it can never change. */
export function hashName(name: string): number {
  let hash = 0x811c9dc5;
  const bytes = PLAIN.test(name) ? name : Buffer.from(name).toString('latin1');
  for (let index = 0; index < bytes.length; index++)
    hash = Math.imul(hash ^ bytes.charCodeAt(index), 0x01000193);
  return hash >>> 0;
}
