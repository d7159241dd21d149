import type { Guarantees } from '@anylock/core';
import {
  type Answer,
  type Claim,
  type Finding,
  hashName,
  type LockStore,
  type Request,
  type StoredClaim,
  type StoreHost,
} from '@anylock/core/adapter';
import { Cluster } from './cluster.js';
import type { RedisSettings, Target } from './config.js';
import { diagnoseChannels, diagnoseHoldOffs, diagnoseReplicas, diagnoseServer } from './diagnose.js';
import { outOfMemory } from './errors.js';
import { warnOfStrict } from './failover.js';
import { gather, isAnswer } from './gather.js';
import { REDIS, WITHOUT_CHANNELS, WITHOUT_INFO } from './guarantees.js';
import { listLocks, purgeKeys } from './keyspace.js';
import { clusterLayouts, formatClaim, Layout } from './layout.js';
import { fixedLocator, type Locator } from './locators/locator.js';
import { SentinelLocator } from './locators/sentinel.js';
import { SlotLocator } from './locators/slots.js';
import { FULL, NO, Op, type Result, type Waiting, YES } from './lua/batch.js';
import type { Server } from './server.js';
import { type Reply, Shard } from './shard.js';
import { BATCHING, Steps, toClaims, wholeMs } from './steps.js';

/** How often a waiter asks where hand-offs cannot be pushed, in ms. */
const POLL_EVERY = 25;
/** How long `open` waits for a Cluster's other masters once one has answered, in ms. */
const OPEN_GRACE = 500;

const GONE: Answer = { state: 'gone' };
const WITHDRAWN: Answer = { state: 'withdrawn' };

/** Queues on one master, on the master that Sentinels name, or spread over the masters of a Cluster. */
export class RedisStore implements LockStore {
  guarantees: Guarantees = REDIS;
  readonly batching = BATCHING;
  readonly #host: StoreHost;
  readonly #settings: RedisSettings;
  readonly #locator: Locator;
  readonly #cluster: Cluster;
  readonly #shards: readonly Shard[];

  constructor(host: StoreHost, target: Target, settings: RedisSettings) {
    const { strict, replicaAck, allowEviction } = settings;
    const clustered = target.kind === 'cluster';
    const layouts = clustered ? clusterLayouts(host.namespace) : [new Layout(host.namespace, 'db')];
    const cluster = new Cluster(host, { mode: clustered ? 'cluster' : 'standalone', allowEviction });
    const locator = locatorFor(target, layouts, host);
    this.#host = host;
    this.#settings = settings;
    this.#locator = locator;
    this.#cluster = cluster;
    this.#shards = layouts.map((layout) => {
      const onNews = (news: string): void => this.#hear(shard, news);
      const shard: Shard = new Shard(host, { layout, locator, cluster, strict, replicaAck, onNews });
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
    this.#cluster.tend(this.#shards);
  }

  partition(name: string): number {
    return this.#shards.length === 1 ? 0 : hashName(name) % this.#shards.length;
  }

  async apply(requests: readonly Request[]): Promise<(Answer | Error)[]> {
    const shard = this.#shardOf(requests[0]?.claim.name ?? '');
    const steps = new Steps();
    for (const { op, claim } of requests) {
      const key = shard.layout.lock(claim.name);
      if (op === 'add') steps.add(claim.queue ? Op.queue : Op.try, key, formatClaim(claim, claim.id));
      else steps.add(op === 'check' ? Op.check : Op.withdraw, key, claim.id);
    }
    const reply = await shard.run(steps);
    if (this.#settings.strict && reply.holdOff > 0 && steps.aboutClaims) warnOfStrict(reply);
    const { refusal } = reply.master.server;
    return requests.map(({ op }, index) => {
      const result = reply.results[index];
      if (op === 'withdraw') return result === YES ? WITHDRAWN : GONE;
      if (op === 'add' && refusal) return refusal;
      return toAnswer(op, result, reply);
    });
  }

  async renew(claims: readonly Claim[]): Promise<(Answer | Error)[]> {
    const shard = this.#shardOf(claims[0]?.name ?? '');
    const steps = new Steps();
    for (const { name, id } of claims) steps.add(Op.renew, shard.layout.lock(name), id);
    const reply = await shard.run(steps, this.#host.renewTimeout);
    const trusted = reply.master.proof.isFresh();
    return claims.map((_, step) => toAnswer('check', reply.results[step], reply, trusted));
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
    await shard.replicate(master);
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
        await diagnoseReplicas(server, this.#settings.replicaAck),
      );
    }
    const forecasts = await Promise.all(this.#shards.map((shard) => shard.forecast()));
    return [...findings, ...diagnoseHoldOffs(forecasts, this.#settings.strict)];
  }

  async purge(): Promise<void> {
    // Looking after the marker would bring it back.
    this.#cluster.tend([]);
    await purgeKeys(await this.#servers(), this.#host.namespace);
  }

  async close(): Promise<void> {
    await this.#cluster.close(this.#shards);
    this.#locator.close?.();
  }

  #shardOf(name: string): Shard {
    return this.#shards[this.partition(name)] as Shard;
  }

  async #servers(): Promise<Set<Server>> {
    const masters = await Promise.all(this.#shards.map((shard) => shard.open()));
    return new Set(masters.map((master) => master.server));
  }

  /** News is a stamp, then ids with their tokens. A grant is taken at its word only from the current master. */
  #hear(shard: Shard, news: string): void {
    const { master } = shard;
    const [stamp, ...words] = news.split(' ');
    const trusted = master !== undefined && master.proof.stamp === stamp && master.proof.isFresh();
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

function toAnswer(
  op: 'add' | 'check',
  result: Result | undefined,
  reply: Reply,
  trusted = true,
): Answer | Error {
  const { master, lease, holdOff, holdOffReason } = reply;
  if (result === FULL) return outOfMemory(master.server.address);
  if (result === NO) return op === 'add' ? { state: 'busy', holdOff, holdOffReason } : GONE;
  // Told "waiting", a holder keeps its hold, but a grant that was never delivered stays undelivered.
  if (typeof result === 'number') {
    if (holdOff > 0) return { state: 'waiting', token: result, lease, holdOff, holdOffReason };
    return trusted
      ? { state: 'granted', token: result, lease }
      : { state: 'waiting', token: result, lease, recheckIn: 0 };
  }
  const [token, leaseEndsIn, behind] = result as Waiting;
  const recheckIn = master.subscribed ? leaseEndsIn : Math.min(leaseEndsIn, POLL_EVERY);
  return { state: 'waiting', token, lease, holdOff, holdOffReason, recheckIn, behind };
}
