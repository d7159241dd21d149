import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { GUARANTEES, type Target, until } from '@anylock/conformance';
import type { LockError, LockProvider } from '@anylock/core';
import { createEtcdLockProvider } from '@anylock/etcd';
import { Etcd3, type IKeyValue } from 'etcd3';
import { expect } from 'vitest';

/** A plain client, for looking at the server and for playing the application or the operator. */
export function clientOf(url: string, auth?: { username: string; password: string }): Etcd3 {
  return new Etcd3({ hosts: url.replace(/^etcd:\/\//, '').split(','), auth });
}

/** A provider whose disposal does not wait for the locks that a test leaves held. */
export async function open(...args: Parameters<typeof createEtcdLockProvider>): Promise<LockProvider> {
  const locks = await createEtcdLockProvider(...args);
  return Object.assign(locks, { [Symbol.asyncDispose]: () => locks.close({ grace: 0 }) });
}

export function targetOf(url: string): Target {
  return {
    url,
    module: `${__dirname}/../../connect`,
    guarantees: GUARANTEES.etcd,
    async stored(namespace) {
      const client = clientOf(url);
      const keys = await client
        .getAll()
        .prefix(`${namespace}/`)
        .keys()
        .finally(() => client.close());
      return keys.filter((key) => key !== `${namespace}/format` && key !== `${namespace}/evicted`);
    },
  };
}

/** The one claim that is stored under a name. */
export async function storedClaim(client: Etcd3, namespace: string, name: string): Promise<IKeyValue> {
  const { kvs } = await client.getAll().prefix(`${namespace}/claims/${name}/`).exec();
  expect(kvs).toHaveLength(1);
  return kvs[0] as IKeyValue;
}

/** Unlike a trial's own way, this needs no provider, whose watch would come and go as it rests. */
export function untilStored(client: Etcd3, namespace: string, name: string, count: number): Promise<unknown> {
  const stored = (): Promise<number> => client.getAll().prefix(`${namespace}/claims/${name}/`).count();
  return until(`${name} has ${count} claims`, async () => (await stored()) === count);
}

/** Runs `body` in a process of its own, and waits for that to end by itself. */
export function runAlone(url: string, body: string): Promise<{ stdout: string; stderr: string }> {
  const script = `const { createEtcdLockProvider: create } = require(process.argv[1]); const url = process.argv[2]; ${body}`;
  return promisify(execFile)(process.execPath, ['-e', script, `${__dirname}/..`, url], { timeout: 30_000 });
}

/** What a call rejects with. */
export function failureOf(call: Promise<unknown>): Promise<LockError> {
  return call.then(
    () => expect.unreachable('The call succeeded'),
    (error: LockError) => error,
  );
}

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}
