import { invalid, quote } from './errors.js';

/** Checks one setting, given in code or as a URL's text, and supplies its default. */
export type Reader<T> = (value: unknown, label: string) => T;

const UNITS: Record<string, number> = { '': 1, ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** Milliseconds from a number, or from text such as `10000`, `10s` or `1.5 h`. */
export function readDuration(value: unknown, label: string, min = 0, max = Infinity): number {
  const ms = typeof value === 'string' ? durationFromText(value) : value;
  if (typeof ms !== 'number' || Number.isNaN(ms)) {
    throw invalid(`${label} must be a duration such as 500ms, 10s or 10000, not ${show(value)}.`);
  }
  if (ms < min) throw invalid(`${label} must be at least ${min} ms, not ${ms} ms.`);
  if (ms > max) throw invalid(`${label} must be at most ${max} ms, not ${ms} ms.`);
  return ms;
}

function durationFromText(text: string): number {
  const [, amount, unit = ''] =
    /^(-?\d*\.?\d+|infinity) ?(ms|s|m|h|d)?$/.exec(text.trim().toLowerCase()) ?? [];
  return (amount === 'infinity' ? Infinity : Number(amount)) * (UNITS[unit] ?? NaN);
}

export function readInteger(value: unknown, label: string, min: number, max: number): number {
  const number = typeof value === 'string' && value.trim() !== '' ? Number(value) : value;
  if (typeof number !== 'number' || !Number.isInteger(number) || number < min || number > max) {
    throw invalid(`${label} must be a whole number from ${min} to ${max}, not ${show(value)}.`);
  }
  return number;
}

export function duration(fallback: number, min: number, max: number): Reader<number> {
  return (value, label) => Math.ceil(readDuration(value ?? fallback, label, min, max));
}

export function integer<F extends number | undefined>(
  fallback: F,
  min: number,
  max: number,
): Reader<number | F> {
  return (value, label) => (value === undefined ? fallback : readInteger(value, label, min, max));
}

/** The first choice is the default. */
export function choice<const T extends string>(...choices: [T, ...T[]]): Reader<T> {
  return (value = choices[0], label) => {
    const chosen = choices.find((option) => option === String(value).trim().toLowerCase());
    if (chosen === undefined) throw invalid(`${label} must be ${choices.join(' or ')}, not ${show(value)}.`);
    return chosen;
  };
}

export function flag(fallback: boolean): Reader<boolean> {
  return (value = fallback, label) => {
    const text = String(value).trim().toLowerCase();
    if (text === 'true' || text === '1') return true;
    if (text === 'false' || text === '0') return false;
    throw invalid(`${label} must be true or false, not ${show(value)}.`);
  };
}

export function show(value: unknown): string {
  if (typeof value === 'string') return quote(value);
  if (typeof value === 'function') return 'a function';
  return typeof value === 'object' && value !== null ? 'an object' : String(value);
}
