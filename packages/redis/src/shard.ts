import { refused, type StoreHost, unreachable, within } from '@anylock/core/adapter';
import type { Batch } from './batch.js';
import { FORMAT, type Layout } from './layout.js';
import { BATCH, type Result } from './lua/batch.js';
import { GREET, type Greeted, type Greeting, type Marker, TTLS_ON_RECORD } from './lua/marker.js';
import { Mastership } from './mastership.js';
import type { Location, Locator } from './routing/locator.js';
import type { Server } from './server.js';
import type { Servers } from './servers.js';

/** How often a provider tries to reach a lost server, in ms. */
export const RECONNECT_EVERY = 200;
/** The hold-off on a server that has just started empty, in which earlier clients can come and lengthen it. */
const FRESH_HOLD_OFF = 1900;
/** The least time that Sentinels or cluster nodes get to name another master while the known one answers. */
const MIN_LOCATE_TIME = 300;

/** A server that has been greeted, in one era. */
export interface Session {
  readonly server: Server;
  readonly era: string;
  readonly mastership: Mastership;
  /** Whether hand-offs are pushed. */
  readonly subscribed: boolean;
}

export interface Reply {
  readonly session: Session;
  /** By step. More may follow the last. */
  readonly results: readonly Result[];
  readonly holdOff: number;
}

export interface ShardOptions {
  readonly layout: Layout;
  readonly locator: Locator;
  readonly servers: Servers;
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
  #last: Session | undefined;
  #greetedAt = -Infinity;
  #heardAt = 0;
  #greeting: Promise<Session> | undefined;

  constructor(host: StoreHost, options: ShardOptions) {
    this.layout = options.layout;
    this.#host = host;
    this.#options = options;
    this.#ttl = String(host.ttl);
  }

  /** A session whose ttl may have gone off the marker's record must not make or extend a lease. */
  get session(): Session | undefined {
    const onRecord = this.#host.now() - this.#greetedAt < (TTLS_ON_RECORD - 1) * this.#host.ttl;
    return onRecord && !this.#last?.server.closed ? this.#last : undefined;
  }

  async open(): Promise<Session> {
    return this.session ?? this.#greet();
  }

  /** Greets unasked, since a server that has lost claims must hear from their owners at once. */
  async tend(): Promise<void> {
    const { session } = this;
    const newReplica = session && Number(session.server.info?.replicas) > session.mastership.replicas;
    if (!session || newReplica || this.#host.now() - this.#greetedAt > this.#host.ttl) await this.#greet();
  }

  /** Has the server looked for and greeted again before the next batch. */
  distrust(session: Session): void {
    if (session.mastership === this.#last?.mastership) this.#greetedAt = -Infinity;
  }

  /** `limit` is the ms of silence after which the connection is replaced. */
  run(batch: Batch, limit?: number): Promise<Reply> {
    const { session } = this;
    return session ? this.#send(session, batch, limit, true) : this.#greetAndSend(batch, limit);
  }

  async #greetAndSend(batch: Batch, limit: number | undefined): Promise<Reply> {
    return this.#send(await this.open(), batch, limit, false);
  }

  #send(session: Session, batch: Batch, limit: number | undefined, mayRetry: boolean): Promise<Reply> {
    const { marker, migrationGuard } = this.layout;
    const { main } = session.server;
    const keys = [marker, ...batch.keys, ...migrationGuard];
    const args = [session.mastership.stamp, this.#ttl, this.#host.clientId, batch.ops, ...batch.args];
    const sent = main.run<Result[] | number | null>(BATCH, keys, args);
    return (limit === undefined ? sent : main.expect(limit, sent)).then(
      (reply) => {
        if (reply === null) {
          this.distrust(session);
          if (mayRetry) return this.#greetAndSend(batch, limit);
          throw unreachable(`${session.server.address} keeps losing its data`);
        }
        this.#heardAt = this.#host.now();
        const results = typeof reply === 'number' ? [reply] : reply;
        const [holdOff = 0, news, stamp] = results.slice(batch.keys.length) as [number?, string?, string?];
        if (stamp) session.mastership.stamp = stamp;
        if (news) this.#options.onNews?.(news);
        return { session, results, holdOff };
      },
      (error: unknown) => {
        this.distrust(session);
        throw error;
      },
    );
  }

  #greet(): Promise<Session> {
    this.#greeting ??= this.#newSession().finally(() => {
      this.#greeting = undefined;
    });
    return this.#greeting;
  }

  async #newSession(): Promise<Session> {
    const { layout, locator, servers, onNews, vet } = this.#options;
    const last = this.#last;
    const { endpoint, promotedAgo } = await this.#locate();
    const server = await servers.at(endpoint);
    vet?.(server);
    const known = last?.server === server;
    const sentAt = this.#host.now();
    const [marker, subscribed] = await server.main.expect(
      this.#host.timeout,
      Promise.all([
        this.#updateMarker(server, promotedAgo, !known),
        known
          ? last.subscribed
          : onNews !== undefined && server.subscribe(layout.channel(this.#host.clientId), onNews),
      ]),
    );
    const [era] = marker;
    const changed = !known || last.era !== era;
    const mastership = changed ? new Mastership(server, era, layout, locator, this.#host) : last.mastership;
    mastership.update(marker);
    this.#last = { server, era, subscribed, mastership };
    this.#greetedAt = sentAt;
    this.#heardAt = this.#host.now();
    if (changed && last) this.#host.wakeAll();
    return this.#last;
  }

  /** A master outlives its Sentinels, dead or silent, for as long as its replicas confirm it. */
  async #locate(): Promise<Location> {
    const located = this.#options.locator.locate(this.layout.slot);
    const server = this.#last?.server;
    if (server === undefined || server.closed) return located;
    const limit = Math.max(MIN_LOCATE_TIME, this.#host.renewTimeout);
    return within(limit, located).catch(() => ({ endpoint: server.endpoint }));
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
    if (marker) return marker;
    throw refused(
      `The locks of this namespace on ${server.address} are stored in format ${format}, and this version ` +
        `knows format ${FORMAT}. Upgrade anylock, or use another namespace.`,
    );
  }
}
