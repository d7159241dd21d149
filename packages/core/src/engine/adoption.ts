import { SilenceTimer } from '../kit/silence.js';
import type { HoldOff, LockStore, StoredClaim } from '../store/contract.js';
import type { Clock } from '../util/clock.js';
import { type LockError, lost, quote, refused } from '../util/errors.js';
import type { Receiver } from './caller.js';
import type { ClaimView, Grant, Holder, Waiter } from './claim.js';
import { claimIdOf } from './claim-ids.js';
import type { Claims } from './claims.js';
import { type Errands, WRITING } from './errands.js';
import type { Gateway } from './gateway.js';

export interface AdoptionHost {
  readonly clock: Clock;
  readonly timeout: number;
  readonly gateway: Pick<Gateway, 'explain'>;
  readonly errands: Pick<Errands, 'run'>;
  readonly claims: Pick<Claims, 'expect' | 'adopted' | 'abandon'>;
}

/**
 * Makes a detached claim one of this provider's:
 *
 * 1. It reads the claim, for its token and how it shares.
 * 2. The store gives it an id of ours, in one step. So only one adopter finds it, and no waiter sees a gap.
 * 3. It is renewed, and delivered like any other grant: only if admitted, and with a lease that we can count on.
 *
 * After a failure it is withdrawn, since nobody can say whether step 2 took place.
 */
export class Adoption implements Waiter {
  readonly #name: string;
  readonly #receiver: Receiver;
  readonly #host: AdoptionHost;
  readonly #onEnd: () => void;
  readonly #timer: SilenceTimer;
  #claim: ClaimView | undefined;
  #error: unknown;
  #ended = false;

  constructor(name: string, receiver: Receiver, host: AdoptionHost, onEnd: () => void) {
    this.#name = name;
    this.#receiver = receiver;
    this.#host = host;
    this.#onEnd = onEnd;
    this.#timer = new SilenceTimer(
      () => host.timeout,
      () =>
        this.fail(
          host.gateway.explain(this.#error ?? new Error('the adopted claim was not renewed in time')),
        ),
      host.clock,
    );
  }

  async run(parkedId: string): Promise<void> {
    const { errands, claims } = this.#host;
    try {
      const queue = await errands.run(this.#name, (store) => store.read(this.#name));
      const stored: StoredClaim | undefined = queue.find(({ id }) => claimIdOf(id) === parkedId);
      if (this.#ended) return;
      if (stored?.token === undefined) throw this.#taken;
      const claim = claims.expect({ ...stored, name: this.#name }, stored.token, this);
      this.#claim = claim;
      const adopt = async (store: LockStore): Promise<unknown> =>
        !this.#ended && store.adopt?.(parkedId, claim);
      if (!(await errands.run(this.#name, adopt, { ...WRITING, stage: 'holding', hasBegun: true })))
        throw this.#taken;
      if (this.#ended) return;
      this.#timer.sent();
      claims.adopted(claim.id);
    } catch (error) {
      this.fail(error);
    }
  }

  ready(grant: Grant, token: number): Holder {
    this.#end();
    return this.#receiver.granted(grant, token);
  }

  busy({ holdOffReason = 'still shows another claim ahead of it' }: HoldOff): void {
    this.#error = refused(
      `Lock ${quote(this.#name)} was not adopted: the backend ${holdOffReason}. Acquire it afresh.`,
    );
  }

  gone(): void {
    this.fail(this.#taken);
  }

  trouble(error: unknown): void {
    this.#error = error;
  }

  fail(error: unknown): void {
    if (this.#ended) return;
    this.#end();
    if (this.#claim) this.#host.claims.abandon(this.#claim.id, () => this.#receiver.failed(error));
    else this.#receiver.failed(error);
  }

  get #taken(): LockError {
    return lost(this.#name, 'its ticket has been used or has run out, or its claim is gone from the backend');
  }

  #end(): void {
    this.#ended = true;
    this.#timer.stop();
    this.#onEnd();
  }
}
