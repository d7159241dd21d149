import { newClientId } from '../engine/claim-ids.js';
import { hidesWaiters, toClaimInfo } from '../engine/claim-info.js';
import { Engine, type StoreFactory } from '../engine/engine.js';
import type { Emit } from '../engine/events.js';
import { ENGINE, type EnginePort } from '../engine/port.js';
import type { Settings } from '../kit/settings.js';
import { singleFlight } from '../kit/single-flight.js';
import { countAdmitted } from '../store/admission.js';
import type { Finding, StoredClaim } from '../store/contract.js';
import type { Origin } from '../thread/origin.js';
import { ThreadedEngine } from '../thread/threaded-engine.js';
import { type Clock, systemClock } from '../util/clock.js';
import { aboutLock, withCallersStack } from '../util/errors.js';
import { checkName, checkText, MAX_NAME_BYTES } from '../util/names.js';
import { readDuration } from '../util/values.js';
import { checkFunction, checkKey, checkOptions, readCall, readTry } from './call.js';
import { Events } from './events.js';
import type { Hold } from './hold.js';
import { failureOf, Holds } from './holds.js';
import { forget, listMarks } from './marks.js';
import { runOnce } from './run-once.js';
import { Scope } from './scope.js';
import { readTicket } from './ticket.js';
import { type Snapshot, TRAITS, type WithTraits } from './traits.js';
import type { Lock, LockEvents, LockProvider, LockState } from './types.js';
import { watchHolders } from './watch.js';

/**
 * Puts the engine in front of a store and, unless `lazy` is set, opens it. For `thread: true` the settings need
 * an `origin`.
 */
export async function createLockProvider(
  createStore: StoreFactory,
  settings: Settings & { readonly origin?: Origin },
  clock: Clock = systemClock,
): Promise<LockProvider> {
  const events = new Events();
  const emit: Emit = (event, detail) => events.emit(event, detail as LockEvents[typeof event]);
  const engine = settings.thread
    ? await ThreadedEngine.start(settings.origin, settings, emit)
    : new Engine(createStore, settings, clock, emit);
  const holds = new Holds(engine, settings, events, clock);
  try {
    if (!settings.lazy) await engine.open();
    return provide(holds);
  } catch (error) {
    await holds.close(0);
    throw withCallersStack(error);
  }
}

function provide(holds: Holds): WithTraits & { readonly [ENGINE]: EnginePort } {
  const { engine, settings, events, clock } = holds;

  /** For a call that takes no lock. */
  async function ask<T>(name: string, request: () => Promise<T>): Promise<T> {
    checkName(name);
    try {
      holds.checkOpen();
      return await request();
    } catch (error) {
      throw withCallersStack(aboutLock(error, name));
    }
  }

  async function snapshot(name: string): Promise<Snapshot> {
    const queue = await ask(name, () => engine.read(name));
    const state = toState(name, queue, settings.tokenOffset);
    const ids = new Map(state.holders.map((holder, index) => [holder, queue[index]?.id]));
    return {
      state,
      evict: (holders) =>
        ask(name, () =>
          engine.evict(
            name,
            holders.flatMap((holder) => ids.get(holder) ?? []),
          ),
        ),
    };
  }

  const inspect = async (name: string): Promise<LockState> => (await snapshot(name)).state;
  const check = singleFlight(() =>
    holds.check(readTry(`anylock:check:${newClientId()}`, undefined, settings)),
  );
  const close: LockProvider['close'] = async (options) => {
    checkOptions(options, ['grace']);
    await holds.close(readDuration(options?.grace ?? engine.ttl, 'grace'));
  };

  // No method uses `this`, so the provider works through a Proxy, spread or destructured.
  return {
    get guarantees() {
      return engine.guarantees;
    },
    acquire: (name, options) => holds.acquire(() => readCall(name, options, settings)) as Promise<Lock>,
    tryAcquire: (name, options) => holds.acquire(() => readTry(name, options, settings)),
    async withLock(name, work, options) {
      const call = readCall(name, options, settings);
      checkFunction(work, 'work');
      const joined = holds.scopeToJoin(call);
      let hold: Hold;
      try {
        hold = (await holds.take(call, joined, true)) as Hold;
      } catch (error) {
        throw failureOf(call, error);
      }
      return await holds.run(call, hold, joined, work);
    },
    runOnce: (name, work, options) => runOnce(holds, settings, name, work, options),
    async forget(name, options) {
      checkOptions(options, ['key']);
      checkKey(options?.key);
      return await ask(name, () => forget(engine, name, options?.key));
    },
    async adopt(ticket, options) {
      const { name, parkedId } = readTicket(settings, ticket);
      checkOptions(options, ['maxHold']);
      return await holds.adopt(readCall(name, options, settings), parkedId);
    },
    inspect,
    watch: (name, options) => watchHolders(inspect, holds.closing, name, options, clock),
    async check() {
      try {
        await check();
      } catch (error) {
        throw withCallersStack(error);
      }
    },
    async *list(prefix = '') {
      checkText(prefix, 'A prefix', MAX_NAME_BYTES);
      holds.checkOpen();
      for await (const { name, claims } of engine.list(prefix))
        yield toState(name, claims, settings.tokenOffset);
    },
    async forceRelease(name) {
      const { state, evict } = await snapshot(name);
      return await evict(state.holders);
    },
    on(event, listener) {
      const stop = events.on(event, listener);
      if (event !== 'connected' && event !== 'disconnected') return stop;
      const update = (): void =>
        engine.watchConnection(
          !holds.closing.aborted && (events.wanted('connected') || events.wanted('disconnected')),
        );
      update();
      return () => {
        stop();
        update();
      };
    },
    close,
    [Symbol.asyncDispose]: () => close(),
    [ENGINE]: engine,
    [TRAITS]: {
      wait: settings.wait,
      reentrant: settings.reentrant,
      namespace: settings.namespace,
      closing: holds.closing,
      snapshot,
      holds: (name) => Scope.find(holds, name) !== undefined,
      statistics: () => holds.statistics,
      doneMarks(prefix) {
        checkText(prefix, 'A prefix', MAX_NAME_BYTES);
        holds.checkOpen();
        return listMarks(engine, prefix);
      },
      async diagnose() {
        const findings = await engine.diagnose();
        return { ttl: engine.ttl, findings: [compareTtls(settings.ttl, engine.ttl), ...findings] };
      },
      purge: () => engine.purge(),
    },
  };
}

function toState(name: string, queue: StoredClaim[], tokenOffset: number): LockState {
  const claims = queue.map((claim) => toClaimInfo(claim, tokenOffset));
  const holders = claims.splice(0, countAdmitted(queue));
  return {
    name,
    holders,
    waiters: claims,
    ...(hidesWaiters(queue, holders.length) && { moreWaiters: true }),
  };
}

function compareTtls(asked: number, granted: number): Finding {
  // Rounding up to whole seconds is no cause for alarm.
  const differs = granted < asked || granted >= asked + 1000;
  const fix = `Set lock.ttl to ${granted}, or change the server's limits on a session's length.`;
  return { subject: 'ttl', detail: `asked for ${asked} ms, granted ${granted} ms`, ...(differs && { fix }) };
}
