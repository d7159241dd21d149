import { randomBytes } from 'node:crypto';
import { Events } from '../api/events.js';
import type { Settings } from '../kit/settings.js';
import type { LockStore, StoreHost } from '../store/contract.js';
import type { Clock } from '../util/clock.js';
import { Claims } from './claims.js';
import { Link } from './link.js';
import { Timeouts } from './timeouts.js';
import { Waiters } from './waiters.js';
import { renewTimeout } from './watchdog.js';

export type StoreFactory = (host: StoreHost) => LockStore;

/** Joins one provider's parts to each other and to its store, and shuts them down in order. */
export class Engine {
  readonly settings: Settings;
  readonly clock: Clock;
  readonly timeouts: Timeouts;
  readonly events = new Events();
  readonly link: Link;
  readonly claims: Claims;
  readonly waiters: Waiters;
  closing = false;
  /** Holds in which `withLock` work is running. */
  #working = 0;
  #onWorkDone: (() => void) | undefined;

  constructor(createStore: StoreFactory, settings: Settings, clock: Clock) {
    this.settings = settings;
    this.clock = clock;
    this.timeouts = new Timeouts(clock, settings.timeout);
    const clientId = randomBytes(8).toString('hex');
    this.link = new Link(createStore(this.#host(clientId)), settings, this.timeouts);
    this.waiters = new Waiters(this);
    this.claims = new Claims(this.link, clock, settings, this.events, clientId, this.waiters);
  }

  countWork(change: 1 | -1): void {
    this.#working += change;
    if (this.#working === 0) this.#onWorkDone?.();
  }

  async close(grace: number): Promise<void> {
    this.closing = true;
    this.waiters.close();
    for (const { hold } of this.claims.all.values()) if (!hold?.working) hold?.endByClose();
    if (this.#working > 0) {
      await new Promise<void>((resolve) => {
        const timer = this.clock.after(grace, resolve);
        this.#onWorkDone = () => {
          timer.cancel();
          resolve();
        };
      });
    }
    for (const { hold } of this.claims.all.values()) hold?.endByClose();
    await this.claims.close();
    await this.link.close();
    this.timeouts.stop();
  }

  #host(clientId: string): StoreHost {
    const { settings, clock } = this;
    const grantedTtl = (): number => this.link?.ttl ?? settings.ttl;
    return {
      namespace: settings.namespace,
      ttl: settings.ttl,
      timeout: settings.timeout,
      get renewTimeout() {
        return renewTimeout(settings, grantedTtl());
      },
      clientId,
      now: () => clock.now(),
      wake: (id) => this.claims.wake(this.claims.all.get(id)),
      wakeAll: () => {
        for (const claim of this.claims.all.values()) this.claims.wake(claim);
      },
      grant: (id, token) => this.claims.grant(this.claims.all.get(id), token),
      evicted: (id) => this.claims.evicted(this.claims.all.get(id)),
      knows: (id) => this.claims.all.has(id),
      claims: () => [...this.claims.all.values()].filter((claim) => claim.stored),
    };
  }
}
