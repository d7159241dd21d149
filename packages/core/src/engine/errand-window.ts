import type { Clock } from '../util/clock.js';

/** How many errands may be out: at first, at least, and at most unless the store says otherwise. */
export const SIZE = { first: 64, least: 16, most: 512 };
/** No more are sent while kept results of this many bytes are on their way, since batches may share their link. */
const MAX_BYTES = 2 ** 21;
/** In timeouts. It can double before it hears of that, so it must stop growing well short of one. */
const [QUICK, SLOW] = [1 / 3, 1 / 2];
/**
 * So many are sent to a partition before timers get their turn. A near server answers as fast as a dear driver can ask, so a turn of the
 * event loop could otherwise last a second, and deadlines and renewals would be that late.
 */
const PER_TURN = 128;

/** Counts the errands that are out, and finds how many of them the store can answer in good time. */
export class ErrandWindow {
  readonly #clock: Pick<Clock, 'after' | 'faked'>;
  readonly #onRoom: () => void;
  readonly #timeout: number;
  readonly #most: () => number | undefined;
  #size = SIZE.first;
  #out = 0;
  #bytes = 0;
  #inTurn = 0;

  constructor(
    clock: Pick<Clock, 'after' | 'faked'>,
    timeout: number,
    most: () => number | undefined,
    onRoom: () => void,
  ) {
    this.#clock = clock;
    this.#onRoom = onRoom;
    this.#timeout = timeout;
    this.#most = most;
  }

  get hasRoom(): boolean {
    if (this.#inTurn >= PER_TURN) return false;
    return this.#out < Math.min(this.#size, this.#most() ?? SIZE.most) && this.#bytes < MAX_BYTES;
  }

  sent(bytes: number): void {
    this.#out++;
    this.#bytes += bytes;
    // Early, so that a steady stream never has to wait for it.
    if (++this.#inTurn !== PER_TURN / 2) return;
    // A unit test that fakes time gives real timers no turn.
    if (this.#clock.faked?.()) this.#inTurn = 0;
    else this.#clock.after(1, () => this.#nextTurn());
  }

  /** Only a window that is full learns that it may grow, and an empty one starts over. */
  ended(bytes: number, took: number): void {
    if (took > SLOW * this.#timeout) this.#size = Math.max(this.#size - 1, SIZE.least);
    else if (took < QUICK * this.#timeout && this.#out >= this.#size) this.#size++;
    this.#bytes -= bytes;
    if (--this.#out === 0) this.#size = SIZE.first;
  }

  #nextTurn(): void {
    this.#inTurn = 0;
    this.#onRoom();
  }
}
