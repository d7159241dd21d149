import { refused, type StoreHost, unreachable } from '@anylock/core/adapter';
import type { Batch } from './batch.js';
import { FORMAT, type Layout } from './layout.js';
import { BATCH, type Result } from './lua/batch.js';
import { GREET, type Greeted, type Greeting, TTLS_ON_RECORD } from './lua/marker.js';
import { Mastership } from './mastership.js';
import type { Location, Locator } from './routing/locator.js';
import type { Server } from './server.js';
import type { Servers } from './servers.js';

/** How often a provider tries to reach a lost server, in ms. */
export const RECONNECT_EVERY = 200;
/** The hold-off on a server that has just started empty, in which earlier clients can come and lengthen it. */
const FRESH_HOLD_OFF = 1900;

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
    if (!this.session || this.#host.now() - this.#greetedAt > this.#host.ttl) await this.#greet();
  }

  /** Has the server looked for and greeted again before the next batch. */
  distrust(session: Session): void {
    if (session === this.#last) this.#greetedAt = -Infinity;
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
    const args = [session.era, this.#ttl, this.#host.clientId, batch.ops, ...batch.args];
    const sent = main.run<Result[] | number | null>(BATCH, keys, args);
    return (limit === undefined ? sent : main.expect(limit, sent)).then(
      (reply) => {
        if (reply === null) {
          this.distrust(session);
          if (mayRetry) return this.#greetAndSend(batch, limit);
          throw unreachable(`${session.server.address} has lost its data`);
        }
        const results = typeof reply === 'number' ? [reply] : reply;
        const holdOff = (results[batch.keys.length] ?? 0) as number;
        const news = results[batch.keys.length + 1];
        if (news) this.#options.onNews?.(String(news));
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
    const { endpoint, promotedAgo } = await locator.locate(layout.slot).catch((error: unknown): Location => {
      // A master outlives its Sentinels, for as long as its replicas confirm it.
      if (last === undefined || last.server.closed) throw error;
      return { endpoint: last.server.endpoint };
    });
    const server = await servers.at(endpoint);
    vet?.(server);
    const known = last?.server === server;
    const sentAt = this.#host.now();
    const [[era, replicas], subscribed] = await server.main.expect(
      this.#host.timeout,
      Promise.all([
        this.#updateMarker(server, promotedAgo, !known),
        known
          ? last.subscribed
          : onNews !== undefined && server.subscribe(layout.channel(this.#host.clientId), onNews),
      ]),
    );
    const changed = !known || last.era !== era;
    const session = changed
      ? { server, era, subscribed, mastership: new Mastership(server, era, layout, locator, this.#host) }
      : last;
    session.mastership.replicas = replicas;
    this.#last = session;
    this.#greetedAt = sentAt;
    if (changed && last) this.#host.wakeAll();
    return session;
  }

  async #updateMarker(
    server: Server,
    promotedAgo: number | undefined,
    probe: boolean,
  ): Promise<[era: string, replicas: number]> {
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
        probe,
      };
      return server.main.run(GREET, [this.layout.marker, this.layout.spare], [JSON.stringify(greeting)]);
    };
    let [format, era, replicas] = await send(leasesElsewhere ? undefined : ifUnmarked);
    if (leasesElsewhere && format === FORMAT && era === undefined)
      [format, era, replicas] = await send(Math.max(ifUnmarked, await leasesElsewhere()));
    if (era !== undefined) return [era, Number(replicas)];
    throw refused(
      `The locks of this namespace on ${server.address} are stored in format ${format}, and this version ` +
        `knows format ${FORMAT}. Upgrade anylock, or use another namespace.`,
    );
  }
}
