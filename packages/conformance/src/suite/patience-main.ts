import assert from 'node:assert/strict';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { workerData } from 'node:worker_threads';
import { type LockProvider, type ProviderOptions, switchable } from '@anylock/core';
import { interceptConnections } from '../kit/intercept.js';
import type { FaultProxy } from '../kit/proxy.js';
import { openTarget, type Target } from '../kit/target.js';
import { collect } from '../kit/trial.js';

export interface Script {
  readonly scene: 'connecting' | 'idle';
  /** For how long the event loop stands still. */
  readonly pause: number;
  readonly target: Pick<Target, 'url' | 'module'>;
  readonly options: ProviderOptions;
}

const { scene, pause, target, options }: Script = workerData;
const STAGES = 5;
const providers: LockProvider[] = [];
const outcomes: Promise<string[]>[] = [];

/** Each sort of first call, and whether it was answered rightly. Another process holds `taken`. */
const CALLS = {
  acquire: async (locks) => (await locks.acquire('free')).held,
  withLock: (locks) => locks.withLock('work', (lock) => lock.held),
  tryAcquire: async (locks) => !(await switchable(locks, () => 'bypass-on-outage').tryAcquire('taken')),
  runOnce: async (locks) => (await locks.runOnce('job', () => {}, { remember: 1000 })).ran,
  inspect: async (locks) => (await locks.inspect('taken')).holders.length === 1,
  list: async (locks) => (await collect(locks.list('taken'))).length === 1,
  forceRelease: async (locks) => (await locks.forceRelease('unused')) === 0,
} satisfies Record<string, (locks: LockProvider) => Promise<boolean>>;

async function open(lazy = false): Promise<LockProvider> {
  const locks = await openTarget(target, { ...options, lazy });
  providers.push(locks);
  return locks;
}

function expectRight(what: string, call: Promise<boolean>): void {
  const judged = call.then((right) => (right ? [] : [`${what}: a wrong answer, or a bypass`]));
  outcomes.push(judged.catch((error) => [`${what}: ${error}`]));
}

/** Stops in the check phase, so that overdue timers run before any socket is read. */
async function standStill(): Promise<void> {
  await nextTurn();
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
}

/** Providers start one after another on a slow link, so that the one pause finds each at a different stage. */
async function connecting(proxy: FaultProxy): Promise<void> {
  await open(); // Loads the driver, which would spoil the measurement.
  proxy.delay(25);
  const startedAt = performance.now();
  await open();
  const gap = (performance.now() - startedAt) / STAGES;
  for (let stage = STAGES - 1; stage >= 0; stage--) {
    const lazy = await open(true);
    expectRight(`connect at stage ${stage}`, open().then(CALLS.tryAcquire));
    expectRight(`a lazy try at stage ${stage}`, CALLS.tryAcquire(lazy));
    expectRight(`a lazy inspect at stage ${stage}`, CALLS.inspect(lazy));
    if (stage > 0) await sleep(gap);
  }
  await standStill();
}

async function idle(proxy: FaultProxy): Promise<void> {
  const calls: (() => void)[] = [];
  for (const [sort, call] of Object.entries(CALLS)) {
    const locks = await open();
    await locks.withLock(`before ${sort}`, () => locks.inspect('taken'));
    calls.push(() => expectRight(sort, call(locks)));
  }
  proxy.forget();
  await standStill();
  for (const call of calls) call();
}

// A failure is thrown out of the thread, to the case that started it.
interceptConnections().then(async (proxy) => {
  await { connecting, idle }[scene](proxy);
  const failures = (await Promise.all(outcomes)).flat();
  await Promise.all(providers.map((locks) => locks.close({ grace: 0 })));
  assert.ok(failures.length === 0, failures.join('\n'));
  process.exit();
});
