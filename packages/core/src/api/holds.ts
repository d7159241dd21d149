import type { Receiver } from '../engine/caller.js';
import type { EnginePort } from '../engine/port.js';
import type { Settings } from '../kit/settings.js';
import { unlessAborted } from '../util/abort.js';
import type { Clock } from '../util/clock.js';
import { aboutLock, closed, hasCode, refused, unsupported, withCallersStack } from '../util/errors.js';
import { Fifo } from '../util/fifo.js';
import { charge, soFar } from './budget.js';
import type { Call } from './call.js';
import { outsideScopes } from './context.js';
import type { Events } from './events.js';
import { Handle } from './handle.js';
import { Hold, type HoldHost } from './hold.js';
import { Scope } from './scope.js';
import type { Statistics } from './traits.js';
import type { Lock, Work } from './types.js';

/** A provider's holds: takes them, from the engine or by re-entry, runs work in them, and ends them at `close`. */
export class Holds implements HoldHost {
  readonly engine: EnginePort;
  readonly settings: Settings;
  readonly events: Events;
  readonly clock: Clock;
  readonly #open = new Fifo<Hold>();
  #held = 0;
  #waiting = 0;
  readonly #closing = new AbortController();
  #closed: Promise<void> | undefined;
  #onNoneOpen: (() => void) | undefined;

  constructor(engine: EnginePort, settings: Settings, events: Events, clock: Clock) {
    this.settings = settings;
    this.engine = engine;
    this.events = events;
    this.clock = clock;
  }

  /** Aborts when `close` is called, before any grace. */
  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  get statistics(): Statistics {
    const oldest = this.#open.first?.grant.deliveredAt;
    return {
      held: this.#held,
      waiting: this.#waiting,
      oldestHold: oldest === undefined ? 0 : this.clock.now() - oldest,
    };
  }

  checkOpen(): void {
    if (this.#closed) throw closed();
  }

  /** The scope around the caller whose hold this call will share, if any. */
  scopeToJoin(call: Call): Scope | undefined {
    const scope = call.reentrant ? Scope.find(this, call.name) : undefined;
    scope?.checkJoin(call);
    return scope;
  }

  /** Only a try is ever answered with null. A call that `needsTurn` in a `joined` hold waits for it. */
  take(call: Call, joined?: Scope, needsTurn = false): Promise<Hold | null> {
    const start = (): Promise<Hold | null> => {
      call.signal?.throwIfAborted();
      return joined ? this.#join(call, joined, needsTurn) : this.#queue(call);
    };
    const observed = this.events.wanted('acquired') || this.events.wanted('failed');
    return observed ? this.#observe(call, (joined?.depth ?? 0) + 1, start) : start();
  }

  /** A nested handle only adds a reference, except under a permit: there it must count, so it takes a turn. */
  async acquire(read: () => Call): Promise<Lock | null> {
    const call = read();
    const joined = this.scopeToJoin(call);
    const needsTurn = joined !== undefined && call.permits !== undefined;
    let hold: Hold | null;
    try {
      hold = await this.take(call, joined, needsTurn);
    } catch (error) {
      throw failureOf(call, error);
    }
    const depth = (joined?.depth ?? 0) + 1;
    return hold && new Handle(hold, depth, needsTurn ? { turn: new Scope(hold, joined) } : undefined);
  }

  /** `call` gives the name and `maxHold`. The rest is the detached claim's. */
  async adopt(call: Call, parkedId: string): Promise<Lock> {
    this.checkOpen();
    const { backend, transfer } = this.engine.guarantees;
    if (!transfer)
      throw unsupported(`${backend} has no detached locks. Adopt on the backend that issued the ticket.`);
    const start = (): Promise<Hold | null> =>
      this.#receive(call, (receiver) => this.engine.adopt(call.name, parkedId, receiver));
    try {
      return new Handle((await this.#observe(call, 1, start)) as Hold, 1);
    } catch (error) {
      throw failureOf(call, error);
    }
  }

  /** Takes a lock and gives it back, with no events. Only a real grant shows that a full or read-only server is not. */
  async check(call: Call): Promise<void> {
    const hold = await this.#queue(call).catch((error: unknown) => Promise.reject(aboutCall(call, error)));
    if (hold === null)
      throw refused(`${this.engine.guarantees.backend} did not grant a lock that nobody holds.`);
    await hold.dropReference();
  }

  /** A step of a call that comes before `take`, and is refused, cancelled and reported as that would be. */
  async before<T>(call: Call, step: () => Promise<T>): Promise<T> {
    const startedAt = this.clock.now();
    try {
      this.checkOpen();
      return await unlessAborted(call.signal, step);
    } catch (cause) {
      const error = aboutCall(call, cause);
      this.events.emit('failed', { name: call.name, waitTime: this.clock.now() - startedAt, error });
      throw failureOf(call, error);
    }
  }

  /** Runs `work`, and then drops the reference to the hold that `take` gave. */
  async run<T>(call: Call, hold: Hold, joined: Scope | undefined, work: Work<T>): Promise<T> {
    const scope = call.reentrant ? new Scope(hold, joined) : undefined;
    const lock = new Handle(hold, scope?.depth ?? 1);
    let value: T;
    try {
      hold.throwIfLost();
      value = await (scope ? scope.run(() => work(lock)) : work(lock));
    } catch (error) {
      scope?.end();
      // The work's own error comes before a loss.
      await lock.release().catch(() => {});
      throw error;
    }
    scope?.end();
    await lock.release();
    return value;
  }

  register(hold: Hold): () => void {
    this.#held++;
    const place = this.#open.push(hold);
    return () => {
      this.#held--;
      this.#open.remove(place);
      if (this.#open.first === undefined) this.#onNoneOpen?.();
    };
  }

  /** A later call with a shorter grace brings the end forward. */
  async close(grace: number): Promise<void> {
    if (this.#closed === undefined) {
      this.#closed = new Promise<void>((resolve) => {
        this.#onNoneOpen = resolve;
        if (this.#open.first === undefined) resolve();
      }).then(() => this.engine.close());
      this.engine.rejectWaiters();
      outsideScopes(() => this.#closing.abort(closed()));
    }
    const endHolds = (): void => {
      for (const hold of [...this.#open]) hold.lose('its provider was closed');
    };
    const timer = (this.clock.faked?.() ?? this.clock).after(grace, endHolds);
    if (grace === 0) endHolds();
    await this.#closed;
    timer.cancel();
  }

  #queue(call: Call): Promise<Hold | null> {
    this.checkOpen();
    if (call.permits !== undefined) this.#checkCounting(call);
    const { budget } = call;
    if (budget === undefined) return this.#receive(call, (receiver) => this.engine.acquire(call, receiver));
    const step = { ...call, ...soFar(budget), goesFirst: budget.spent > 0 };
    return charge(budget, call.wait, this, () =>
      this.#receive(call, (receiver) => this.engine.acquire(step, receiver)),
    );
  }

  #checkCounting({ weight }: Call): void {
    const { backend, permits } = this.engine.guarantees;
    if (!permits)
      throw unsupported(`${backend} cannot count permits safely. Use another backend for semaphores.`);
    if (weight !== undefined && !this.engine.abilities.weights)
      throw unsupported(`The ${backend} adapter does not store weights. Use another backend, or no weight.`);
  }

  #receive(call: Call, start: (receiver: Receiver) => void): Promise<Hold | null> {
    return new Promise((resolve, reject) => {
      start({
        granted: (grant, token) => {
          this.#waiting--;
          const hold = new Hold(this, grant, token, call);
          resolve(hold);
          return hold;
        },
        busy: () => {
          this.#waiting--;
          resolve(null);
        },
        failed: (error) => {
          this.#waiting--;
          reject(error);
        },
      });
      this.#waiting++;
    });
  }

  async #join(call: Call, scope: Scope, needsTurn: boolean): Promise<Hold | null> {
    const { hold } = scope;
    hold.addReference();
    try {
      if (needsTurn) await scope.takeTurn(call);
      return hold;
    } catch (error) {
      await hold.dropReference().catch(() => {});
      if (call.isTry && hasCode(error, 'LOCK_TIMEOUT')) return null;
      throw error;
    }
  }

  /** Emits in the caller's async context, so that a tracer finds the caller's span. */
  async #observe(call: Call, depth: number, start: () => Promise<Hold | null>): Promise<Hold | null> {
    const { events, clock } = this;
    const { name, mode } = call;
    const startedAt = clock.now();
    try {
      const hold = await start();
      const waitTime = clock.now() - startedAt;
      if (hold)
        events.emit('acquired', {
          name,
          mode: depth > 1 ? mode : hold.grant.mode,
          token: hold.token,
          depth,
          waitTime,
        });
      else events.emit('failed', { name, waitTime });
      return hold;
    } catch (cause) {
      const error = aboutCall(call, cause);
      events.emit('failed', { name, waitTime: clock.now() - startedAt, error });
      throw error;
    }
  }
}

/** The reason of the caller's own signal is not ours to change. */
function aboutCall(call: Call, error: unknown): unknown {
  return error === call.signal?.reason ? error : aboutLock(error, call.name);
}

/** For the `catch` around a wait for a lock. A copy that is made here has the caller's stack already. */
export function failureOf(call: Call, error: unknown): unknown {
  const own = aboutCall(call, error);
  return own === error && error !== call.signal?.reason ? withCallersStack(error) : own;
}
