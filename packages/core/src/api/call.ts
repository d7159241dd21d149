import type { LockCall } from '../engine/caller.js';
import { invalid, quote } from '../util/errors.js';
import { checkName, checkText, MAX_NAME_BYTES } from '../util/names.js';
import { readDuration, readInteger, show } from '../util/values.js';
import { type AsPart, type Budget, PART } from './budget.js';
import type { AcquireOptions, RunOnceOptions } from './types.js';

/** One request for a lock, validated and with its defaults. */
export interface Call extends LockCall {
  readonly maxHold: number | undefined;
  readonly reentrant: boolean;
  /** Set if it is one step of a longer call. */
  readonly budget: Budget | undefined;
}

export interface CallDefaults {
  readonly wait: number;
  readonly reentrant: boolean;
}

const MAX_PERMITS = 1_000_000;
const MAX_LABEL_BYTES = 256;
const MAX_REMEMBER = 3650 * 86_400_000;
const TRY_OPTIONS = ['signal', 'mode', 'permits', 'weight', 'label', 'maxHold', 'reentrant'];
const ACQUIRE_OPTIONS = ['wait', ...TRY_OPTIONS];
const RUN_ONCE_OPTIONS = ['remember', 'wait', 'signal', 'key', 'keep', 'label', 'maxHold', 'reentrant'];

export function readCall(
  name: string,
  options: (AcquireOptions & AsPart) | undefined,
  defaults: CallDefaults,
  isTry = false,
): Call {
  checkName(name);
  checkOptions(options, ACQUIRE_OPTIONS);
  const { wait, signal, weight, label, maxHold, reentrant = defaults.reentrant } = options ?? {};
  const permits =
    options?.permits === undefined ? undefined : readInteger(options.permits, 'permits', 1, MAX_PERMITS);
  const mode = options?.mode ?? (permits === undefined ? 'exclusive' : 'shared');
  if (mode !== 'exclusive' && mode !== 'shared') {
    throw invalid(`mode must be exclusive or shared, not ${show(mode)}.`);
  }
  if (mode === 'exclusive' && permits !== undefined) {
    throw invalid('permits makes a lock shared, so it cannot go with mode exclusive.');
  }
  if (typeof reentrant !== 'boolean')
    throw invalid(`reentrant must be true or false, not ${show(reentrant)}.`);
  checkSignal(signal);
  if (label !== undefined) checkText(label, 'A label', MAX_LABEL_BYTES);
  return {
    name,
    mode,
    permits,
    weight: weight === undefined ? undefined : readWeight(weight, permits),
    label: label || undefined,
    wait: wait === undefined ? defaults.wait : readDuration(wait, 'wait'),
    signal,
    maxHold: maxHold === undefined ? undefined : readDuration(maxHold, 'maxHold', 1),
    reentrant,
    isTry,
    budget: options?.[PART]?.budget,
    following: options?.[PART]?.following,
  };
}

/** Undefined for the default, so that such a claim is stored as one with no weight. */
function readWeight(given: unknown, permits: number | undefined): number | undefined {
  if (permits === undefined && given !== 1)
    throw invalid('weight is a share of the permits, so it needs permits.');
  const weight = readInteger(given, 'weight', 1, permits ?? 1);
  return weight > 1 ? weight : undefined;
}

export function readTry(
  name: string,
  options: Omit<AcquireOptions, 'wait'> | undefined,
  defaults: CallDefaults,
): Call {
  checkOptions(options, TRY_OPTIONS);
  return readCall(name, options, { wait: 0, reentrant: defaults.reentrant }, true);
}

export function readRunOnce(
  name: string,
  options: RunOnceOptions,
  defaults: CallDefaults,
): { call: Call; key: string | undefined; keep: boolean; remember: number } {
  checkOptions(options, RUN_ONCE_OPTIONS);
  const { key, keep = false, remember, wait = 0, ...rest } = options ?? {};
  checkKey(key);
  if (typeof keep !== 'boolean') throw invalid(`keep must be true or false, not ${show(keep)}.`);
  return {
    call: readCall(name, { ...rest, wait }, defaults, true),
    key,
    keep,
    remember: Math.ceil(readDuration(remember, 'remember', 1, MAX_REMEMBER)),
  };
}

export function checkKey(key: unknown): void {
  if (key === '') throw invalid('A key cannot be empty. To remember the name alone, leave it out.');
  if (key !== undefined) checkText(key, 'A key', MAX_NAME_BYTES);
}

export function checkOptions(options: unknown, known: readonly string[]): void {
  if (options === undefined) return;
  if (typeof options !== 'object' || options === null) {
    throw invalid(`Options must be an object, not ${show(options)}. Known options: ${known.join(', ')}.`);
  }
  for (const key in options) {
    if (known.includes(key)) continue;
    throw invalid(
      key === 'ttl'
        ? 'ttl belongs to the provider: pass it to connect(), or as lock.ttl in the URL. To bound one hold, use maxHold.'
        : `Unknown option ${quote(key)}. Known here: ${known.join(', ')}.`,
    );
  }
}

export function checkSignal(signal: unknown): void {
  if (signal !== undefined && !(signal instanceof AbortSignal)) {
    throw invalid(`signal must be an AbortSignal, not ${show(signal)}.`);
  }
}

export function checkFunction(value: unknown, label: string): void {
  if (typeof value !== 'function') throw invalid(`${label} must be a function, not ${show(value)}.`);
}
