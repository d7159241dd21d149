import { checkFormat, type StoreHost, singleFlight, unreachable, within } from '@anylock/core/adapter';
import type { Cluster } from './cluster.js';
import { FORMAT, type Layout } from './layout.js';
import { LeaseProof } from './lease.js';
import type { Location, Locator } from './locators/locator.js';
import { BATCH, type Result } from './lua/batch.js';
import { GREET, type Greeted, type Greeting, type Marker, TTLS_ON_RECORD } from './lua/marker.js';
import type { Server } from './server.js';
import type { Steps } from './steps.js';

/** The hold-off on a server that has just started empty, in which earlier clients can come and lengthen it. */
const FRESH_HOLD_OFF = 1900;
/** The least time that Sentinels or cluster nodes get to name another master while the known one answers. */
const MIN_LOCATE_TIME = 300;

/** A server that has been greeted, in one era. */
export interface Master {
  readonly server: Server;
  readonly era: string;
  readonly proof: LeaseProof;
  /** Whether hand-offs are pushed. */
  readonly subscribed: boolean;
}

export interface Reply {
  readonly master: Master;
  /** By step. More may follow the last. */
  readonly results: readonly Result[];
  readonly holdOff: number;
}

export interface ShardOptions {
  readonly layout: Layout;
  readonly locator: Locator;
  readonly cluster: Cluster;
  readonly strict: boolean;
  /** Hears of hand-offs and evictions. */
  onNews?(news: string): void;
  /** For how many ms others know of leases that a server with no marker may have forgotten. */
  leasesElsewhere?(): Promise<number>;
  /** Throws if the server must not be used. */
  vet?(server: Server): void;
}

/** Takes batches to whichever server has one marker now, and makes sure that each new one is greeted first. */
export class Shard {
  readonly layout: Layout;
  readonly #host: StoreHost;
  readonly #options: ShardOptions;
  readonly #ttl: string;
  #last: Master | undefined;
  #greetedAt = -Infinity;
  #heardAt = 0;
  readonly #greet = singleFlight(() => this.#findAndGreet());

  constructor(host: StoreHost, options: ShardOptions) {
    this.layout = options.layout;
    this.#host = host;
    this.#options = options;
    this.#ttl = String(host.ttl);
  }

  /** A master whose ttl may have gone off the marker's record must not make or extend a lease. */
  get master(): Master | undefined {
    const onRecord = this.#host.now() - this.#greetedAt < (TTLS_ON_RECORD - 1) * this.#host.ttl;
    return onRecord && this.#last?.server.isUsable() ? this.#last : undefined;
  }

  async open(): Promise<Master> {
    return this.master ?? this.#greet();
  }

  /** Greets unasked, since a server that has lost claims must hear from their owners at once. */
  async tend(): Promise<void> {
    const { master } = this;
    const newReplica = master && Number(master.server.info?.replicas) > master.proof.replicas;
    if (!master || newReplica || this.#host.now() - this.#greetedAt > this.#host.ttl) await this.#greet();
  }

  /** Has the server looked for and greeted again before the next batch. */
  distrust(master: Master): void {
    if (master.proof === this.#last?.proof) this.#greetedAt = -Infinity;
  }

  /** `limit` is the ms of silence after which the connection is replaced. */
  run(steps: Steps, limit?: number): Promise<Reply> {
    const { master } = this;
    return master ? this.#send(master, steps, limit, true) : this.#greetAndSend(steps, limit);
  }

  async #greetAndSend(steps: Steps, limit: number | undefined): Promise<Reply> {
    return this.#send(await this.open(), steps, limit, false);
  }

  #send(master: Master, steps: Steps, limit: number | undefined, mayRetry: boolean): Promise<Reply> {
    const { marker, migrationGuard } = this.layout;
    const { main } = master.server;
    const keys = [marker, ...steps.keys, ...migrationGuard];
    const args = [master.proof.stamp, this.#ttl, this.#host.clientId, steps.ops, ...steps.args];
    const sent = main.run<Result[] | number | null>(BATCH, keys, args);
    return (limit === undefined ? sent : within(limit, sent, () => main.close())).then(
      (reply) => {
        if (reply === null) {
          this.distrust(master);
          if (mayRetry) return this.#greetAndSend(steps, limit);
          throw unreachable(`${master.server.address} keeps losing its data`);
        }
        this.#heardAt = this.#host.now();
        const results = typeof reply === 'number' ? [reply] : reply;
        const [holdOff = 0, news, stamp] = results.slice(steps.keys.length) as [number?, string?, string?];
        if (stamp) master.proof.stamp = stamp;
        if (news) this.#options.onNews?.(news);
        return { master, results, holdOff };
      },
      (error: unknown) => {
        this.distrust(master);
        throw error;
      },
    );
  }

  async #findAndGreet(): Promise<Master> {
    const { layout, locator, cluster, onNews, vet } = this.#options;
    const last = this.#last;
    const { endpoint, promotedAgo } = await this.#locate();
    const server = await cluster.at(endpoint);
    vet?.(server);
    const known = last?.server === server;
    const sentAt = this.#host.now();
    const [marker, subscribed] = await Promise.all([
      this.#updateMarker(server, promotedAgo, !known),
      known
        ? last.subscribed
        : onNews !== undefined && server.subscribe(layout.channel(this.#host.clientId), onNews),
    ]);
    const [era] = marker;
    const changed = !known || last.era !== era;
    const proof = changed ? new LeaseProof(server, era, layout, locator, this.#host) : last.proof;
    proof.update(marker);
    this.#last = { server, era, subscribed, proof };
    this.#greetedAt = sentAt;
    this.#heardAt = this.#host.now();
    if (changed && last) this.#host.wakeAll();
    return this.#last;
  }

  /** A master outlives its Sentinels, dead or silent, for as long as its replicas confirm it. */
  async #locate(): Promise<Location> {
    const { locator } = this.#options;
    const server = this.#last?.server;
    if (!server?.isUsable()) {
      locator.dropIdleConnections?.();
      return locator.locate(this.layout.slot);
    }
    const limit = Math.max(MIN_LOCATE_TIME, Math.min(this.#host.renewTimeout, server.patience.limit));
    return within(limit, locator.locate(this.layout.slot)).catch(() => ({ endpoint: server.endpoint }));
  }

  async #updateMarker(server: Server, promotedAgo: number | undefined, probe: boolean): Promise<Marker> {
    const { strict, leasesElsewhere } = this.#options;
    const { ttl } = this.#host;
    const { info } = server;
    const sinceStart = ((info?.uptime ?? 0) - 1) * 1000;
    const masterFor = Math.floor(Math.max(server.masterFor, Math.min(promotedAgo ?? 0, sinceStart)));
    // A promoted replica may have missed the marker along with the claims.
    const ifUnmarked = Math.max(
      server.young ? FRESH_HOLD_OFF : 0,
      strict || info?.promotion ? ttl - masterFor : 0,
    );
    const send = (holdOff: number | undefined): Promise<Greeted> => {
      const [claim] = this.#host.claims();
      const greeting: Greeting = {
        runId: info?.runId ?? '',
        promotion: info?.promotion ?? '',
        masterFor,
        ifUnmarked: holdOff,
        ttl,
        claimsFrom: claim && this.#last?.era,
        heardAgo: Math.ceil(this.#host.now() - this.#heardAt),
        inherits: Boolean(info?.promotion) || info?.mode === 'cluster',
        replicas: info?.replicas ?? 0,
        probe,
      };
      return server.main.run(GREET, [this.layout.marker, this.layout.spare], [JSON.stringify(greeting)]);
    };
    let [format, marker] = await send(leasesElsewhere ? undefined : ifUnmarked);
    if (leasesElsewhere && format === FORMAT && marker === undefined)
      [format, marker] = await send(Math.max(ifUnmarked, await leasesElsewhere()));
    checkFormat(format, FORMAT, `The locks of this namespace on ${server.address}`);
    return marker as Marker;
  }
}
