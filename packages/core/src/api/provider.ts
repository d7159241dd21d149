import { Engine, type StoreFactory } from '../engine/engine.js';
import type { Settings } from '../kit/settings.js';
import { countAdmitted } from '../store/admission.js';
import type { Finding, StoredClaim } from '../store/contract.js';
import { type Clock, systemClock } from '../util/clock.js';
import { checkName, checkText, MAX_NAME_BYTES } from '../util/names.js';
import { readDuration } from '../util/values.js';
import { checkFunction, checkOptions, readCall, readTry } from './call.js';
import { Events } from './events.js';
import type { Hold } from './hold.js';
import { Holds } from './holds.js';
import { runOnce } from './run-once.js';
import { Scope } from './scope.js';
import { type Snapshot, TRAITS, type WithTraits } from './traits.js';
import type { Lock, LockEvents, LockProvider, LockState } from './types.js';

/** Puts the engine in front of a store and, unless `lazy` is set, opens it. */
export async function createLockProvider(
  createStore: StoreFactory,
  settings: Settings,
  clock: Clock = systemClock,
): Promise<LockProvider> {
  const events = new Events();
  const engine = new Engine(createStore, settings, clock, (event, detail) =>
    events.emit(event, detail as LockEvents[typeof event]),
  );
  const holds = new Holds(engine, events, clock);

  async function snapshot(name: string): Promise<Snapshot> {
    checkName(name);
    holds.checkOpen();
    const queue = await engine.read(name);
    const state = toState(name, queue);
    const ids = new Map(state.holders.map((holder, index) => [holder, queue[index]?.id]));
    return {
      state,
      evict: (holders) =>
        engine.evict(
          name,
          holders.flatMap((holder) => ids.get(holder) ?? []),
        ),
    };
  }

  // No method uses `this`, so the provider works through a Proxy, spread or destructured.
  const provider: WithTraits = {
    get guarantees() {
      return engine.guarantees;
    },
    acquire: (name, options) => holds.acquire(() => readCall(name, options, settings)) as Promise<Lock>,
    tryAcquire: (name, options) => holds.acquire(() => readTry(name, options, settings)),
    async withLock(name, work, options) {
      const call = readCall(name, options, settings);
      checkFunction(work, 'work');
      const joined = holds.scopeToJoin(call);
      return await holds.run(call, (await holds.take(call, joined, true)) as Hold, joined, work);
    },
    runOnce: (name, work, options) => runOnce(holds, settings, name, work, options),
    inspect: async (name) => (await snapshot(name)).state,
    async *list(prefix = '') {
      checkText(prefix, 'A prefix', MAX_NAME_BYTES);
      holds.checkOpen();
      for await (const { name, claims } of engine.list(prefix)) yield toState(name, claims);
    },
    async forceRelease(name) {
      const { state, evict } = await snapshot(name);
      return evict(state.holders);
    },
    on: (event, listener) => events.on(event, listener),
    async close(options) {
      checkOptions(options, ['grace']);
      await holds.close(readDuration(options?.grace ?? engine.ttl, 'grace'));
    },
    [Symbol.asyncDispose]: () => provider.close(),
    [TRAITS]: {
      wait: settings.wait,
      reentrant: settings.reentrant,
      closing: holds.closing,
      snapshot,
      holds: (name) => Scope.find(holds, name) !== undefined,
      async diagnose() {
        const findings = await engine.diagnose();
        return { ttl: engine.ttl, findings: [compareTtls(settings.ttl, engine.ttl), ...findings] };
      },
      purge: () => engine.purge(),
    },
  };

  try {
    if (!settings.lazy) await engine.open();
    return provider;
  } catch (error) {
    await holds.close(0);
    throw error;
  }
}

function toState(name: string, queue: StoredClaim[]): LockState {
  const claims = queue.map(({ owner, mode, since }) => ({ owner, mode, since: new Date(since) }));
  const holders = claims.splice(0, countAdmitted(queue));
  return { name, holders, waiters: claims };
}

function compareTtls(asked: number, granted: number): Finding {
  // Rounding up to whole seconds is no cause for alarm.
  const differs = granted < asked || granted >= asked + 1000;
  const fix = `Set lock.ttl to ${granted}, or change the server's limits on a session's length.`;
  return { subject: 'ttl', detail: `asked for ${asked} ms, granted ${granted} ms`, ...(differs && { fix }) };
}
