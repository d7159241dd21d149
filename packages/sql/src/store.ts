import type { Guarantees } from '@anylock/core';
import {
  type Answer,
  type Claim,
  chunks,
  type Finding,
  type Lease,
  type LockStore,
  notNow,
  type Request,
  type StoredClaim,
  type StoreHost,
  scheduleSweeps,
  toError,
} from '@anylock/core/adapter';
import {
  type Change,
  type ClaimRef,
  type Database,
  type DetailRow,
  type NewClaim,
  NO_CHANGE,
  PAGE,
} from './database.js';
import { endOfPrefix, justAfter, keyOf, nameOf, toNewClaim, toStoredClaim } from './layout.js';
import { Polling } from './polling.js';
import { QueueView } from './queue-view.js';

const GONE: Answer = { state: 'gone' };
const WITHDRAWN: Answer = { state: 'withdrawn' };
const NOT_YET_FREE =
  "The last holder's lease has run out, but through a host name it takes a sixth of the ttl more to be sure.";

/** A queue is the rows of one key, in order of token. Each row carries its own lease. */
export class SqlStore implements LockStore {
  readonly batching: Database['batching'];
  readonly #database: Database;
  readonly #host: StoreHost;
  readonly #polling: Polling;
  readonly #stopSweeping: () => void;
  #opened = false;

  constructor(database: Database, host: StoreHost) {
    this.batching = database.batching;
    this.#database = database;
    this.#host = host;
    this.#polling = new Polling(host);
    this.#stopSweeping = scheduleSweeps(host, async (period) => {
      // This is also how an idle provider notices that the address has moved.
      await database.failover?.prove(period / 2);
      return this.#opened && database.sweep();
    });
  }

  get guarantees(): Guarantees {
    return this.#database.guarantees;
  }

  async open(): Promise<void> {
    await this.#database.open?.();
    // A short-lived process, such as a cron job, may exit before the first scheduled sweep.
    await this.#database.sweep();
    this.#opened = true;
  }

  async apply(requests: readonly Request[]): Promise<(Answer | Error)[]> {
    const { failover } = this.#database;
    if (failover && requests.some(({ op }) => op === 'add')) {
      const error = await failover.proveForLease()?.catch(toError);
      if (error) return this.#failAdds(requests, error);
    }
    const [{ view, removed }, lease] = await this.#leased(() => this.#change(this.#plan(requests)));
    if (!this.#database.pushing) this.#polling.spread(view, new Set(requests.map(({ claim }) => claim.id)));

    const { holdOff, holdOffReason } = view;
    return requests.map(({ op, claim }): Answer | Error => {
      if (op === 'withdraw') return removed.has(claim.id) ? WITHDRAWN : GONE;
      if (op === 'check' || claim.queue || view.entries.has(claim.id))
        return this.#standing(claim, view, lease);
      const isFree = holdOff <= 0 && view.onlyLapsedKeepOut(toNewClaim(this.#key(claim.name), claim));
      return isFree ? notNow(NOT_YET_FREE) : { state: 'busy', holdOff, holdOffReason };
    });
  }

  async renew(claims: readonly Claim[]): Promise<(Answer | Error)[]> {
    const renewals = claims.map(({ name, id, token = 0 }) => ({ key: this.#key(name), id, token }));
    await this.#database.failover?.proveForRenewal();
    const proof = this.#database.failover?.proveForLease();
    const [[outcome], lease] = await this.#leased(() => Promise.all([this.#database.renew(renewals), proof]));
    const view = new QueueView(outcome);
    const missed = new Set(outcome.missed);
    return claims.map((claim) => {
      const answer = this.#standing(claim, view, lease);
      return answer !== GONE && missed.has(claim.id) ? new Error("the claim's row was locked") : answer;
    });
  }

  async read(name: string): Promise<StoredClaim[]> {
    const key = this.#key(name);
    return byKey(await this.#database.scan(key, justAfter(key))).get(key) ?? [];
  }

  async *list(prefix: string): AsyncIterable<{ name: string; claims: StoredClaim[] }> {
    let from = this.#key(prefix);
    const to = endOfPrefix(from);
    for (;;) {
      const scan = (): Promise<DetailRow[]> => this.#database.scan(from, to);
      // Core does not repeat a step of a listing, and the first connection may have gone stale.
      const page = byKey(await scan().catch(scan));
      for (const [key, claims] of page) {
        yield { name: nameOf(key), claims };
        from = justAfter(key);
      }
      if (page.size < PAGE) return;
    }
  }

  async evict(name: string, ids: readonly string[]): Promise<number> {
    const key = this.#key(name);
    let evicted = 0;
    for (const chunk of chunks(ids, this.batching.size)) {
      const withdrawals = chunk.map((id) => ({ key, id }));
      evicted += (await this.#database.change({ ...NO_CHANGE, withdrawals, evicting: true })).removed.length;
    }
    return evicted;
  }

  mark(name: string, ms: number): Promise<void> {
    return this.#database.mark(this.#key(name), ms);
  }

  marked(name: string): Promise<boolean> {
    return this.#database.marked(this.#key(name));
  }

  diagnose(): Promise<Finding[]> {
    return this.#database.diagnose();
  }

  purge(): Promise<void> {
    const prefix = this.#key('');
    return this.#database.purge(prefix, endOfPrefix(prefix));
  }

  close(): Promise<void> {
    this.#stopSweeping();
    return this.#database.close();
  }

  #plan(requests: readonly Request[]): Change {
    const withdrawals: ClaimRef[] = [];
    const adds: NewClaim[] = [];
    const prune = new Set<string>();
    const look = new Set<string>();
    for (const { op, claim } of requests) {
      const key = this.#key(claim.name);
      if (op === 'withdraw') withdrawals.push({ key, id: claim.id });
      // Core may have given up and withdrawn it while the proof was awaited.
      else if (op === 'add' && this.#host.knows(claim.id)) adds.push(toNewClaim(key, claim));
      // A try is judged only once, so delete the lapsed claims in its way first.
      if (op === 'add' && !claim.queue) prune.add(key);
      if (op !== 'withdraw' || (!this.#database.pushing && this.#polling.hasWaited(claim))) look.add(key);
    }
    return { withdrawals, evicting: false, prune: [...prune], adds, look: [...look] };
  }

  /** Makes the change. If that shows lapsed claims in the way, it prunes them, and repeats the tries that they kept out. */
  async #change(change: Change): Promise<{ view: QueueView; removed: Set<string> }> {
    const outcome = await this.#database.change(change);
    const view = new QueueView(outcome);
    const removed = new Set(outcome.removed);
    const turnedAway = change.adds.filter(({ id, queue }) => !queue && !view.entries.has(id));
    const prune = view.blocked(this.#allowance, turnedAway);
    if (prune.length === 0) return { view, removed };
    await this.#database.failover?.prove(0);
    const adds = turnedAway.filter(({ key }) => prune.includes(key));
    const pruned = await this.#database.change({ ...NO_CHANGE, prune, adds, look: change.look });
    return { view: new QueueView(pruned), removed };
  }

  /** Releases and checks need no proof, so they go on while no new connection can be had. */
  async #failAdds(requests: readonly Request[], error: Error): Promise<(Answer | Error)[]> {
    const others = requests.filter(({ op }) => op !== 'add');
    if (others.length === 0) throw error;
    const answers = await this.apply(others);
    return requests.map(({ op }) => (op === 'add' ? error : (answers.shift() ?? error)));
  }

  #leased<T>(requests: () => Promise<T>): Promise<[T, Lease?]> {
    return this.#database.failover?.leased(requests) ?? requests().then((result) => [result]);
  }

  #standing(claim: Claim, view: QueueView, lease: Lease | undefined): Answer {
    const entry = view.entries.get(claim.id);
    if (entry === undefined || entry.left <= 0) return GONE;
    const { queue, index, token } = entry;
    if (index < queue.admitted) return { state: 'granted', token, lease };
    const pause = this.#database.pushing ? Infinity : this.#polling.pause(claim, entry, view);
    const recheckIn = Math.min(pause, Math.max(queue.soonest + this.#allowance, 0) + 1);
    const { holdOff, holdOffReason } = view;
    const behind = queue.entries[index - 1]?.id;
    return { state: 'waiting', token, lease, holdOff, holdOffReason, recheckIn, behind };
  }

  get #allowance(): number {
    return this.#database.failover?.allowance ?? 0;
  }

  #key(name: string): string {
    return keyOf(this.#host.namespace, name);
  }
}

/** The live claims of each key. A key that has only lapsed ones stays, since it counts towards the page. */
function byKey(rows: readonly DetailRow[]): Map<string, StoredClaim[]> {
  const queues = new Map<string, StoredClaim[]>();
  for (const row of rows) {
    const [key, , , , , , left] = row;
    const claims = queues.get(key) ?? [];
    if (left > 0) claims.push(toStoredClaim(row));
    queues.set(key, claims);
  }
  return queues;
}
