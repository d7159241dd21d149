import { isUtf8 } from 'node:buffer';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { invalid, quote } from '@anylock/core/adapter';
import { attempt } from './attempt.js';

const ENV = '/usr/bin/env';
const SHELL_NAME = /^[a-z_]\w*$/i;

/** A shell drops some variables and rewrites others. A route says what to give it, so that `exec "$@"` delivers them. */
export type Route = (
  command: string[],
  variables: Map<string, string>,
) => { words: string[]; env: NodeJS.ProcessEnv };

/** The strings as the kernel has them, where it shows them. */
function rawStrings(file: 'cmdline' | 'environ'): Buffer[] | undefined {
  const strings = attempt(() => readFileSync(`/proc/self/${file}`, 'latin1').split('\0'));
  return strings?.map((text) => Buffer.from(text, 'latin1'));
}

/** Node reads a byte that is not UTF-8 as U+FFFD, and cannot hand the byte on. */
function findGarbled(texts: string[], raw: Buffer[] | undefined): string | undefined {
  return raw
    ? raw.find((bytes) => !isUtf8(bytes))?.toString()
    : texts.find((text) => text.includes('\uFFFD'));
}

export function checkArguments(): void {
  const garbled = findGarbled(process.argv, rawStrings('cmdline'));
  if (garbled === undefined) return;
  throw invalid(`The argument ${quote(garbled)} is not UTF-8, and would be changed. Put it in a script.`);
}

/** By name. `process.env` hides some variables, such as those whose name is a number. */
export function readEnvironment(): Map<string, string> {
  const raw = rawStrings('environ');
  const entries = raw?.map(String) ?? Object.entries(process.env).map((entry) => entry.join('='));
  const garbled = findGarbled(entries, raw)?.split('=')[0];
  if (garbled !== undefined)
    throw invalid(`The variable ${quote(garbled)} is not UTF-8, and would be changed. Unset it with env -u.`);
  const pairs = entries.map((entry) => /^([^=]+)=(.*)$/s.exec(entry)).filter((match) => match !== null);
  return new Map(pairs.map(([, name = '', value = '']) => [name, value]));
}

/** Puts each `NAME=value` under a neutral name, which no shell drops or rewrites. */
function wrap(variables: [string, string][]): Record<string, string> {
  return Object.fromEntries(variables.map((variable, index) => [`ANYLOCK_${index}`, variable.join('=')]));
}

/** `env -S` unwraps every variable by itself, so no value shows in `ps`. */
const throughEnv: Route = (command, variables) => {
  const env = wrap([...variables]);
  const references = Object.keys(env).map((name) => `\${${name}}`);
  return { words: [ENV, '-S', `-i -- ${references.join(' ')}`, ...command], env };
};

/** Only the variables that a shell may drop are wrapped. For an instant they are arguments of `env`. */
export const throughShell: Route = (command, variables) => {
  const wrapped = wrap([...variables].filter(([name]) => !SHELL_NAME.test(name)));
  const env = { ...Object.fromEntries(variables), ...wrapped };
  const names = Object.keys(wrapped);
  if (names.length === 0) return { words: command, env };
  const options = [...names.map((name) => `-u ${name}`), '--', ...names.map((name) => `"$${name}"`)];
  return { words: ['/bin/sh', '-c', `exec ${ENV} ${options.join(' ')} "$@"`, 'anylock', ...command], env };
};

export function chooseRoute(file: string, variables: Map<string, string>): Route {
  // BusyBox's env has no -S.
  if (!file.includes('='))
    return spawnSync(ENV, ['-S', `-i -- ${ENV}`]).status === 0 ? throughEnv : throughShell;
  // env would take this command for one more variable.
  const lost = [...variables.keys()].find((name) => !SHELL_NAME.test(name));
  if (lost === undefined) return throughShell;
  throw invalid(`The variable ${quote(lost)} cannot be passed to a command with "=" in its name.`);
}
