import { isIP } from 'node:net';
import type { Lease, StoreHost } from '../store/contract.js';

type Host = Pick<StoreHost, 'ttl' | 'now' | 'renewTimeout'>;

/** For how long a resolver may still give the old address of a host name: a share of the ttl, up to `most` ms. */
const CACHED_NAME = { share: 1 / 6, most: 30_000 };

/**
 * Knows, for one server, the last moment at which it was surely the one that its address leads to.
 *
 * A replaced server may run on, and open connections stay with it. It would grant and renew for ever, which no
 * hold-off on its successor can outlast. So a lease counts from the proof, not from the request:
 *
 * 1. A connection that was dialled at time `t` and reached this server shows that the address led here at `t`,
 *    or for a host name, an allowance before `t`.
 * 2. So nobody who uses that address reached a successor before then.
 * 3. The successor grants nothing for one ttl from its first client. A lease that counts from the proof is over
 *    by then, however long this server goes on answering.
 */
export class ServerProof {
  /** For how many ms the address may have led elsewhere without a new connection showing it. */
  readonly allowance: number;
  readonly #host: Host;
  readonly #reachesSameServer: () => Promise<boolean>;
  #dial: { at: number; done: Promise<void> } | undefined;
  /** Those who wait for a dial. Any that succeeds may be recent enough for them. */
  readonly #waiting = new Set<() => void>();
  #dialledAt = -Infinity;
  #vouchedAt = -Infinity;
  #replaced = false;

  /**
   * `hostName` is undefined for a socket path. `reachesSameServer` opens a new connection to the address, asks
   * which server that is, and closes it.
   */
  constructor(host: Host, hostName: string | undefined, reachesSameServer: () => Promise<boolean>) {
    this.#host = host;
    const isName = hostName !== undefined && !isIP(hostName);
    this.allowance = isName ? Math.min(host.ttl * CACHED_NAME.share, CACHED_NAME.most) : 0;
    this.#reachesSameServer = reachesSameServer;
  }

  /** On `host.now()`. */
  get provenAt(): number {
    return Math.max(this.#dialledAt - this.allowance, this.#vouchedAt);
  }

  /** When the newest evidence was gathered, with no allowance taken off. */
  get checkedAt(): number {
    return Math.max(this.#dialledAt, this.#vouchedAt);
  }

  /** The address has led to another server. This is final: hang up, and start afresh with that one. */
  get replaced(): boolean {
    return this.#replaced;
  }

  /** A connection that was dialled at this time reached this server. */
  reached(dialledAt: number): void {
    if (!this.#replaced) this.#dialledAt = Math.max(this.#dialledAt, dialledAt);
  }

  /** Those who would know of a failover, such as Sentinels, were asked at this time and named this server. */
  vouched(askedAt: number): void {
    if (!this.#replaced) this.#vouchedAt = Math.max(this.#vouchedAt, askedAt);
  }

  /** Dials until there is evidence from `notBefore` or later, or the server is `replaced`. Rejects as a dial does. */
  async refresh(notBefore: number): Promise<void> {
    while (!this.#replaced && this.checkedAt < notBefore)
      await new Promise<void>((resolve, reject) => {
        this.#waiting.add(resolve);
        this.#redial()
          .then(resolve, reject)
          .finally(() => this.#waiting.delete(resolve));
      });
  }

  /** For the answer to an add or a renewal that was sent at `sentAt`. */
  lease(sentAt: number): Lease {
    return { from: Math.min(sentAt, this.provenAt), ttl: this.#host.ttl };
  }

  /** Callers share a dial, but not an old one: it may hang in a partition that has since healed. */
  #redial(): Promise<void> {
    const at = this.#host.now();
    if (this.#dial && at - this.#dial.at < this.#host.renewTimeout) return this.#dial.done;
    const done: Promise<void> = this.#reachesSameServer()
      .then((same) => {
        if (same) this.reached(at);
        else this.#replaced = true;
      })
      .finally(() => {
        if (this.#dial?.done === done) this.#dial = undefined;
      })
      .then(() => {
        for (const resolve of this.#waiting) resolve();
      });
    this.#dial = { at, done };
    return done;
  }
}
