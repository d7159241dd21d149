import type { Guarantees } from '@anylock/core';
import {
  type Answer,
  type Claim,
  type Finding,
  hashName,
  type Lease,
  type LockStore,
  type Request,
  type StoredClaim,
  type StoreHost,
} from '@anylock/core/adapter';
import { Cluster } from './cluster.js';
import type { RedisSettings, Target } from './config.js';
import { diagnoseChannels, diagnoseReplicas, diagnoseServer } from './diagnose.js';
import { outOfMemory } from './errors.js';
import { gather, isAnswer } from './gather.js';
import { REDIS, WITHOUT_CHANNELS, WITHOUT_INFO } from './guarantees.js';
import { listLocks, purgeKeys } from './keyspace.js';
import { clusterLayouts, formatClaim, Layout } from './layout.js';
import { fixedLocator, type Locator } from './locators/locator.js';
import { SentinelLocator } from './locators/sentinel.js';
import { SlotLocator } from './locators/slots.js';
import { FULL, NO, Op, type Result, type Waiting, YES } from './lua/batch.js';
import type { Server } from './server.js';
import { type Master, type Reply, Shard } from './shard.js';
import { BATCHING, Steps, toClaims, wholeMs } from './steps.js';

/** How often a waiter asks where hand-offs cannot be pushed, in ms. */
const POLL_EVERY = 25;
/** How long `open` waits for a Cluster's other masters once one has answered, in ms. */
const OPEN_GRACE = 500;

const GONE: Answer = { state: 'gone' };
const WITHDRAWN: Answer = { state: 'withdrawn' };

/** A reply with what is known of its server's right to give it. */
interface Verdict extends Reply {
  readonly lease?: Lease;
  /** The ms for which it is unclear whether the server is still the master. */
  readonly doubt?: number;
}

/** Queues on one master, on the master that Sentinels name, or spread over the masters of a Cluster. */
export class RedisStore implements LockStore {
  guarantees: Guarantees = REDIS;
  readonly batching = BATCHING;
  readonly #host: StoreHost;
  readonly #replicaAck: boolean;
  readonly #locator: Locator;
  readonly #cluster: Cluster;
  readonly #shards: readonly Shard[];

  constructor(host: StoreHost, target: Target, { strict, replicaAck, allowEviction }: RedisSettings) {
    const clustered = target.kind === 'cluster';
    const layouts = clustered ? clusterLayouts(host.namespace) : [new Layout(host.namespace, 'db')];
    const cluster = new Cluster(host, { mode: clustered ? 'cluster' : 'standalone', allowEviction });
    const locator = locatorFor(target, layouts, host);
    this.#host = host;
    this.#replicaAck = replicaAck;
    this.#locator = locator;
    this.#cluster = cluster;
    this.#shards = layouts.map((layout) => {
      const onNews = (news: string): void => this.#hear(shard.master, news);
      const shard: Shard = new Shard(host, { layout, locator, cluster, strict, onNews });
      return shard;
    });
  }

  async open(): Promise<void> {
    const opened = await gather(
      this.#shards.map((shard) => shard.open()),
      { quorum: 1, grace: OPEN_GRACE },
    );
    let guarantees = REDIS;
    for (const { server, subscribed } of opened.filter(isAnswer)) {
      if (server.refusal) throw server.refusal;
      if (!server.info?.runId) guarantees = { ...guarantees, ...WITHOUT_INFO };
      if (!subscribed) guarantees = { ...guarantees, ...WITHOUT_CHANNELS };
    }
    this.guarantees = guarantees;
    this.#cluster.tend(this.#shards.map((shard) => ({ tend: () => this.#tend(shard) })));
  }

  partition(name: string): number {
    return this.#shards.length === 1 ? 0 : hashName(name) % this.#shards.length;
  }

  async apply(requests: readonly Request[]): Promise<(Answer | Error)[]> {
    const shard = this.#shardOf(requests[0]?.claim.name ?? '');
    const steps = new Steps();
    let onlyWithdraws = true;
    for (const { op, claim } of requests) {
      const key = shard.layout.lock(claim.name);
      if (op === 'add') steps.add(claim.queue ? Op.queue : Op.try, key, formatClaim(claim, claim.id));
      else steps.add(op === 'check' ? Op.check : Op.withdraw, key, claim.id);
      onlyWithdraws &&= op === 'withdraw';
    }
    const verdict = await (onlyWithdraws ? shard.run(steps) : this.#runConfirmed(shard, steps));
    const { refusal } = verdict.master.server;
    return requests.map(({ op }, index) => {
      const result = verdict.results[index];
      if (op === 'withdraw') return result === YES ? WITHDRAWN : GONE;
      if (op === 'add' && refusal) return refusal;
      return toAnswer(op, result, verdict);
    });
  }

  async renew(claims: readonly Claim[]): Promise<(Answer | Error)[]> {
    const shard = this.#shardOf(claims[0]?.name ?? '');
    const steps = new Steps();
    for (const { name, id } of claims) steps.add(Op.renew, shard.layout.lock(name), id);
    const verdict: Verdict = await this.#runConfirmed(shard, steps, this.#host.renewTimeout);
    if (verdict.doubt)
      throw new Error(`a replica of ${verdict.master.server.address} is not acknowledging writes`);
    return claims.map((_, step) => toAnswer('check', verdict.results[step], verdict));
  }

  async read(name: string): Promise<StoredClaim[]> {
    const shard = this.#shardOf(name);
    return toClaims((await shard.run(new Steps().add(Op.read, shard.layout.lock(name)))).results[0]);
  }

  list(prefix: string): ReturnType<LockStore['list']> {
    return listLocks(this, this.#servers(), this.#host.namespace, prefix);
  }

  async evict(name: string, ids: readonly string[]): Promise<number> {
    const shard = this.#shardOf(name);
    const steps = ids.reduce((all, id) => all.add(Op.evict, shard.layout.lock(name), id), new Steps());
    const { results } = await shard.run(steps);
    return ids.filter((_, step) => results[step] === YES).length;
  }

  async mark(name: string, ms: number): Promise<void> {
    const shard = this.#shardOf(name);
    const { master } = await shard.run(new Steps().add(Op.mark, shard.layout.doneMark(name), wholeMs(ms)));
    // Gives the replicas time to get it. The work has run, so their absence is no reason to fail.
    if (this.#replicaAck && master.proof.needed) await this.#confirm(shard, master, this.#host.now());
  }

  async marked(name: string): Promise<boolean> {
    const shard = this.#shardOf(name);
    return (await shard.run(new Steps().add(Op.marked, shard.layout.doneMark(name)))).results[0] === YES;
  }

  async diagnose(): Promise<Finding[]> {
    const findings: Finding[] = [];
    for (const server of await this.#servers()) {
      const subscribed = this.guarantees.wake === 'push';
      findings.push(
        ...diagnoseServer(server),
        diagnoseChannels(server.address, subscribed, this.#host.namespace),
        await diagnoseReplicas(server, this.#replicaAck),
      );
    }
    return findings;
  }

  async purge(): Promise<void> {
    await purgeKeys(await this.#servers(), this.#host.namespace);
  }

  async close(): Promise<void> {
    this.#locator.close?.();
    this.#cluster.close();
  }

  async #tend(shard: Shard): Promise<void> {
    await shard.tend();
    if (this.#replicaAck) await shard.master?.proof.tend();
  }

  #shardOf(name: string): Shard {
    return this.#shards[this.partition(name)] as Shard;
  }

  async #servers(): Promise<Set<Server>> {
    const masters = await Promise.all(this.#shards.map((shard) => shard.open()));
    return new Set(masters.map((master) => master.server));
  }

  async #runConfirmed(shard: Shard, steps: Steps, limit?: number): Promise<Verdict> {
    const sentAt = this.#host.now();
    const reply = await shard.run(steps, limit);
    const { proof } = reply.master;
    if (!this.#replicaAck || !proof.needed) return reply;
    const doubt = proof.isFresh() ? 0 : await this.#confirm(shard, reply.master);
    return {
      ...reply,
      doubt,
      lease: { from: Math.min(sentAt, proof.confirmedAt), ttl: this.#host.ttl },
    };
  }

  #confirm(shard: Shard, master: Master, notBefore?: number): Promise<number> {
    return master.proof.confirm(notBefore).catch((error: unknown) => {
      shard.distrust(master);
      throw error;
    });
  }

  /** News is a stamp, then ids with their tokens. A grant is taken at its word only from the current master. */
  #hear(master: Master | undefined, news: string): void {
    const [stamp, ...words] = news.split(' ');
    const trusted =
      master !== undefined && master.proof.stamp === stamp && (!this.#replicaAck || master.proof.isFresh());
    for (let index = 0; index < words.length; index += 2) {
      const id = String(words[index]);
      const token = Number(words[index + 1]);
      if (trusted && token > 0) this.#host.grant(id, token);
      else this.#host.wake(id);
    }
  }
}

function locatorFor(target: Target, layouts: readonly Layout[], host: StoreHost): Locator {
  const slots = layouts.map((layout) => layout.slot);
  if (target.kind === 'cluster') return new SlotLocator(target, slots, host);
  return target.kind === 'sentinel' ? new SentinelLocator(target, host) : fixedLocator(target.endpoint);
}

function toAnswer(op: 'add' | 'check', result: Result | undefined, verdict: Verdict): Answer | Error {
  const { master, lease } = verdict;
  const holdOff = Math.max(verdict.holdOff, verdict.doubt ?? 0);
  if (result === FULL) return outOfMemory(master.server.address);
  if (result === NO) return op === 'add' ? { state: 'busy', holdOff } : GONE;
  if (typeof result === 'number') {
    // In a hold-off a holder keeps its hold, but a grant that was never delivered stays undelivered.
    return holdOff > 0
      ? { state: 'waiting', token: result, lease, holdOff }
      : { state: 'granted', token: result, lease };
  }
  const [token, leaseEndsIn, behind] = result as Waiting;
  const recheckIn = master.subscribed ? leaseEndsIn : Math.min(leaseEndsIn, POLL_EVERY);
  return { state: 'waiting', token, lease, holdOff, recheckIn, behind };
}
