import type { Receiver } from '../engine/caller.js';
import { type Grant, type Holder, OVER_MAX_HOLD } from '../engine/claim.js';
import type { EnginePort } from '../engine/port.js';
import { elapsed } from '../util/elapsed.js';
import type { LockError } from '../util/errors.js';
import { onceInARow, packError, type ToMain, type ToWorker } from './messages.js';
import type { Pulse } from './pulse.js';
import { ENDED, SharedTimes } from './shared-times.js';

type SlotMessage = Extract<ToWorker, { slot: number }>;

/** The reason with which a wait is given up for the main thread's block. */
const BLOCKED = Symbol('blocked');
/** The main thread has the real reason. To make one for each of many calls would hold up renewals. */
const ABORTED = 'aborted';

/**
 * On the worker: the calls and holds of the main thread. Two rules keep `held` right there, whatever it is doing:
 *
 * 1. A deadline is written to shared memory only after the store has confirmed it.
 * 2. A hold is ended in shared memory before its claim is withdrawn.
 */
export class ServedHolds {
  readonly times = new SharedTimes();
  /** What to add to this thread's clock to get the main thread's. */
  offset = 0;
  readonly #engine: EnginePort;
  readonly #pulse: Pulse;
  readonly #send: (message: ToMain) => void;
  readonly #pack = onceInARow(packError);
  readonly #waits = new Map<number, AbortController>();
  readonly #grants = new Map<number, Grant>();
  /** The slots of `#grants` that nobody has ended. */
  readonly #live = new Set<number>();
  /** Aborts every wait that has no signal of its own. Making a signal for each is slow. */
  #block = new AbortController();

  constructor(engine: EnginePort, pulse: Pulse, send: (message: ToMain) => void) {
    this.#engine = engine;
    this.#pulse = pulse;
    this.#send = send;
  }

  handle(message: SlotMessage): void {
    const { slot } = message;
    if (message.do === 'acquire') {
      const controller = message.abortable ? new AbortController() : this.#block;
      const receiver = this.#receiver(slot);
      if (message.abortable) this.#waits.set(slot, controller);
      try {
        this.#engine.acquire({ ...message.call, signal: controller.signal }, receiver);
      } catch (error) {
        receiver.failed(error);
      }
    } else if (message.do === 'adopt')
      this.#engine.adopt(message.name, message.parkedId, this.#receiver(slot));
    else if (message.do === 'abort') this.#waits.get(slot)?.abort(ABORTED);
    else this.#letGo(message);
  }

  /** Does for a blocked main thread what its timers would. Call it often. */
  tick(): void {
    if (!this.#pulse.isBlocked) return;
    const now = elapsed() + this.offset;
    const stopped = this.#pulse.isPastMaxBlock;
    for (const slot of this.#live) {
      if (this.times.read(slot, 'limit') <= now) this.#end(slot, ENDED.maxHold, OVER_MAX_HOLD);
      else if (stopped && this.times.read(slot, 'deadline') <= now) this.#end(slot, ENDED.maxBlock);
    }
    if (!stopped) return;
    // Each of these would be granted in turn, and keep others out for a ttl.
    for (const controller of [this.#block, ...this.#waits.values()]) controller.abort(BLOCKED);
    this.#block = new AbortController();
  }

  #receiver(slot: number): Receiver {
    const answer = (message: ToMain): void => {
      this.#waits.delete(slot);
      this.#send(message);
    };
    return {
      granted: (grant, token) => {
        const { id, mode, permits, weight } = grant;
        this.#grants.set(slot, grant);
        this.#live.add(slot);
        this.#publish(slot, grant);
        answer({ is: 'granted', slot, id, token, sharing: { mode, permits, weight } });
        return this.#holder(slot, grant);
      },
      busy: () => answer({ is: 'busy', slot }),
      failed: (error) =>
        answer(error === BLOCKED ? { is: 'again', slot } : { is: 'failed', slot, error: this.#pack(error) }),
    };
  }

  #holder(slot: number, grant: Grant): Holder {
    const isLive = (): boolean => this.#grants.get(slot) === grant && this.#live.has(slot);
    return {
      lose: (why, cause) => isLive() && this.#end(slot, ENDED.gone, why, cause),
      expire: (cause) => isLive() && this.#end(slot, ENDED.expired, undefined, cause),
      warnOfDeadline: () => isLive() && this.#send({ is: 'expiring', slot }),
      // Past `maxBlock` the hold ends at the last deadline that it was shown, which it may have counted on.
      renewed: () => isLive() && !this.#pulse.isPastMaxBlock && this.#publish(slot, grant),
    };
  }

  #publish(slot: number, { deadline }: Grant): void {
    this.times.write(slot, 'deadline', Math.max(deadline + this.offset, 0));
  }

  #end(slot: number, code: number, why?: string, cause?: LockError): void {
    this.#live.delete(slot);
    this.times.write(slot, 'deadline', code);
    this.#send({ is: 'lost', slot, why, cause: cause && packError(cause) });
    this.#engine.withdraw((this.#grants.get(slot) as Grant).id);
  }

  #letGo(message: SlotMessage): void {
    const { slot } = message;
    const { id } = this.#grants.get(slot) as Grant;
    const wasLive = this.#live.delete(slot);
    this.#grants.delete(slot);
    const freed = (wasGone: boolean): void => this.#send({ is: 'freed', slot, wasGone });
    // A hold that ended here, just after the main thread last looked, must hand the lock to nobody.
    if (message.do === 'withdraw' || !wasLive) this.#engine.withdraw(id, () => freed(true));
    else if (message.do !== 'detach') this.#engine.release(id, freed);
    else
      this.#engine.detach(id, message.parkedId, message.ms).then(
        (detached) => freed(!detached),
        (error: unknown) => this.#send({ is: 'freed', slot, wasGone: false, error: packError(error) }),
      );
  }
}
