import { MemoryServer } from '../../src/memory/server.js';
import { countAdmitted } from '../../src/store/admission.js';

/** The memory server, with what real ones add: shared leases, failovers that lose claims, and an operator. */
export class SimulatedServer {
  /** Tokens of the claims that an operator has evicted. */
  evicted = new Set();
  #holdOffUntil = -Infinity;
  /** By client, where claims share a lease. */
  #sessions = new Map();

  constructor(world, { shared, holdOff }) {
    // The server's clock runs fast, so its leases end early.
    this.now = () => world.now() * 1.02;
    this.queues = new MemoryServer({ now: this.now });
    this.random = world.random;
    this.shared = shared;
    this.holdOff = holdOff;
  }

  get holdingOff() {
    return this.now() < this.#holdOffUntil;
  }

  /** Not where a lease is a session's, as on ZooKeeper. */
  get canTransfer() {
    return !this.shared;
  }

  get claims() {
    return this.queues.names().flatMap((name) => this.queues.read(name).map((entry) => ({ name, entry })));
  }

  /** The successor has missed some of the claims. */
  failOver() {
    this.#holdOffUntil = this.now() + this.holdOff;
    for (const { name, entry } of this.claims)
      if (this.random() < 0.6 || entry.host === undefined) this.queues.withdraw({ ...entry, name });
  }

  forceRelease(name) {
    const queue = this.queues.read(name);
    const holders = queue.slice(0, countAdmitted(queue));
    for (const { token } of holders) this.evicted.add(token);
    this.queues.evict(
      name,
      holders.map(({ id }) => id),
    );
  }

  /** Returns the session that it extended, or began. */
  keepAlive(host) {
    const session = this.#live(host) ?? {};
    this.#sessions.set(host, session);
    session.expiresAt = this.now() + host.ttl;
    for (const { name, entry } of this.claims) {
      if (entry.host !== host) continue;
      if (host.knows(entry.id)) entry.expiresAt = session.expiresAt;
      else this.queues.withdraw({ ...entry, name });
    }
    return session;
  }

  execute(op, claim, host, session) {
    if (op === 'withdraw') return this.queues.withdraw(claim);
    if (this.shared && session !== this.#live(host)) return new Error('its session is over');
    const holdOff = this.#holdOffUntil - this.now();
    if (op === 'add' && !claim.queue && holdOff > 0 && !this.#entry(claim)) return { state: 'busy', holdOff };
    const answer =
      op === 'add'
        ? this.queues.add(claim, host)
        : this.queues.check(claim, op === 'renew' && !this.shared ? host.ttl : undefined);
    if (answer.token === undefined) return answer;
    if (this.shared) this.#entry(claim).expiresAt = session.expiresAt;
    return holdOff > 0 ? { ...answer, state: 'waiting', holdOff } : answer;
  }

  #entry({ name, id }) {
    return this.queues.read(name).find((entry) => entry.id === id);
  }

  #live(host) {
    const session = this.#sessions.get(host);
    return session?.expiresAt > this.now() ? session : undefined;
  }
}
