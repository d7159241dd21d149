import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { GUARANTEES, type Target, until } from '@anylock/conformance';
import type { LockError, LockProvider } from '@anylock/core';
import { createEtcdLockProvider } from '@anylock/etcd';
import { Etcd3, type IKeyValue } from 'etcd3';
import { expect, onTestFinished, vi } from 'vitest';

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

/** Checks come by the clock, so on a slow machine they would count time and not load. */
export function withoutPeriodicChecks(): void {
  const { prototype } = require('../../core/dist/engine/claims.js').Claims;
  const { systemClock } = require('../../core/dist/util/clock.js');
  const { after } = systemClock;
  const { wake } = prototype;
  let inTimer = false;
  const spies = [
    vi.spyOn(systemClock, 'after').mockImplementation((ms, task) =>
      after.call(systemClock, ms, () => {
        inTimer = true;
        (task as () => void)();
        inTimer = false;
      }),
    ),
    vi.spyOn(prototype, 'wake').mockImplementation(function (this: unknown, id) {
      if (!inTimer) wake.call(this, id);
    }),
  ];
  onTestFinished(() => {
    for (const spy of spies) spy.mockRestore();
  });
}

/**
 * Stops the periodic checks and the providers' clock. The function returned moves that on by `ms`, checks each claim
 * that has been told to wait and still does, and gives the answers in the order in which they began to wait.
 * With `count` it checks only the first so many.
 */
export function checkByHand(): (ms?: number, count?: number) => Promise<string[]> {
  withoutPeriodicChecks();
  const { systemClock } = require('../../core/dist/util/clock.js');
  let now = systemClock.now();
  const clock = vi.spyOn(systemClock, 'now').mockImplementation(() => now);
  const { prototype } = require('../../core/dist/engine/claims.js').Claims;
  const { answered } = prototype;
  const waiting = new Map<{ id: string; state: string }, { wake(id: string): void }>();
  const asked = new Map<unknown, (state: string) => void>();
  const spy = vi.spyOn(prototype, 'answered').mockImplementation(function (this: never, ...args) {
    const [claim, , { state }] = args as [never, string, { state: string }];
    answered.apply(this, args);
    if (state === 'waiting') waiting.set(claim, this);
    asked.get(claim)?.(state);
  });
  onTestFinished(() => {
    for (const each of [spy, clock]) each.mockRestore();
  });
  return (ms = 0, count = Infinity) => {
    now += ms;
    return Promise.all(
      [...waiting]
        .filter(([{ state }]) => state === 'waiting')
        .slice(0, count)
        .map(([claim, claims]) => {
          claims.wake(claim.id);
          return new Promise<string>((resolve) => asked.set(claim, resolve));
        }),
    );
  };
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
