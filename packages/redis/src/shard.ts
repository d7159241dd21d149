import { type Lease, type StoreHost, singleFlight, unreachable, within } from '@anylock/core/adapter';
import type { Cluster } from './cluster.js';
import type { Keeping } from './eviction.js';
import { Failover, type FailoverOptions } from './failover.js';
import { escapeBraces, type Layout } from './layout.js';
import { LeaseProof, redialPeriod } from './lease.js';
import type { Location } from './locators/locator.js';
import { BATCH, LASTING_BATCH } from './lua/batch.js';
import { type Greeting, type Marker, parseStamp } from './lua/marker.js';
import { Op, type Result } from './lua/ops.js';
import { HEARTBEAT, type Server } from './server.js';
import { SideLane } from './side-lane.js';
import type { Steps } from './steps.js';
import { Sweeper } from './sweep.js';

/** The least time that Sentinels or cluster nodes get to name another master while the known one answers. */
const MIN_LOCATE_TIME = 300;
/** After this many ms with no batch, a provider may count as having no claims. */
const IDLE = 1000;
/** A heartbeat looks at the marker, unless a batch that will do so was sent within this many ms. */
const JUST_SENT = 100;
/** With a shorter ttl, a sweep or a greeting cannot wait for the next heartbeat. */
const CALM_TTL = 5000;
/** After this many ms with no request, or a twentieth of the ttl, a provider sweeps. With a ttl over 600 ms that is before it rests. */
const QUIET = 5000;
/** How long closing waits for the server, in ms. */
const CLOSE_TIME = 200;
/**
 * Under this round trip, in ms, it is worth a command that the next holder hears before the last. On one machine it
 * could otherwise wait for a core until that one has asked for the lock again.
 */
const NEAR = 1;

const NO_HOLD_OFF = [0, undefined] as const;

/** A server that has been greeted, in one era. */
export interface Master {
  readonly server: Server;
  readonly era: string;
  readonly proof: LeaseProof;
  /** Whether hand-offs are pushed. */
  readonly subscribed: boolean;
  /** What it said when it was last greeted. */
  readonly marker: Marker;
  /** How keys were kept then, and how many the server had evicted. */
  readonly keeping: Keeping;
  readonly evicted: number | undefined;
}

export interface Reply {
  readonly master: Master;
  /** By step. More may follow the last. */
  readonly results: readonly Result[];
  readonly holdOff: number;
  readonly holdOffReason: string | undefined;
  readonly lease: Lease;
}

export interface Forecast {
  readonly address: string;
  readonly holdOff: number;
  readonly reason: string | undefined;
}

export interface ShardOptions extends FailoverOptions {
  readonly cluster: Cluster;
  /** Hears of hand-offs and evictions. `isOwn` is true if the news came in the reply to this provider's request. */
  onNews?(news: string, isOwn?: boolean): void;
  /** Whether a caller waits that has no claim. */
  isWaiting?(): boolean;
  /** Throws if the server must not be used. */
  vet?(server: Server): void;
}

/** Takes batches to whichever server has one marker now, and holds each to the two rules of failover. */
export class Shard {
  readonly layout: Layout;
  readonly #host: StoreHost;
  readonly #options: ShardOptions;
  readonly #failover: Failover;
  readonly #sweeper: Sweeper;
  readonly #sideLane = new SideLane((steps) => this.run(steps));
  readonly #ttl: string;
  readonly #greet = singleFlight(() => this.#findAndGreet());
  #last: Master | undefined;
  #greetedAt = -Infinity;
  #heardAt = 0;
  #sentAt = -Infinity;
  #redialledAt = -Infinity;
  /** When the last request was made. Infinity once it has swept since. */
  #quietSince = Infinity;
  /** Whether the last greeting has done all that must come before a claim. */
  #mayClaim = false;
  #claimedAt = -Infinity;
  #waitingToClaim = 0;

  constructor(host: StoreHost, options: ShardOptions) {
    this.layout = options.layout;
    this.#host = host;
    this.#options = options;
    this.#failover = new Failover(host, options);
    this.#sweeper = new Sweeper(this.layout, async (steps) => {
      const master = this.#last as Master;
      return (await this.#send(master, steps, undefined, false)).results;
    });
    this.#ttl = String(host.ttl);
  }

  /** Undefined if the server must be greeted first. */
  get master(): Master | undefined {
    return this.#masterAt(this.#host.now());
  }

  /** In ms, to the server that it last used. */
  get roundTrip(): number {
    return this.#last?.server.roundTrip ?? Infinity;
  }

  get isCalm(): boolean {
    const master = this.#host.ttl >= CALM_TTL && this.master;
    if (!master) return false;
    return !this.#isGreetingDue(master, HEARTBEAT) && !master.proof.fallsDueWithin(HEARTBEAT);
  }

  async open(): Promise<Master> {
    return this.master ?? this.#greet();
  }

  /** Greets unasked, since a server that has lost claims must hear of it at once. */
  async tend(onBeat: boolean): Promise<void> {
    const { master } = this;
    if (master?.server.keeping === 'lasting') this.#sweepBeforeRest();
    try {
      if (!master || this.#isGreetingDue(master) || (onBeat && (await this.#hasChanged(master))))
        await this.#greet();
    } finally {
      // A server that refuses greetings, as with a full disk, is the likeliest to be replaced.
      if (this.#last?.server.isUsable()) this.#last.proof.tend().catch(() => {});
    }
  }

  /** `renewTimeout` is for a renewal: the ms of silence after which the connection is replaced. */
  run(steps: Steps, renewTimeout?: number): Promise<Reply> {
    const now = this.#host.now();
    this.#quietSince = now;
    const master = this.#masterAt(now);
    return master && this.#waitingToClaim === 0 && (this.#mayClaim || !steps.aboutClaims)
      ? this.#send(master, steps, renewTimeout, true, now)
      : this.#greetAndSend(steps, renewTimeout);
  }

  /** For reads and done-marks. */
  runAside(steps: Steps): Promise<Reply> {
    return this.#sideLane.run(steps);
  }

  replicate(master: Master): Promise<void> {
    return master.proof.replicate().catch((error) => this.#fail(master, error));
  }

  /** The hold-off that a claim would meet now. Asking does not start one. */
  async forecast(): Promise<Forecast> {
    const { server, era, marker } = await this.#greet();
    const [, , , , , holdOff, cause] = marker;
    return { address: server.address, holdOff, reason: this.#failover.explain(server, era, cause) };
  }

  async close(): Promise<void> {
    const server = this.#last?.server;
    if (server?.isUsable()) await within(CLOSE_TIME, this.#takeLeave(server)).catch(() => {});
  }

  #masterAt(now: number): Master | undefined {
    const onRecord = now - this.#greetedAt < 2 * this.#failover.period;
    return onRecord && this.#last?.server.isUsable(now) ? this.#last : undefined;
  }

  /** A provider may rest before its next greeting, and would leave all that has ended since the last. */
  #sweepBeforeRest(): void {
    if (this.#host.now() - this.#quietSince < Math.min(this.#host.ttl / 20, QUIET)) return;
    this.#quietSince = Infinity;
    this.#sweeper.look().catch(() => {});
  }

  async #takeLeave(server: Server): Promise<void> {
    const marker = (await this.#failover.takeOffRecord(server))?.[1];
    if (Array.isArray(marker)) await this.#sweeper.sweep(marker[8]);
  }

  async #greetAndSend(steps: Steps, renewTimeout: number | undefined): Promise<Reply> {
    // A withdrawal waits behind a claim: on a slow Redlock node it would otherwise overtake its own.
    const waiting = Number(steps.aboutClaims || this.#waitingToClaim > 0);
    this.#waitingToClaim += waiting;
    try {
      let master = await this.open();
      while (waiting && !this.#mayClaim) master = await this.#greet();
      return this.#send(master, steps, renewTimeout, false);
    } finally {
      this.#waitingToClaim -= waiting;
    }
  }

  #send(
    master: Master,
    steps: Steps,
    renewTimeout: number | undefined,
    mayRetry: boolean,
    sentAt: number = this.#host.now(),
  ): Promise<Reply> {
    const { server, proof } = master;
    const { marker, index, migrationGuard } = this.layout;
    const lasting = server.keeping === 'lasting' || steps.ops[0] === Op.sweep;
    const keys = [marker];
    for (const key of steps.keys) keys.push(server.escapesBraces ? escapeBraces(key) : key);
    if (lasting) keys.push(index);
    if (migrationGuard) keys.push(migrationGuard);
    const args = [proof.stamp, this.#ttl, this.#host.clientId, steps.ops];
    for (const arg of steps.args) args.push(arg);
    this.#sentAt = sentAt;
    this.#options.cluster.upkeep.beatIfNear(sentAt);
    const script = lasting ? LASTING_BATCH : BATCH;
    const replyLast = steps.handsOn && server.roundTrip < NEAR;
    const sent = server.main.run<Result[] | number | null>(script, keys, args, replyLast);
    if (steps.aboutClaims) {
      this.#claimedAt = sentAt;
      // Starts any gathering of evidence now, beside the request.
      proof.isFresh(sentAt);
    }
    const fail = (error: unknown): never => this.#fail(master, error);
    return (renewTimeout === undefined ? sent : within(renewTimeout, sent, () => server.close())).then(
      (raw) => {
        if (raw === null) {
          if (!mayRetry) fail(unreachable(`${server.address} keeps losing its data`));
          this.#distrust(master);
          return this.#greetAndSend(steps, renewTimeout);
        }
        this.#heardAt = this.#host.now();
        server.noteRoundTrip(this.#heardAt - sentAt);
        const results = typeof raw === 'number' ? [raw] : raw;
        const [holdOff, holdOffReason] =
          results.length > steps.keys.length
            ? this.#takeNews(master, results.slice(steps.keys.length))
            : NO_HOLD_OFF;
        const reply = (): Reply => ({ master, results, holdOff, holdOffReason, lease: proof.lease(sentAt) });
        // A renewal has no time for a second round trip, and whoever takes a grant from it asks `isFresh`.
        const time = renewTimeout === undefined ? this.#heardAt : sentAt;
        return !steps.aboutClaims || proof.isFresh(time) ? reply() : proof.confirm(time).then(reply, fail);
      },
      fail,
    );
  }

  /** Takes in what follows a batch's results, and returns the hold-off with its reason. */
  #takeNews({ server, era, proof }: Master, tail: Result[]): readonly [number, string | undefined] {
    const [holdOff = 0, news, stamp, cause] = tail as [number?, ...string[]];
    if (stamp) proof.stamp = stamp;
    if (news) this.#options.onNews?.(news, true);
    return holdOff > 0 ? [holdOff, this.#failover.explain(server, era, cause)] : NO_HOLD_OFF;
  }

  /** Has the server looked for and greeted again before the next batch. */
  #distrust(master: Master): void {
    if (master.proof === this.#last?.proof) this.#greetedAt = -Infinity;
    this.#options.cluster.upkeep.hurry();
  }

  #fail(master: Master, error: unknown): never {
    this.#distrust(master);
    throw error;
  }

  get #isClaiming(): boolean {
    if (this.#waitingToClaim > 0 || this.#host.now() - this.#claimedAt < IDLE) return true;
    const [claim] = this.#host.claims();
    return claim !== undefined || this.#options.isWaiting?.() === true;
  }

  #isGreetingDue({ server, marker, keeping, evicted }: Master, inMs = 0): boolean {
    const [, , mostReplicas, , , , , , , , exposed] = marker;
    return (
      server.keeping !== keeping ||
      (exposed === 1 && server.info?.evicted !== evicted) ||
      this.#host.now() + inMs - this.#greetedAt > this.#failover.period ||
      Number(server.info?.replicas) > mostReplicas ||
      (this.#failover.hasLongTtl && this.#mayClaim && !this.#isClaiming)
    );
  }

  /** Keeps an idle provider's idea of the marker as current as a busy one's. */
  async #hasChanged({ server, proof }: Master): Promise<boolean> {
    if (this.#host.now() - this.#sentAt < JUST_SENT) return false;
    const stamp = await server.main.call('hget', this.layout.marker, 'stamp').catch(() => undefined);
    if (stamp === proof.stamp) this.#heardAt = this.#host.now();
    return stamp !== proof.stamp;
  }

  async #findAndGreet(): Promise<Master> {
    const { locator, cluster } = this.#options;
    const { endpoint, promotedAgo } = await this.#locate();
    const server = await cluster.at(endpoint);
    return this.#greetAt(server, promotedAgo).catch((error: unknown) => {
      if (server !== this.#last?.server && !locator.vouch) this.#leaveIfReplaced(server).catch(() => {});
      throw error;
    });
  }

  async #greetAt(server: Server, promotedAgo: number | undefined): Promise<Master> {
    const { layout, onNews, vet } = this.#options;
    const last = this.#last;
    vet?.(server);
    const known = last?.server === server;
    const claiming = this.#isClaiming;
    if (this.#failover.hasLongTtl && !claiming) this.#mayClaim = false;
    const { replication, evicted } = server.info ?? {};
    const { keeping } = server;
    const sentAt = this.#host.now();
    const earlier = (): Greeting['earlier'] => last && this.#report(last);
    const [marker, subscribed] = await Promise.all([
      this.#failover.greet(server, { justConnected: !known, claiming, promotedAgo, earlier }),
      known
        ? last.subscribed
        : onNews !== undefined && server.subscribe(layout.channel(this.#host.clientId), onNews),
    ]);
    const [era, , , , mayClaim, , , , due, expiriesLeft] = marker;
    const changed = !known || last.era !== era;
    const proof = changed ? new LeaseProof(server, this.#host, this.#options) : last.proof;
    proof.update(marker, replication);
    this.#last = { server, era, subscribed, proof, marker, keeping, evicted };
    this.#mayClaim = mayClaim === 1;
    this.#greetedAt = sentAt;
    this.#heardAt = this.#host.now();
    if (last && (changed || keeping !== last.keeping)) this.#host.wakeAll();
    if (server.mayIndex) void this.#sweeper.sweep(due);
    if (expiriesLeft && server.keeping === 'lasting' && server.info?.policy)
      void this.#sweeper.removeExpiries(server, evicted);
    return this.#last;
  }

  /**
   * For a server that has refused every greeting, and so has no proof to dial its address. The connection stays
   * otherwise: a Redlock node that takes no writes may still be the only one to know of a lease.
   */
  async #leaveIfReplaced(server: Server): Promise<void> {
    const now = this.#host.now();
    const dueAt = Math.max(server.dialledAt, this.#redialledAt) + redialPeriod(this.#host.ttl);
    if (now < dueAt || !server.info?.runId) return;
    this.#redialledAt = now;
    if (!(await server.isStillAtAddress())) server.close();
  }

  #report({ era, server, proof, marker }: Master): Greeting['earlier'] {
    const latest = parseStamp(proof.stamp);
    const { longestTtl, revision } = latest.revision > 0 ? latest : parseStamp(marker[1]);
    const heardAgo = Math.ceil(this.#host.now() - this.#heardAt);
    return { era, runId: server.info?.runId ?? '', longestTtl, revision, heardAgo };
  }

  /** A master outlives its Sentinels, dead or silent, for as long as its replicas confirm it. */
  async #locate(): Promise<Location> {
    const { locator } = this.#options;
    const server = this.#last?.server;
    if (!server?.isUsable()) {
      locator.dropIdleConnections?.();
      return locator.locate(this.layout.slot).catch((error: unknown) => this.#returnToLast(error));
    }
    const limit = Math.max(MIN_LOCATE_TIME, Math.min(this.#host.renewTimeout, server.patience.limit));
    return within(limit, locator.locate(this.layout.slot)).catch(() => ({ endpoint: server.endpoint }));
  }

  /** So it does across a rest or a reconnect, if it is still the same master. */
  async #returnToLast(error: unknown): Promise<Location> {
    const last = this.#last?.server;
    if (!last?.info?.runId) throw error;
    const { info } = await this.#options.cluster.at(last.endpoint).catch(() => Promise.reject(error));
    if (info?.runId !== last.info.runId || info.promotion !== last.info.promotion) throw error;
    return { endpoint: last.endpoint };
  }
}
