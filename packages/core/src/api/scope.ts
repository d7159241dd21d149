import { anyOf, onAbort } from '../util/abort.js';
import { at } from '../util/clock.js';
import { invalid, LockError, quote } from '../util/errors.js';
import { Fifo } from '../util/fifo.js';
import type { Call } from './call.js';
import { context } from './context.js';
import type { Hold, HoldHost } from './hold.js';

/** An exclusive hold, or one permit, is a place for one. So calls that join it run one at a time. */
function takesTurns({ grant }: Hold): boolean {
  return grant.mode === 'exclusive' || grant.permits !== undefined;
}

/** The extent of a re-entrant `withLock`'s work, in which re-entrant calls for the same name join its hold. */
export class Scope {
  readonly hold: Hold;
  readonly depth: number;
  /** The nearest scope around this one, on any name. */
  #outer: Scope | undefined;
  /** The scope on the same hold whose turn this one has. */
  readonly #lender: Scope | undefined;
  #open = true;
  /** This scope's own work, and the nested call that has its turn. */
  #running = 1;
  #turnTaken = false;
  #turnQueue: Fifo<() => void> | undefined;

  constructor(hold: Hold, joined: Scope | undefined) {
    this.hold = hold;
    this.depth = (joined?.depth ?? 0) + 1;
    this.#lender = takesTurns(hold) ? joined : undefined;
    this.#outer = Scope.#innermost();
  }

  /** The innermost open scope of this provider on this name around the caller. */
  static find(provider: HoldHost, name: string): Scope | undefined {
    for (let scope = Scope.#innermost(); scope; scope = scope.#outer) {
      scope.#outer = Scope.#firstOpen(scope.#outer);
      const { host, grant, released } = scope.hold;
      if (host === provider && grant.name === name && !released) return scope;
    }
    return undefined;
  }

  static #innermost(): Scope | undefined {
    return Scope.#firstOpen(context.getStore() as Scope | undefined);
  }

  /** Ended scopes are cut out of the chain, or jobs that each start the next would build an endless one. */
  static #firstOpen(start: Scope | undefined): Scope | undefined {
    let scope = start;
    while (scope && !scope.#open) scope = scope.#outer;
    return scope;
  }

  run<T>(work: () => T): T {
    return context.run(this, work);
  }

  end(): void {
    this.#open = false;
    this.#outer = Scope.#firstOpen(this.#outer);
    this.#finishOne();
  }

  /** Refuses a nested call that could only wait for its own caller. */
  checkJoin(call: Call): void {
    const { mode, permits, weight = 1 } = this.hold.grant;
    const held = `${quote(call.name)} is already held here`;
    if (call.mode === 'exclusive' && mode === 'shared') {
      throw invalid(`${held} in shared mode, which cannot be upgraded. Take it exclusively from the start.`);
    }
    if (call.permits !== permits) {
      throw invalid(`${held} with ${permits ?? 'no'} permits. A nested call must ask for the same.`);
    }
    if ((call.weight ?? 1) > weight) {
      throw invalid(`${held} with weight ${weight}. A nested call cannot ask for more.`);
    }
    if (call.maxHold !== undefined) {
      throw invalid(
        `${held}, so a nested call cannot set maxHold. Set it on the outer call, or use extend().`,
      );
    }
  }

  /** The turn returns when the nested call's scope ends. */
  async takeTurn(call: Call): Promise<void> {
    if (!takesTurns(this.hold)) return;
    if (!this.#turnTaken) {
      this.#turnTaken = true;
      this.#running++;
      return;
    }
    this.#turnQueue ??= new Fifo();
    const queue = this.#turnQueue;
    const clock = this.hold.host.clock.faked?.() ?? this.hold.host.clock;
    const until = clock.now() + call.wait;
    const ending = anyOf(call.signal, this.hold.signal);
    const { signal } = ending.controller;
    await new Promise<void>((resolve, reject) => {
      const leave = (settle: () => void): void => {
        queue.remove(place);
        timer.cancel();
        ending.detach();
        settle();
      };
      const message = `Waited ${call.wait} ms for ${quote(call.name)}; another nested call in this hold has it.`;
      const place = queue.push(() => leave(resolve));
      const timer = at(clock, until, () =>
        leave(() => reject(new LockError('LOCK_TIMEOUT', message, { lockName: call.name }))),
      );
      onAbort(signal, () => leave(() => reject(signal.reason)));
    });
  }

  /** A turn passes on only when work nested in it has ended too, awaited or not. */
  #finishOne(): void {
    const lender = this.#lender;
    if (--this.#running > 0 || lender === undefined) return;
    const next = lender.#turnQueue?.first;
    if (next) next();
    else {
      lender.#turnTaken = false;
      lender.#finishOne();
    }
  }
}
