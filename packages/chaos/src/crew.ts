import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { hostTime } from '@anylock/conformance';
import { History } from './history.js';
import { Member } from './member.js';
import { type CrowdKind, RELAYED, type Setup } from './workload.js';

const CREW_SIZE = 3;
/** Every member has one of each: always at work, used by crowds, and connected but seldom used. */
const PROVIDERS = ['busy', 'crowded', 'idle'];
/** The first this many members have their busy provider on a thread. */
const THREADED = 2;
/** A provider rests within this share of its ttl. */
const RESTS_AFTER = 0.7;
/** A provider gives claims to 32 callers of a name, and parks the rest. */
const CROWD = { inVictim: 40, inRival: 8 };
const MANY_NAMES = 100;
const CROWD_KINDS: readonly CrowdKind[] = ['mutex', 'mutex', 'read-write', 'semaphore'];
const DEFAULT_TTL = 30_000;
/** What locking may take to resume, beyond the longest ttl. */
const RESUME_SLACK = 10_000;

export interface CrewSettings extends Omit<Setup, 'label' | 'proxy'> {
  /** Providers take these in turn. With none, they are given no `ttl`. */
  readonly ttls: readonly number[];
}

/** Calls that must end, each under words that say what it is. */
export type Calls = Map<Promise<unknown>, string>;

/** One whose callers have not all been served yet. */
interface Crowd {
  readonly member: Member;
  readonly kind: CrowdKind;
}

/** The client processes on one topology. */
export class Crew {
  readonly history = new History();
  readonly shortestTtl: number;
  readonly longestTtl: number;
  /** How long after the end of the faults every caller must have been served. */
  readonly bound: number;
  readonly #crowds = new Set<Crowd>();
  readonly #settings: CrewSettings;
  readonly #members: Member[] = [];
  readonly #everyone = new Set<Member>();
  /** When each member's idle provider last finished a call. */
  readonly #idleSince = new WeakMap<Member, number>();
  #handsOver = false;
  #spawned = 0;

  constructor(settings: CrewSettings) {
    const ttls = settings.ttls.length > 0 ? settings.ttls : [DEFAULT_TTL];
    this.#settings = settings;
    this.shortestTtl = Math.min(...ttls);
    this.longestTtl = Math.max(...ttls);
    this.bound = this.longestTtl + RESUME_SLACK;
  }

  get members(): readonly Member[] {
    return this.#members;
  }

  /** The process that client faults strike. */
  get victim(): Member {
    return this.#members[0] as Member;
  }

  /** Whether the backend has `detach` and `adopt`. */
  get handsOver(): boolean {
    return this.#handsOver;
  }

  bystander(turn: number): Member {
    return this.#members[1 + (turn % (CREW_SIZE - 1))] as Member;
  }

  async start(): Promise<void> {
    await Promise.all(Array.from({ length: CREW_SIZE }, (_, index) => this.enlist(index)));
    this.#handsOver = (await this.victim.call('canHandOver', 'busy')) ?? false;
  }

  /** Resolves once every provider has had a lock, which on a new server can take a hold-off. */
  async warmUp(): Promise<boolean> {
    const visits: Calls = new Map();
    for (const member of this.#members)
      for (const id of PROVIDERS) visits.set(member.call('visit', id, 'mutex'), `${member.label}/${id}`);
    const first = this.victim;
    this.open(first, 'first', 'lone', 0);
    const lone = first.call('visit', 'first', 'long').then(() => first.call('close', 'first'));
    return this.served(visits.set(lone, `${first.label}/first`), 2 * this.bound);
  }

  /** Starts a member at this place in the crew. */
  async enlist(index: number): Promise<void> {
    const member = this.spawn(index === 0);
    this.#members[index] = member;
    this.#idleSince.set(member, hostTime());
    const threaded = index < THREADED && !this.#settings.released;
    const opened = PROVIDERS.map((id, offset) =>
      this.open(member, id, 'shared', this.#spawned + offset, threaded && id === 'busy'),
    );
    member.call('churn', 'busy');
    await Promise.all(opened);
  }

  /** A process with no provider yet. */
  spawn(proxy = false): Member {
    const { module, url, released } = this.#settings;
    const member = new Member(
      { module, url, released, proxy, label: `process ${++this.#spawned}` },
      this.history,
    );
    this.#everyone.add(member);
    return member;
  }

  /** Kills a process, as soon as it has reported. */
  async dismiss(member: Member): Promise<void> {
    await member.call('flush');
    this.#everyone.delete(member);
    await member.kill();
  }

  /** `turn` chooses the ttl. */
  open(
    member: Member,
    id: string,
    namespace: 'shared' | 'lone',
    turn: number,
    thread = false,
  ): Promise<void> {
    const { ttls } = this.#settings;
    return member.call('open', id, {
      namespace,
      ...(thread && { thread }),
      ...(ttls.length > 0 && { ttl: ttls[turn % ttls.length] }),
    });
  }

  /** Whether its idle provider has been unused for long enough to rest. */
  isResting(member: Member): boolean {
    return hostTime() - (this.#idleSince.get(member) ?? Infinity) > RESTS_AFTER * this.longestTtl;
  }

  /** Notes that `call` is a use of the member's idle provider. */
  async whileAwake<T>(member: Member, call: Promise<T>): Promise<T> {
    this.#idleSince.delete(member);
    const result = await call;
    this.#idleSince.set(member, hostTime());
    return result;
  }

  /** Until `signal` aborts, has one member after another detach a lock, and two others race for each ticket. */
  async relay(signal: AbortSignal): Promise<void> {
    const anyone = (): Member => this.#members[Math.floor(Math.random() * CREW_SIZE)] as Member;
    const pause = (most: number): Promise<void> => sleep(Math.random() * most, undefined, { signal });
    const handOver = async (): Promise<void> => {
      const parcel = await anyone().call('give', 'busy', RELAYED, this.shortestTtl / 2);
      await pause(1000);
      if (parcel)
        for (const id of ['busy', 'crowded']) anyone().call('take', id, parcel, Math.random() * 1500);
    };
    // The time limits of quick hand-overs pile up until they run out.
    setMaxListeners(0, signal);
    while (this.#handsOver) {
      // A giver that is frozen or cut off must not stop the others.
      await Promise.race([handOver(), sleep(this.shortestTtl, undefined, { signal })]);
      await pause(3000);
    }
  }

  /** Sets a crowd in the victim on one name, and a few rivals in another process. */
  sendCrowds(rival: Member): void {
    const kind = CROWD_KINDS[Math.floor(Math.random() * CROWD_KINDS.length)] as CrowdKind;
    for (const member of [this.victim, rival]) {
      const crowd = { member, kind };
      const size = member === rival ? CROWD.inRival : CROWD.inVictim;
      this.#crowds.add(crowd);
      member.call('crowd', 'crowded', kind, size).then(() => this.#crowds.delete(crowd));
    }
  }

  /** All processes contend for the same many names at once. */
  async contendWidely(): Promise<void> {
    await Promise.all(this.#members.map((member) => member.call('visitMany', 'crowded', MANY_NAMES)));
  }

  /** Says whether every crowd was served. That may take as long as it likes, but its name must not stand still. */
  async crowdsServed(faultsEndedAt: number): Promise<boolean> {
    for (const crowd of [...this.#crowds]) {
      const { member, kind } = crowd;
      const name = `shared/crowded ${kind}`;
      while (this.#crowds.has(crowd)) {
        if (hostTime() > Math.max(faultsEndedAt, this.history.grantedAt.get(name) ?? 0) + this.bound) {
          const detail = `a crowd of ${member.label} has seen no grant for ${this.bound} ms`;
          this.history.found({ kind: 'not resumed', name, detail });
          return false;
        }
        await sleep(100);
      }
    }
    return true;
  }

  /** Says whether all the calls ended within `limit`. If not, that is a problem. */
  async served(calls: Calls, limit = this.bound): Promise<boolean> {
    const left = new Map(calls);
    const timer = new AbortController();
    const all = Promise.all([...left.keys()].map((call) => call.then(() => left.delete(call))));
    await Promise.race([all, sleep(limit, undefined, timer)]);
    timer.abort();
    if (left.size === 0) return true;
    const detail = `still waiting after ${limit} ms: ${[...left.values()].join('; ')}`;
    this.history.found({ kind: 'not resumed', detail });
    return false;
  }

  /** Has every process report, and resolves with a time up to which the history is complete. */
  async gather(): Promise<number> {
    const now = hostTime();
    await this.served(
      new Map([...this.#everyone].map((one) => [one.call('flush'), `${one.label}'s report`])),
    );
    return now;
  }

  /** Stops the load. A claim that is still there when any lease would have run out is an orphan. */
  async findOrphans(): Promise<void> {
    await Promise.all(this.#members.map((member) => member.call('stop')));
    const end = hostTime() + this.bound;
    for (;;) {
      const claims = (await this.bystander(0).call('claims', 'busy')) ?? [];
      if (claims.length === 0) return;
      if (hostTime() > end) {
        for (const { name, owners } of claims)
          this.history.found({ kind: 'orphan', name, detail: `claims of ${owners.join(', ')} remain` });
        return;
      }
      await sleep(250);
    }
  }

  async end(): Promise<void> {
    await Promise.all([...this.#everyone].map((member) => member.kill()));
  }
}
