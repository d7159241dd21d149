import type { Guarantees } from '@anylock/core';
import {
  type Answer,
  answerWithdrawals,
  type Claim,
  chunks,
  encodeName,
  type Finding,
  type Lease,
  type LockStore,
  notNow,
  type Request,
  type StoredClaim,
  type StoredMark,
  type StoreHost,
  scheduleSweeps,
  toError,
  twice,
} from '@anylock/core/adapter';
import {
  type Change,
  type ClaimRef,
  type Database,
  type DetailRow,
  type NewClaim,
  NO_CHANGE,
  type OnRemoved,
  PAGE,
  type Reading,
  type Renewal,
  type Transfer,
} from './database.js';
import {
  decodeValue,
  encodeValue,
  endOfPrefix,
  justAfter,
  keyOf,
  nameOf,
  notUpgraded,
  toNewClaim,
  toStoredClaim,
} from './layout.js';
import { Polling } from './polling.js';
import { QueueView, toPlace } from './queue-view.js';

const GONE: Answer = { state: 'gone' };
const WITHDRAWN: Answer = { state: 'withdrawn' };
const notYetFree = (allowance: number): Error =>
  notNow(
    `The last holder's lease has run out, but through a host name it takes ${Math.round(allowance)} ms more to be sure.`,
  );

/** After how many ms a call that needs newer tables looks again whether they are there. */
const RECHECK_TABLES = 100;

const isAdd = ({ op }: Request): boolean => op === 'add';
const staysQueued = ({ op }: Request): boolean => op !== 'withdraw';
const needsUpgrade = ({ op, claim }: Request): boolean =>
  op === 'add' && (claim.label !== undefined || (claim.weight ?? 1) > 1);

/** A queue is the rows of one key, in order of token. Each row carries its own lease. */
export class SqlStore implements LockStore {
  readonly batching: Database['batching'];
  readonly weighs = true;
  readonly #database: Database;
  readonly #host: StoreHost;
  readonly #polling: Polling;
  readonly #stopSweeping: () => void;
  /** Claims that a reply has shown to be admitted. */
  readonly #admitted = new WeakSet<Claim>();
  #opened = false;

  constructor(database: Database, host: StoreHost) {
    this.batching = database.batching;
    this.#database = database;
    this.#host = host;
    this.#polling = new Polling(host, database);
    this.#stopSweeping = scheduleSweeps(host, async (period) => {
      this.#polling.sweep();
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

  rest(): void {
    this.#database.rest?.();
  }

  async resume(): Promise<void> {
    await this.#database.resume?.();
    // A provider that is seldom used may always be resting when a sweep is due.
    await this.#database.sweep();
  }

  /** The next holder waits for a release, so a lone one is spared the planning. */
  apply(requests: readonly Request[]): Promise<(Answer | Error)[]> {
    const database = this.#database;
    const only = requests.length === 1 ? requests[0] : undefined;
    if (only?.op !== 'withdraw' || !database.withdraw || !database.upgraded)
      return this.#applyBatch(requests);
    const ref = { key: this.#key(only.claim.name), id: only.claim.id };
    if (!database.pushing && this.#polling.isAwaited(ref)) return this.#applyBatch(requests);
    const reply = this.#leased(database.withdraw.bind(database, ref));
    this.#polling.withdraw([ref]);
    return reply.then(([wasLive]) => [wasLive ? WITHDRAWN : GONE]);
  }

  async renew(claims: readonly Claim[]): Promise<(Answer | Error)[]> {
    const renewals = claims.map((claim) => this.#refOf(claim));
    await this.#database.failover?.proveForRenewal();
    const reading = this.#reading(claims, true);
    const [outcome, lease] = await this.#leased(() => this.#database.renew(renewals, reading));
    const view = new QueueView(outcome);
    const missed = new Set(outcome.missed);
    return claims.map((claim) => {
      const answer = this.#standing(claim, view, lease);
      return answer !== GONE && missed.has(claim.id) ? new Error("the claim's row was locked") : answer;
    });
  }

  prove(): Promise<void> | undefined {
    return this.#database.failover?.proveForRound();
  }

  async read(name: string): Promise<StoredClaim[]> {
    const key = this.#key(name);
    return byKey(await this.#database.scan(key, justAfter(key))).get(key) ?? [];
  }

  async readFront(name: string): Promise<StoredClaim[]> {
    const key = this.#key(name);
    return byKey(await this.#database.front(key)).get(key) ?? [];
  }

  async *list(prefix: string): AsyncIterable<{ name: string; claims: StoredClaim[] }> {
    let from = this.#key(prefix);
    const to = endOfPrefix(from);
    for (;;) {
      const page = byKey(await twice(() => this.#database.scan(from, to)));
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

  detach(claim: Claim, parkedId: string, ms: number): Promise<boolean> {
    return this.#transfer(claim, { id: claim.id, to: parkedId, ms, adopting: false });
  }

  adopt(parkedId: string, claim: Claim): Promise<boolean> {
    return this.#transfer(claim, { id: parkedId, to: claim.id, ms: this.#host.ttl, adopting: true });
  }

  async mark(name: string, ms: number, value?: string): Promise<void> {
    if (value !== undefined) await this.#requireUpgrade('Keeping a result');
    await this.#database.mark(this.#key(name), ms, value && encodeValue(value));
  }

  async readMark(name: string): Promise<{ value?: string } | undefined> {
    const stored = await this.#database.readMark(this.#key(name));
    if (stored === null) return undefined;
    return stored === '' ? {} : { value: decodeValue(stored) };
  }

  async unmark(name: string): Promise<void> {
    await this.#database.unmark(this.#key(name));
  }

  async *listMarks(prefix: string): AsyncIterable<StoredMark[]> {
    let from = this.#key(prefix);
    const to = endOfPrefix(from);
    for (;;) {
      const page = await twice(() => this.#database.scanMarks(from, to));
      yield page.map(([key, left]) => ({ name: nameOf(key), remaining: Number(left) }));
      const last = page[PAGE - 1];
      if (last === undefined) return;
      from = justAfter(last[0]);
    }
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

  async #applyBatch(requests: readonly Request[]): Promise<(Answer | Error)[]> {
    const { failover, upgraded, guarantees } = this.#database;
    if (requests.length === this.batching.size && requests.some(isAdd)) this.#database.expectRelease?.();
    if (!upgraded && requests.some(needsUpgrade)) {
      // A new connection sees whether the script has been run meanwhile.
      await failover?.prove(RECHECK_TABLES);
      if (!this.#database.upgraded)
        return this.#split(requests, needsUpgrade, async () =>
          notUpgraded('A weight or a label', guarantees.backend),
        );
    }
    const proof = requests.some(isAdd) ? failover?.proveForLease()?.catch(toError) : undefined;
    if (proof === undefined) return this.#applyProven(requests);
    // Only adds need the proof. So releases go ahead of it, and checks are answered even if it fails.
    return this.#split(requests, staysQueued, async (rest) => {
      const error = await proof;
      if (error && requests.every(isAdd)) throw error;
      return error ? this.#split(rest, isAdd, async () => error) : this.#applyProven(rest);
    });
  }

  async #applyProven(requests: readonly Request[]): Promise<(Answer | Error)[]> {
    const [{ view, removed }, lease] = await this.#leased((isSame) =>
      this.#change(this.#plan(requests), isSame),
    );
    if (!this.#database.pushing) this.#polling.spread(view, new Set(requests.map(({ claim }) => claim.id)));

    const { holdOff, holdOffReason } = view;
    return requests.map(({ op, claim }): Answer | Error => {
      if (op === 'withdraw') return removed.has(claim.id) ? WITHDRAWN : GONE;
      if (op === 'check' || claim.queue || view.entries.has(claim.id))
        return this.#standing(claim, view, lease);
      const isFree = holdOff <= 0 && view.onlyLapsedKeepOut(toNewClaim(this.#key(claim.name), claim));
      return isFree ? notYetFree(this.#allowance) : { state: 'busy', holdOff, holdOffReason };
    });
  }

  #plan(requests: readonly Request[]): Change {
    const withdrawals: ClaimRef[] = [];
    const adds: NewClaim[] = [];
    const prune = new Set<string>();
    const asked: Claim[] = [];
    const { pushing } = this.#database;
    // A poll reads for all of this provider's waiters.
    let polls = false;
    for (const { op, claim } of requests) {
      const key = this.#key(claim.name);
      if (op === 'withdraw') withdrawals.push({ key, id: claim.id });
      // Core may have given up and withdrawn it while the proof was awaited.
      else if (op === 'add' && this.#host.knows(claim.id)) adds.push(toNewClaim(key, claim));
      // A try is judged only once, so delete the lapsed claims in its way first.
      if (op === 'add' && !claim.queue) prune.add(key);
      if (op !== 'withdraw') asked.push(claim);
      if (op === 'add') this.#admitted.delete(claim);
      else if (op === 'check' && !pushing) polls ||= !this.#admitted.has(claim);
    }
    const { leaving, awaited } = this.#polling.withdraw(withdrawals);
    const left = pushing ? [] : awaited;
    const { look, about, aboutKeys, peek } = this.#reading(asked, !polls && left.length === 0);
    const keys = left.length === 0 ? look : [...new Set([...look, ...left])];
    return {
      withdrawals,
      evicting: false,
      leaving,
      prune: [...prune],
      adds,
      look: keys,
      about,
      aboutKeys,
      sole:
        asked.length === 1 && look.length === 1 && left.length === 0
          ? this.#ifSole(asked[0] as Claim)
          : undefined,
      peek,
    };
  }

  #ifSole(claim: Claim): Renewal | undefined {
    const ref = claim.queue ? this.#refOf(claim) : undefined;
    return ref && this.#polling.isSole(ref) ? ref : undefined;
  }

  /** `narrow` if no other claims' places are of interest. */
  #reading(claims: readonly Claim[], narrow: boolean): Reading {
    const { upgraded } = this.#database;
    const keys: string[] = [];
    const about: string[] = [];
    const peek: Renewal[] = [];
    for (const claim of claims) {
      if (upgraded && this.#admitted.has(claim)) peek.push(this.#refOf(claim));
      else {
        keys.push(this.#key(claim.name));
        about.push(claim.id);
      }
    }
    const look = keys.length > 1 ? [...new Set(keys)] : keys;
    return { look, about: upgraded && narrow ? about : undefined, aboutKeys: keys, peek };
  }

  /** Makes the change. If that shows lapsed claims in the way, it prunes them, and repeats the tries that they kept out. */
  async #change(change: Change, isSame?: () => boolean): Promise<{ view: QueueView; removed: Set<string> }> {
    const answerEarly: OnRemoved = (ids) => {
      if (isSame?.() === false) return;
      const live = new Set(ids);
      for (const { id } of change.withdrawals) this.#host.withdrawn(id, live.has(id));
    };
    const outcome = await this.#database.change(change, answerEarly);
    const view = new QueueView(outcome);
    const removed = new Set(outcome.removed);
    const turnedAway = change.adds.filter(({ id, queue }) => !queue && !view.entries.has(id));
    const prune = view.blocked(this.#allowance, turnedAway);
    if (prune.length === 0) return { view, removed };
    answerEarly(outcome.removed);
    await this.#database.failover?.prove(0);
    const adds = turnedAway.filter(({ key }) => prune.includes(key));
    const pruned = await this.#database.change({ ...change, withdrawals: [], prune, adds });
    return { view: new QueueView(pruned), removed };
  }

  /** Applies the other requests, and then has `answer` deal with the late ones. Its one error stands for each of them. */
  async #split(
    requests: readonly Request[],
    isLate: (request: Request) => boolean,
    answer: (late: readonly Request[]) => Promise<(Answer | Error)[] | Error>,
  ): Promise<(Answer | Error)[]> {
    const others = requests.filter((request) => !isLate(request));
    const early = others.length > 0 ? await this.apply(others) : [];
    answerWithdrawals(this.#host, others, early);
    const late = await answer(requests.filter(isLate));
    return requests.map((request) => {
      if (!isLate(request)) return early.shift() as Answer | Error;
      return late instanceof Error ? late : (late.shift() as Answer | Error);
    });
  }

  /** An old primary that runs on must not confirm a hand-over, so it needs the same proof as an add. */
  async #transfer(claim: Claim, step: Pick<Transfer, 'id' | 'to' | 'ms' | 'adopting'>): Promise<boolean> {
    await this.#requireUpgrade('Handing a lock over');
    await this.#database.failover?.proveForLease();
    const transfer = { ...this.#refOf(claim), owner: encodeName(claim.owner), ...step };
    const [done] = await this.#leased(() => this.#database.transfer(transfer));
    return done;
  }

  async #requireUpgrade(what: string): Promise<void> {
    if (!this.#database.upgraded) await this.#database.failover?.prove(RECHECK_TABLES);
    if (!this.#database.upgraded) throw notUpgraded(what, this.guarantees.backend);
  }

  #leased<T>(requests: (isSame?: () => boolean) => Promise<T>): Promise<[T, Lease?]> {
    return this.#database.failover?.leased(requests) ?? requests().then((result) => [result]);
  }

  #standing(claim: Claim, view: QueueView, lease: Lease | undefined): Answer {
    const { holdOff, holdOffReason } = view;
    if (view.found.has(claim.id)) {
      const token = claim.token as number;
      if (holdOff <= 0) return { state: 'granted', token, lease };
      this.#admitted.delete(claim);
      return { state: 'waiting', token, lease, holdOff, holdOffReason };
    }
    const entry = view.entries.get(claim.id);
    if (entry === undefined || entry.left <= 0) return GONE;
    const { queue, index, token } = entry;
    if (index < queue.admitted) {
      this.#admitted.add(claim);
      return { state: 'granted', token, lease };
    }
    const isTold = (holdOff <= 0 && this.#database.watch?.(toPlace(entry))) || this.#database.pushing;
    const pause = isTold ? Infinity : this.#polling.pause(claim, entry, view);
    const recheckIn = Math.min(pause, Math.max(queue.soonest + this.#allowance, 0) + 1);
    const behind = queue.entries[index - 1]?.id;
    return { state: 'waiting', token, lease, holdOff, holdOffReason, recheckIn, behind };
  }

  get #allowance(): number {
    return this.#database.failover?.allowance ?? 0;
  }

  #refOf({ name, id, token = 0 }: Claim): Renewal {
    return { key: this.#key(name), id, token };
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
