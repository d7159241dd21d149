import type { LockCall, Receiver } from '../engine/caller.js';
import { MAX_PENDING_CALLS, tooManyCalls } from '../engine/callers.js';
import { type Grant, type Holder, OVER_MAX_HOLD } from '../engine/claim.js';
import { claimIdOf } from '../engine/claim-ids.js';
import { CROWD } from '../engine/deadlines.js';
import type { Standing } from '../engine/errand-line.js';
import { FINISHING } from '../engine/errands.js';
import type { Emit, EngineEvents } from '../engine/events.js';
import { PauseMeter } from '../engine/pause-meter.js';
import type { EngineListings, EnginePort, EngineRequests } from '../engine/port.js';
import { turnsAway } from '../engine/turn-away.js';
import type { Settings } from '../kit/settings.js';
import type { Guarantees } from '../store/guarantees.js';
import { onAbort } from '../util/abort.js';
import { systemClock } from '../util/clock.js';
import { elapsed, hrtime } from '../util/elapsed.js';
import { closed, type LockError, NOT_RENEWED, PassingFault } from '../util/errors.js';
import { Intake } from './intake.js';
import { type Facts, onceInARow, packError, type ToMain, type ToWorker, unpackError } from './messages.js';
import { type Origin, type Recipe, toRecipe } from './origin.js';
import { ENDED } from './shared-times.js';
import { type LinkListener, WorkerLink } from './worker-link.js';

/** What has a slot: a call, then its hold, then the wait for the worker to let go of it. */
interface Occupant {
  waiting?: { name: string; call?: LockCall; startedAt: number; receiver: Receiver; end(): void };
  held?: { id: string; holder?: Holder };
  onFreed?: ((wasGone: boolean, error?: unknown) => void)[];
}

type Settle = { resolve(value: unknown): void; reject(error: unknown): void };

/** Why the worker ended a hold, for a handle that finds out from shared memory before the message is read. */
const WHY: Record<number, string> = {
  [ENDED.gone]: 'its claim is gone from the backend (evicted, expired, or lost in a restart)',
  [ENDED.maxBlock]: `${NOT_RENEWED}, because the event loop was blocked for longer than maxBlock`,
  [ENDED.maxHold]: OVER_MAX_HOLD,
};

/**
 * The engine, on a worker thread. A hold's deadline is read from shared memory, so it is right while this thread
 * has been too busy to read messages. If the worker dies, its holds are lost, and the next call starts another.
 */
export class ThreadedEngine implements EnginePort, LinkListener {
  readonly #recipe: Recipe;
  readonly #settings: Settings;
  readonly #emit: Emit;
  readonly #intake: Intake;
  /** Of this thread. Made at first use, so that a provider which failed to start leaves no timer. */
  #pauses: PauseMeter | undefined;
  readonly #slots = new Map<number, Occupant>();
  readonly #slotsById = new Map<string, number>();
  readonly #requests = new Map<number, Settle>();
  readonly #unpack = onceInARow(unpackError);
  #link: WorkerLink | undefined;
  #facts: Facts | undefined;
  #starting: Settle | undefined;
  #serial = 0;
  #watching = false;
  #state: 'open' | 'closing' | 'closed' = 'open';

  private constructor(recipe: Recipe, settings: Settings, emit: Emit) {
    this.#recipe = recipe;
    this.#settings = settings;
    this.#emit = emit;
    this.#intake = new Intake(settings.timeout);
  }

  /** Resolves when the worker has made its provider, which reaches no server. */
  static async start(origin: Origin | undefined, settings: Settings, emit: Emit): Promise<ThreadedEngine> {
    const engine = new ThreadedEngine(toRecipe(origin), settings, emit);
    await new Promise((resolve, reject) => {
      engine.#starting = { resolve, reject };
      engine.#linked();
    });
    return engine;
  }

  get guarantees(): Guarantees {
    return (this.#facts as Facts).guarantees;
  }

  get abilities(): Facts['abilities'] {
    return (this.#facts as Facts).abilities;
  }

  get ttl(): number {
    return (this.#facts as Facts).ttl;
  }

  get paused(): number {
    if (this.#state === 'closed') return 0;
    this.#pauses ??= new PauseMeter(systemClock, this.#settings.timeout);
    return this.#pauses.totalAt(elapsed());
  }

  readonly open = this.#forward('open');
  readonly read = this.#forward('read');
  readonly evict = this.#forward('evict');
  readonly mark = this.#forward('mark');
  readonly marked = this.#forwardStep('marked');
  readonly readMark = this.#forwardStep('readMark');
  readonly cancel = this.#forward('cancel');
  readonly unmark = this.#forward('unmark');
  readonly diagnose = this.#forward('diagnose');
  readonly purge = this.#forward('purge');
  readonly list = (prefix: string) => this.#scan('list', prefix) as ReturnType<EngineListings['list']>;
  readonly listMarks = (prefix: string) =>
    this.#scan('listMarks', prefix) as ReturnType<EngineListings['listMarks']>;

  acquire(call: LockCall, receiver: Receiver): void {
    if (this.#slots.size - this.#slotsById.size >= MAX_PENDING_CALLS) throw tooManyCalls();
    const { name, mode, permits, weight, label, wait, isTry, signal } = call;
    const { spent, waited, hasBegun, following, goesFirst } = call;
    const link = this.#linked();
    if (turnsAway(this.#intake, call, receiver)) return;
    const slot = link.takeSlot();
    const asked = {
      name,
      mode,
      permits,
      weight,
      label,
      wait,
      isTry,
      spent,
      waited,
      hasBegun,
      following,
      goesFirst,
      askedAt: hrtime(),
      parcel: link.parcel,
    };
    link.send({ do: 'acquire', slot, call: asked, abortable: !!signal });
    const uncount = this.#slots.size - this.#slotsById.size > CROWD ? this.#intake.count(asked) : undefined;
    const stopListening = onAbort(signal, () => link.send({ do: 'abort', slot }));
    const end = (): void => {
      stopListening();
      uncount?.();
    };
    this.#occupy(slot, { waiting: { name, call, startedAt: elapsed(), receiver, end } });
  }

  adopt(name: string, parkedId: string, receiver: Receiver): void {
    const link = this.#linked();
    const slot = link.takeSlot();
    link.send({ do: 'adopt', slot, name, parkedId });
    this.#occupy(slot, { waiting: { name, startedAt: elapsed(), receiver, end() {} } });
  }

  release(id: string, onDone: (wasGone: boolean) => void): void {
    this.#letGo(id, (slot) => ({ do: 'release', slot }), onDone);
  }

  withdraw(id: string, onDone: () => void = () => {}): void {
    this.#letGo(id, (slot) => ({ do: 'withdraw', slot }), onDone);
  }

  detach(id: string, parkedId: string, ms: number): Promise<boolean> {
    return new Promise((resolve, reject) => {
      const settle = (wasGone: boolean, error?: unknown): void => (error ? reject(error) : resolve(!wasGone));
      this.#letGo(id, (slot) => ({ do: 'detach', slot, parkedId, ms }), settle);
    });
  }

  async isStored({ id, name }: Grant): Promise<boolean> {
    return (await this.read(name, FINISHING)).some((stored) => claimIdOf(stored.id) === id);
  }

  explainExpiry({ deadline }: Grant): string {
    const causes = 'the backend was silent or failing, or the whole process was frozen';
    // A deadline can pass here a moment before the worker has written why it was not moved.
    const code = deadline >= 0 && this.#link?.isPastMaxBlock ? ENDED.maxBlock : deadline;
    return WHY[code] ?? `${NOT_RENEWED}, because ${causes}`;
  }

  watchConnection(watching: boolean): void {
    this.#watching = watching;
    this.#link?.send({ do: 'watchConnection', watching });
  }

  rejectWaiters(): void {
    this.#state = 'closing';
    this.#link?.send({ do: 'rejectWaiters' });
  }

  async close(): Promise<void> {
    if (this.#link)
      await this.#request((id) => ({ do: 'request', id, method: 'close', args: [] })).catch(() => {});
    this.#state = 'closed';
    this.#pauses?.stop();
    const link = this.#link;
    this.#abandonAll('its provider was closed', closed());
    await Promise.all([link?.terminate(), this.#intake.endings.settle()]);
  }

  received(message: ToMain): void {
    if ('slot' in message) this.#onSlot(message, this.#slots.get(message.slot) as Occupant);
    else if (message.is === 'answer') {
      const request = this.#requests.get(message.id);
      this.#requests.delete(message.id);
      if (message.error) request?.reject(this.#unpack(message.error));
      else request?.resolve(message.value);
    } else if (message.is === 'facts') {
      this.#facts = message.facts;
      this.#starting?.resolve(undefined);
      this.#starting = undefined;
    } else if (message.is === 'event') {
      const detail = { ...message.detail, ...(message.error && { error: unpackError(message.error) }) };
      this.#emit(message.event, detail as EngineEvents[keyof EngineEvents]);
    } else if (message.is === 'credentials') this.#sendCredentials(message.id);
    else if (message.is === 'warning')
      process.emitWarning(message.message, { type: message.name, code: message.code });
    else {
      void this.#link?.terminate();
      this.#abandonAll('its worker thread failed', unpackError(message.error));
    }
    this.#holdProcess();
  }

  crashed(why: string): void {
    const message = `The worker thread that keeps the locks has died (${why}). The next call starts another.`;
    this.#abandonAll(
      `the worker thread that renewed it has died (${why})`,
      new PassingFault('LOCK_UNAVAILABLE', message),
    );
  }

  #linked(): WorkerLink {
    if (this.#state === 'closed') throw closed();
    if (this.#link === undefined) {
      this.#link = new WorkerLink(this.#recipe, this.#settings, this);
      if (this.#watching) this.watchConnection(true);
    }
    return this.#link;
  }

  /** As without a thread, only a claim or a call keeps the process alive. */
  #holdProcess(): void {
    this.#link?.holdProcess(this.#slots.size + this.#requests.size > 0 || this.#starting !== undefined);
  }

  #occupy(slot: number, occupant: Occupant): void {
    this.#slots.set(slot, occupant);
    this.#holdProcess();
  }

  #vacate(slot: number, { waiting, held }: Occupant): void {
    waiting?.end();
    if (held) this.#slotsById.delete(held.id);
    this.#slots.delete(slot);
    this.#link?.freeSlot(slot);
  }

  #onSlot(message: Extract<ToMain, { slot: number }>, occupant: Occupant): void {
    const { waiting, held, onFreed } = occupant;
    if (message.is === 'granted') this.#deliver(message, occupant);
    else if (message.is === 'expiring') held?.holder?.warnOfDeadline();
    else if (message.is === 'lost') {
      const cause = message.cause && (unpackError(message.cause) as LockError);
      if (message.why === undefined) held?.holder?.expire(cause);
      else held?.holder?.lose(message.why, cause);
    } else {
      this.#vacate(message.slot, occupant);
      if (message.is === 'freed') {
        const error = message.error && unpackError(message.error);
        for (const callback of onFreed ?? []) callback(message.wasGone, error);
      } else if (waiting?.call?.signal?.aborted) waiting.receiver.failed(waiting.call.signal.reason);
      else if (message.is === 'failed') waiting?.receiver.failed(this.#unpack(message.error));
      else if (message.is === 'busy') waiting?.receiver.busy();
      else if (waiting) this.#askAgain(waiting);
    }
  }

  /** A grant may have crossed an abort or `close`, or have run out while this thread was blocked. */
  #deliver({ slot, id, token, sharing }: Extract<ToMain, { is: 'granted' }>, occupant: Occupant): void {
    const { times } = this.#link as WorkerLink;
    const waiting = occupant.waiting as NonNullable<Occupant['waiting']>;
    const { name, call, receiver } = waiting;
    const held: Occupant['held'] = { id };
    waiting.end();
    occupant.waiting = undefined;
    occupant.held = held;
    this.#slotsById.set(id, slot);
    const deliveredAt = elapsed();
    const lapsed = call !== undefined && times.read(slot, 'deadline') <= deliveredAt;
    if (lapsed || call?.signal?.aborted || this.#state !== 'open') {
      this.withdraw(id, () => this.#askAgain(waiting));
      return;
    }
    // Once the hold has ended, its slot may be another's.
    const isMine = (): boolean => occupant.onFreed === undefined;
    const grant: Grant = {
      ...sharing,
      id,
      name,
      deliveredAt,
      get deadline() {
        return isMine() ? times.read(slot, 'deadline') : ENDED.gone;
      },
      endBy(time) {
        if (isMine()) times.write(slot, 'limit', time);
      },
    };
    held.holder = receiver.granted(grant, token);
  }

  #askAgain({ call, startedAt, receiver }: NonNullable<Occupant['waiting']>): void {
    try {
      call?.signal?.throwIfAborted();
      if (call === undefined || this.#state !== 'open') throw closed();
      this.acquire(
        { ...call, hasBegun: true, wait: Math.max(0, startedAt + call.wait - elapsed()) },
        receiver,
      );
    } catch (error) {
      receiver.failed(error);
    }
  }

  /** Sends only the first of several requests to end one hold. */
  #letGo(
    id: string,
    message: (slot: number) => ToWorker,
    onFreed: (wasGone: boolean, error?: unknown) => void,
  ): void {
    const slot = this.#slotsById.get(id);
    const occupant = slot === undefined ? undefined : this.#slots.get(slot);
    if (slot === undefined || occupant === undefined) onFreed(true);
    else if (occupant.onFreed) occupant.onFreed.push(onFreed);
    else {
      occupant.onFreed = [onFreed];
      this.#link?.send(message(slot));
    }
  }

  #forward<M extends keyof EngineRequests>(method: M): EngineRequests[M] {
    const forward = (...args: unknown[]): Promise<unknown> =>
      this.#request((id) => ({ do: 'request', id, method, args }));
    return forward as EngineRequests[M];
  }

  /** The worker may be behind with its messages. */
  #forwardStep<M extends 'marked' | 'readMark'>(method: M): EngineRequests[M] {
    const forward = (name: string, standing?: Standing): Promise<unknown> =>
      new Promise((resolve, reject) => {
        const { parcel } = this.#linked();
        if (standing && turnsAway(this.#intake, standing, { failed: reject })) return;
        const step = standing && { ...standing, askedAt: hrtime(), parcel };
        const uncount = step && this.#requests.size > CROWD ? this.#intake.count(step) : undefined;
        this.#request((id) => ({ do: 'request', id, method, args: [name, step] }))
          .finally(uncount)
          .then(resolve, reject);
      });
    return forward as EngineRequests[M];
  }

  #request(message: (id: number) => ToWorker): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const id = this.#serial++;
      this.#linked().send(message(id));
      this.#requests.set(id, { resolve, reject });
      this.#holdProcess();
    });
  }

  async *#scan(method: keyof EngineListings, prefix: string): AsyncIterable<unknown> {
    const scan = this.#serial++;
    const link = this.#linked();
    try {
      for (;;) {
        // Another worker would start from the beginning.
        if (this.#link !== link)
          throw this.#state === 'closed'
            ? closed()
            : new PassingFault('LOCK_UNAVAILABLE', 'The worker thread died during a listing.');
        const next = (await this.#request((id) => ({
          do: 'next',
          id,
          scan,
          method,
          prefix,
        }))) as IteratorResult<unknown>;
        if (next.done) return;
        yield next.value;
      }
    } finally {
      link.send({ do: 'endScan', scan });
    }
  }

  #sendCredentials(id: number): void {
    const link = this.#link;
    this.#settings.credentials?.().then(
      (value) => link?.send({ do: 'credentials', id, value }),
      (error: unknown) => link?.send({ do: 'credentials', id, error: packError(error) }),
    );
  }

  /** The worker is gone. Its claims end with their leases. */
  #abandonAll(why: string, error: unknown): void {
    const occupants = [...this.#slots.values()];
    const requests = [...this.#requests.values(), ...(this.#starting ? [this.#starting] : [])];
    this.#link = undefined;
    this.#starting = undefined;
    for (const collection of [this.#slots, this.#slotsById, this.#requests]) collection.clear();
    for (const { waiting, held, onFreed } of occupants) {
      waiting?.end();
      waiting?.receiver.failed(error);
      held?.holder?.lose(why);
      for (const callback of onFreed ?? []) callback(false, error);
    }
    for (const request of requests) request.reject(error);
  }
}
