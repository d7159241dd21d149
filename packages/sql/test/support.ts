import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { createRequire } from 'node:module';
import { inspect, promisify } from 'node:util';
import { Fleet, GUARANTEES, type Target, Trial } from '@anylock/conformance';
import type { LockError } from '@anylock/core';
import type { Topology } from '@anylock/testbed';
import type { Knex } from 'knex';
import { expect, type TestContext } from 'vitest';

export function dialectOf(url: string): 'postgres' | 'mysql' | 'sqlite' {
  if (url.startsWith('sqlite:')) return 'sqlite';
  return url.startsWith('postgres') ? 'postgres' : 'mysql';
}

export const knexFor: (url: string, config?: Knex.Config) => Knex =
  createRequire(__filename)('./knex-for.cjs');

/** A new database with nothing in it, on the same server or in the same folder. */
export async function emptyDatabase(url: string): Promise<string> {
  const name = `empty_${randomBytes(4).toString('hex')}`;
  if (dialectOf(url) === 'sqlite') return `${url}-${name}`;
  await run(url, `CREATE DATABASE ${name}`);
  return withParts(url, { pathname: name });
}

export async function run(url: string, ...statements: string[]): Promise<void> {
  const knex = knexFor(url, { pool: { min: 0, max: 1 } });
  try {
    for (const statement of statements) await knex.raw(statement);
  } finally {
    await knex.destroy();
  }
}

/** Runs a script as an administrator would, and resolves with its notices. */
export async function psql(url: string, script: string): Promise<string> {
  const running = promisify(execFile)('psql', ['-X', '-v', 'ON_ERROR_STOP=1', url]);
  running.child.stdin?.end(script);
  return (await running).stderr;
}

export async function pgDump(url: string, ...options: string[]): Promise<string> {
  return (await promisify(execFile)('pg_dump', [...options, url])).stdout;
}

/** A knex that is destroyed when the test ends. */
export function knexIn({ onTestFinished }: TestContext, url: string, config?: Knex.Config): Knex {
  const knex = knexFor(url, config);
  onTestFinished(() => knex.destroy());
  return knex;
}

/** Strikes each fault under load, and checks the history. */
export function survive(topology: Topology): Promise<void> {
  return Trial.run(targetFor(topology.url), async (trial) => {
    const fleet = await Fleet.start(trial, { size: 2, proxy: false });
    for (const fault of Object.values(topology.faults)) {
      await fault();
      await fleet.progress();
    }
    expect(await fleet.finish()).toEqual([]);
  });
}

export function targetFor(url: string, knex?: Knex): Target {
  const dialect = dialectOf(url);
  const namesIn = (table: string, namespace: string): Promise<string[]> =>
    (knex as Knex)(table).where('name', 'like', `${namespace}/%`).pluck('name');
  return {
    url,
    module: `${__dirname}/../../connect`,
    guarantees: GUARANTEES[dialect],
    // For an emulated server, on which a new connection can take longer than the suite's own ttl allows.
    ttl: Number(process.env.ANYLOCK_TEST_TTL) || undefined,
    reach: dialect === 'sqlite' ? 'host' : 'network',
    stored:
      knex &&
      (async (namespace) => [
        ...(await namesIn('anylock_claims', namespace)),
        ...(await namesIn('anylock_marks', namespace)),
      ]),
  };
}

/** The same server, with some parts of the URL changed. */
export function withParts(url: string, parts: Partial<URL>): string {
  return Object.assign(new URL(url), parts).href;
}

/** The error that a call must fail with, having checked that it does not show the password. */
export async function failure(call: Promise<unknown>, password = 'hunter2'): Promise<LockError> {
  const error = await call.then(
    () => expect.unreachable('the call succeeded'),
    (thrown: LockError) => thrown,
  );
  expect(inspect(error, { depth: 10, showHidden: true })).not.toContain(password);
  return error;
}
