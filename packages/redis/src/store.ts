import type { Guarantees } from '@anylock/core';
import {
  type Answer,
  type Claim,
  type Finding,
  hashName,
  type LockStore,
  type Request,
  type StoredClaim,
  type StoredMark,
  type StoreHost,
} from '@anylock/core/adapter';
import { Cluster } from './cluster.js';
import type { RedisSettings, Target } from './config.js';
import { diagnoseChannels, diagnoseHoldOffs, diagnoseReplicas, diagnoseServer } from './diagnose.js';
import { outOfMemory } from './errors.js';
import { warnOfStrict } from './failover.js';
import { gather, isAnswer } from './gather.js';
import { REDIS, WITHOUT_CHANNELS, WITHOUT_INFO } from './guarantees.js';
import { listLocks, listMarks, purgeKeys } from './keyspace.js';
import { clusterLayouts, formatClaim, Layout, suffixOf, withoutSuffix } from './layout.js';
import { fixedLocator, type Locator } from './locators/locator.js';
import { SentinelLocator } from './locators/sentinel.js';
import { SlotLocator } from './locators/slots.js';
import { type FoundMark, FULL, NO, Op, type Result, type Waiting, YES } from './lua/ops.js';
import type { Server } from './server.js';
import { type Reply, Shard } from './shard.js';
import { BATCHING, markArgument, Steps, toClaims, wholeMs } from './steps.js';

/** How often a waiter asks where hand-offs cannot be pushed, in ms. */
const POLL_EVERY = 25;
/** How long `open` waits for a Cluster's other masters once one has answered, in ms. */
const OPEN_GRACE = 500;
/** For so many ms after another provider has handed a lock to this one, it is expected to want it back. */
const RIVALRY = 1000;

const GONE: Answer = { state: 'gone' };
const WITHDRAWN: Answer = { state: 'withdrawn' };

/** Queues on one master, on the master that Sentinels name, or spread over the masters of a Cluster. */
export class RedisStore implements LockStore {
  guarantees: Guarantees = REDIS;
  readonly batching = BATCHING;
  readonly weighs = true;
  readonly #host: StoreHost;
  readonly #settings: RedisSettings;
  readonly #locator: Locator;
  readonly #cluster: Cluster;
  readonly #shards: readonly Shard[];
  /** The last claim that there was news of. Where one has waited, others most likely do. */
  #lastHanded: string | undefined;
  /** When another provider's request last brought news. */
  #rivalHeardAt = -Infinity;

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
    const masters = (): Promise<Server[]> => this.#masters();
    this.#shards = layouts.map((layout) => {
      const onNews = (news: string, isOwn = false): void => this.#hear(shard, news, isOwn);
      const shard: Shard = new Shard(host, { layout, locator, cluster, strict, replicaAck, masters, onNews });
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
    this.#cluster.upkeep.tend(this.#shards);
  }

  rest(): void {
    this.#cluster.rest();
    this.#locator.rest?.();
  }

  /** It starts as a new provider would, but for the markers that it remembers. */
  async resume(): Promise<void> {
    this.#cluster.resume();
    await gather(
      this.#shards.map((shard) => shard.open()),
      { quorum: 1, grace: 0, enough: () => true },
    );
  }

  partition(name: string): number {
    return this.#shards.length === 1 ? 0 : hashName(name) % this.#shards.length;
  }

  async apply(requests: readonly Request[]): Promise<(Answer | Error)[]> {
    const shard = this.#shardOf(requests[0]?.claim.name ?? '');
    const steps = new Steps();
    for (const { op, claim } of requests) {
      const key = shard.layout.lock(claim.name);
      const id = claim.id + suffixOf(claim);
      if (op === 'add') steps.add(claim.queue ? Op.queue : Op.try, key, formatClaim(claim, id));
      else steps.add(op === 'check' ? Op.check : Op.withdraw, key, id);
    }
    steps.handsOn =
      steps.ops === Op.withdraw &&
      requests[0]?.claim.id === this.#lastHanded &&
      this.#host.now() - this.#rivalHeardAt < RIVALRY;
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
    for (const claim of claims)
      steps.add(Op.renew, shard.layout.lock(claim.name), claim.id + suffixOf(claim));
    const reply = await shard.run(steps, this.#host.renewTimeout);
    const trusted = reply.master.proof.isFresh();
    return claims.map((_, step) => toAnswer('check', reply.results[step], reply, trusted));
  }

  read(name: string): Promise<StoredClaim[]> {
    return this.#read(Op.read, name);
  }

  readFront(name: string): Promise<StoredClaim[]> {
    return this.#read(Op.readFront, name);
  }

  list(prefix: string): ReturnType<LockStore['list']> {
    return listLocks(this, () => this.#servers(), this.#host.namespace, prefix);
  }

  async evict(name: string, ids: readonly string[]): Promise<number> {
    const shard = this.#shardOf(name);
    const steps = ids.reduce((all, id) => all.add(Op.evict, shard.layout.lock(name), id), new Steps());
    const { results } = await shard.run(steps);
    return ids.filter((_, step) => results[step] === YES).length;
  }

  detach(claim: Claim, parkedId: string, ms: number): Promise<boolean> {
    return this.#transfer(Op.detach, claim, claim.id, parkedId, ms);
  }

  adopt(parkedId: string, claim: Claim): Promise<boolean> {
    return this.#transfer(Op.adopt, claim, parkedId, claim.id, this.#host.ttl);
  }

  async mark(name: string, ms: number, value?: string): Promise<void> {
    const { master } = await this.#onMark(Op.mark, name, markArgument(ms, value));
    await this.#shardOf(name).replicate(master);
  }

  async marked(name: string): Promise<boolean> {
    return (await this.#onMark(Op.marked, name)).results[0] !== NO;
  }

  async readMark(name: string): Promise<{ value?: string } | undefined> {
    const [found] = (await this.#onMark(Op.readMark, name)).results;
    return found === NO ? undefined : { value: (found as FoundMark)[1] };
  }

  async unmark(name: string): Promise<void> {
    const { master } = await this.#onMark(Op.unmark, name);
    await this.#shardOf(name).replicate(master);
  }

  listMarks(prefix: string): AsyncIterable<StoredMark[]> {
    const remainingOf = async (name: string): Promise<number> =>
      Number((await this.#onMark(Op.marked, name)).results[0]);
    return listMarks(remainingOf, () => this.#servers(), this.#host.namespace, prefix);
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
    this.#cluster.upkeep.tend([]);
    await purgeKeys(await this.#servers(), this.#host.namespace);
  }

  async close(): Promise<void> {
    await this.#cluster.close(this.#shards);
    this.#locator.close?.();
  }

  #shardOf(name: string): Shard {
    return this.#shards[this.partition(name)] as Shard;
  }

  async #read(op: Op, name: string): Promise<StoredClaim[]> {
    const shard = this.#shardOf(name);
    return toClaims((await shard.runAside(new Steps().add(op, shard.layout.lock(name)))).results[0]);
  }

  #onMark(op: Op, name: string, argument?: string): Promise<Reply> {
    const shard = this.#shardOf(name);
    return shard.runAside(new Steps().add(op, shard.layout.doneMark(name), argument));
  }

  async #transfer(op: Op, claim: Claim, from: string, to: string, ms: number): Promise<boolean> {
    const shard = this.#shardOf(claim.name);
    const suffix = suffixOf(claim);
    const argument = `${from}${suffix} ${claim.token} ${wholeMs(ms)} ${formatClaim(claim, to + suffix)}`;
    return (await shard.run(new Steps().add(op, shard.layout.lock(claim.name), argument))).results[0] === YES;
  }

  /** Greets none, since it is a greeting that asks. */
  async #masters(): Promise<Server[]> {
    const reached = this.#shards.map(async ({ layout }) =>
      this.#cluster.at((await this.#locator.locate(layout.slot)).endpoint),
    );
    await gather(reached, { quorum: 1, grace: OPEN_GRACE });
    return this.#cluster.live;
  }

  async #servers(): Promise<Set<Server>> {
    const masters = await Promise.all(this.#shards.map((shard) => shard.open()));
    return new Set(masters.map((master) => master.server));
  }

  /** News is a stamp, then ids with their tokens. A grant is taken at its word only from the current master. */
  #hear(shard: Shard, news: string, isOwn: boolean): void {
    const { master } = shard;
    const [stamp, ...words] = news.split(' ');
    const trusted = master !== undefined && master.proof.stamp === stamp && master.proof.isFresh();
    if (!isOwn && words.length > 0) this.#rivalHeardAt = this.#host.now();
    for (let index = 0; index < words.length; index += 2) {
      const id = withoutSuffix(String(words[index]));
      const token = Number(words[index + 1]);
      this.#lastHanded = id;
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
  return {
    state: 'waiting',
    token,
    lease,
    holdOff,
    holdOffReason,
    recheckIn,
    behind: behind && withoutSuffix(behind),
  };
}
