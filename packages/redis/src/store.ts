import type { Guarantees } from '@anylock/core';
import {
  type Answer,
  type Claim,
  every,
  type Finding,
  hashName,
  type Lease,
  type LockStore,
  type Request,
  type StoredClaim,
  type StoreHost,
} from '@anylock/core/adapter';
import { BATCHING, Batch, outOfMemory, wholeMs } from './batch.js';
import type { RedisSettings, Target } from './config.js';
import { diagnoseChannels, diagnoseReplicas, diagnoseServer } from './diagnose.js';
import { gather, isAnswer } from './gather.js';
import { REDIS, WITHOUT_CHANNELS, WITHOUT_INFO } from './guarantees.js';
import { evictBatch, newNames, purgeServer, readBatch, STILL_SCANNING, toClaims } from './keyspace.js';
import { clusterLayouts, formatClaim, lockPattern, singleLayout } from './layout.js';
import { FULL, NO, Op, type Result, type Waiting, YES } from './lua/batch.js';
import { ClusterLocator } from './routing/cluster.js';
import { fixedLocator, type Locator } from './routing/locator.js';
import { SentinelLocator } from './routing/sentinel.js';
import type { Server } from './server.js';
import { Servers } from './servers.js';
import { RECONNECT_EVERY, type Reply, type Session, Shard } from './shard.js';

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
  readonly #servers: Servers;
  readonly #shards: readonly Shard[];
  #stopTending: (() => void)[] | undefined;

  constructor(host: StoreHost, target: Target, { strict, replicaAck, allowEviction }: RedisSettings) {
    const clustered = target.kind === 'cluster';
    const layouts = clustered ? clusterLayouts(host.namespace) : [singleLayout(host.namespace)];
    const servers = new Servers(host, { mode: clustered ? 'cluster' : 'standalone', allowEviction });
    const locator = locatorFor(
      target,
      layouts.map((layout) => layout.slot),
      host,
    );
    this.#host = host;
    this.#replicaAck = replicaAck;
    this.#locator = locator;
    this.#servers = servers;
    this.#shards = layouts.map((layout) => {
      const onNews = (news: string): void => this.#hear(shard.session, news);
      const shard: Shard = new Shard(host, { layout, locator, servers, strict, onNews });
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
    this.#stopTending ??= this.#shards.map((shard) => every(RECONNECT_EVERY, () => this.#tend(shard)));
  }

  partition(name: string): number {
    return this.#shards.length === 1 ? 0 : hashName(name) % this.#shards.length;
  }

  async apply(requests: readonly Request[]): Promise<(Answer | Error)[]> {
    const shard = this.#shardOf(requests[0]?.claim.name ?? '');
    const batch = new Batch();
    let onlyWithdraws = true;
    for (const { op, claim } of requests) {
      const key = shard.layout.lock(claim.name);
      if (op === 'add') batch.add(claim.queue ? Op.queue : Op.try, key, formatClaim(claim, claim.id));
      else batch.add(op === 'check' ? Op.check : Op.withdraw, key, claim.id);
      onlyWithdraws &&= op === 'withdraw';
    }
    const verdict = await (onlyWithdraws ? shard.run(batch) : this.#runConfirmed(shard, batch));
    const { refusal } = verdict.session.server;
    return requests.map(({ op }, index) => {
      const result = verdict.results[index];
      if (op === 'withdraw') return result === YES ? WITHDRAWN : GONE;
      if (op === 'add' && refusal) return refusal;
      return toAnswer(op, result, verdict);
    });
  }

  async renew(claims: readonly Claim[]): Promise<(Answer | Error)[]> {
    const shard = this.#shardOf(claims[0]?.name ?? '');
    const batch = new Batch();
    for (const { name, id } of claims) batch.add(Op.renew, shard.layout.lock(name), id);
    const verdict: Verdict = await this.#runConfirmed(shard, batch, this.#host.renewTimeout);
    if (verdict.doubt)
      throw new Error(`a replica of ${verdict.session.server.address} is not acknowledging writes`);
    return claims.map((_, step) => toAnswer('check', verdict.results[step], verdict));
  }

  async read(name: string): Promise<StoredClaim[]> {
    const shard = this.#shardOf(name);
    return toClaims((await shard.run(readBatch(shard.layout, [name]))).results[0]);
  }

  async *list(prefix: string): AsyncIterable<{ name: string; claims: StoredClaim[] }> {
    const seen = new Set<string>();
    for (const server of await this.#masters()) {
      for await (const keys of server.main.scan(lockPattern(this.#host.namespace, prefix))) {
        yield STILL_SCANNING;
        for (const shard of this.#shards) {
          const names = newNames(shard.layout, keys, seen);
          if (names.length === 0) continue;
          const { results } = await shard.run(readBatch(shard.layout, names));
          yield* names.map((name, index) => ({ name, claims: toClaims(results[index]) }));
        }
      }
    }
  }

  async evict(name: string, ids: readonly string[]): Promise<number> {
    const shard = this.#shardOf(name);
    const { results } = await shard.run(evictBatch(shard.layout, name, ids));
    return ids.filter((_, step) => results[step] === YES).length;
  }

  async mark(name: string, ms: number): Promise<void> {
    const shard = this.#shardOf(name);
    const { session } = await shard.run(new Batch().add(Op.mark, shard.layout.doneMark(name), wholeMs(ms)));
    // Gives the replicas time to get it. The work has run, so their absence is no reason to fail.
    if (this.#replicaAck && session.mastership.needed) await this.#confirm(shard, session, this.#host.now());
  }

  async marked(name: string): Promise<boolean> {
    const shard = this.#shardOf(name);
    return (await shard.run(new Batch().add(Op.marked, shard.layout.doneMark(name)))).results[0] === YES;
  }

  async diagnose(): Promise<Finding[]> {
    const findings: Finding[] = [];
    for (const server of await this.#masters()) {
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
    for (const server of await this.#masters()) await purgeServer(server, this.#host.namespace);
  }

  async close(): Promise<void> {
    for (const stop of this.#stopTending ?? []) stop();
    this.#stopTending = [];
    this.#locator.close?.();
    this.#servers.close();
  }

  async #tend(shard: Shard): Promise<void> {
    await shard.tend();
    if (this.#replicaAck) await shard.session?.mastership.tend();
  }

  #shardOf(name: string): Shard {
    return this.#shards[this.partition(name)] as Shard;
  }

  async #masters(): Promise<Set<Server>> {
    const sessions = await Promise.all(this.#shards.map((shard) => shard.open()));
    return new Set(sessions.map((session) => session.server));
  }

  async #runConfirmed(shard: Shard, batch: Batch, limit?: number): Promise<Verdict> {
    const sentAt = this.#host.now();
    const reply = await shard.run(batch, limit);
    const { mastership } = reply.session;
    if (!this.#replicaAck || !mastership.needed) return reply;
    const doubt = mastership.isFresh() ? 0 : await this.#confirm(shard, reply.session);
    return {
      ...reply,
      doubt,
      lease: { from: Math.min(sentAt, mastership.confirmedAt), ttl: this.#host.ttl },
    };
  }

  #confirm(shard: Shard, session: Session, notBefore?: number): Promise<number> {
    return session.mastership.confirm(notBefore).catch((error: unknown) => {
      shard.distrust(session);
      throw error;
    });
  }

  /** News is a stamp, then ids with their tokens. A grant is taken at its word only from the current master. */
  #hear(session: Session | undefined, news: string): void {
    const [stamp, ...words] = news.split(' ');
    const trusted =
      session !== undefined &&
      session.mastership.stamp === stamp &&
      (!this.#replicaAck || session.mastership.isFresh());
    for (let index = 0; index < words.length; index += 2) {
      const id = String(words[index]);
      const token = Number(words[index + 1]);
      if (trusted && token > 0) this.#host.grant(id, token);
      else this.#host.wake(id);
    }
  }
}

function locatorFor(target: Target, slots: readonly number[], host: StoreHost): Locator {
  if (target.kind === 'cluster') return new ClusterLocator(target, slots, host);
  return target.kind === 'sentinel' ? new SentinelLocator(target, host) : fixedLocator(target.endpoint);
}

function toAnswer(op: 'add' | 'check', result: Result | undefined, verdict: Verdict): Answer | Error {
  const { session, lease } = verdict;
  const holdOff = Math.max(verdict.holdOff, verdict.doubt ?? 0);
  if (result === FULL) return outOfMemory(session.server.address);
  if (result === NO) return op === 'add' ? { state: 'busy', holdOff } : GONE;
  if (typeof result === 'number') {
    // In a hold-off a holder keeps its hold, but a grant that was never delivered stays undelivered.
    return holdOff > 0
      ? { state: 'waiting', token: result, lease, holdOff }
      : { state: 'granted', token: result, lease };
  }
  const [token, leaseEndsIn, behind] = result as Waiting;
  const recheckIn = session.subscribed ? leaseEndsIn : Math.min(leaseEndsIn, POLL_EVERY);
  return { state: 'waiting', token, lease, holdOff, recheckIn, behind };
}
