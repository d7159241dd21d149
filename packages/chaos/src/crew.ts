import { setTimeout as sleep } from 'node:timers/promises';
import { hostTime } from '@anylock/conformance';
import { History } from './history.js';
import { Member } from './member.js';
import type { CrowdKind, Setup } from './workload.js';

export const CREW_SIZE = 3;
/** Every member has one of each: always at work, used by crowds, and connected but seldom used. */
const PROVIDERS = ['busy', 'crowded', 'idle'];
/** A provider gives claims to 32 callers of a name, and parks the rest. */
const CROWD_SIZE = 48;
const CROWD_KINDS: readonly CrowdKind[] = ['mutex', 'mutex', 'read-write', 'semaphore'];
const DEFAULT_TTL = 30_000;
/** What locking may take to resume, beyond the longest ttl. */
const RESUME_SLACK = 10_000;

export interface CrewSettings extends Omit<Setup, 'label'> {
  /** Providers take these in turn. With none, they are given no `ttl`. */
  readonly ttls: readonly number[];
}

/** Calls that must end, each under words that say what it is. */
export type Calls = Map<Promise<unknown>, string>;

/** The client processes on one topology. */
export class Crew {
  readonly history = new History();
  readonly shortestTtl: number;
  readonly longestTtl: number;
  /** How long after the end of the faults every caller must have been served. */
  readonly bound: number;
  /** Those that have not all been served yet. */
  readonly crowds: Calls = new Map();
  readonly #settings: CrewSettings;
  readonly #members: Member[] = [];
  readonly #everyone = new Set<Member>();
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

  /** How many grants the crowds still wait for, at most. */
  get expected(): number {
    return this.crowds.size * CROWD_SIZE;
  }

  member(index: number): Member {
    return this.#members[index % CREW_SIZE] as Member;
  }

  async start(): Promise<void> {
    await Promise.all(Array.from({ length: CREW_SIZE }, (_, index) => this.enlist(index)));
  }

  /** Resolves once every provider has had a lock, which on a new server can take a hold-off. */
  async warmUp(): Promise<boolean> {
    const visits: Calls = new Map();
    for (const member of this.#members)
      for (const id of PROVIDERS) visits.set(member.call('visit', id, 'mutex'), `${member.label}/${id}`);
    const first = this.member(0);
    this.open(first, 'first', 'lone', 0);
    const lone = first.call('visit', 'first', 'long').then(() => first.call('close', 'first'));
    return this.served(visits.set(lone, `${first.label}/first`), 2 * this.bound);
  }

  /** Starts a member at this place in the crew. */
  async enlist(index: number): Promise<void> {
    const member = this.spawn();
    this.#members[index] = member;
    const opened = PROVIDERS.map((id, offset) => this.open(member, id, 'shared', index + offset));
    member.call('churn', 'busy');
    await Promise.all(opened);
  }

  /** A process with no provider yet. */
  spawn(): Member {
    const { module, url, keys } = this.#settings;
    const member = new Member({ module, url, keys, label: `process ${++this.#spawned}` }, this.history);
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
  open(member: Member, id: string, namespace: 'shared' | 'lone', turn: number): Promise<void> {
    const { ttls } = this.#settings;
    return member.call('open', id, { namespace, ...(ttls.length > 0 && { ttl: ttls[turn % ttls.length] }) });
  }

  /** Sets crowds in two processes on one name. */
  sendCrowds(first: number): void {
    const kind = CROWD_KINDS[Math.floor(Math.random() * CROWD_KINDS.length)] as CrowdKind;
    for (const member of [this.member(first), this.member(first + 1)]) {
      const served = member.call('crowd', 'crowded', kind, CROWD_SIZE);
      this.crowds.set(served, `a crowd of ${member.label} on ${kind}`);
      served.then(() => this.crowds.delete(served));
    }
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
      const claims = (await this.member(0).call('claims', 'busy')) ?? [];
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
