import { checkFormat, type HoldOff, type StoreHost, unreachable } from '@anylock/core/adapter';
import { gather } from './gather.js';
import { FORMAT, type Layout } from './layout.js';
import type { Locator } from './locators/locator.js';
import { type Cause, GREET, type Greeted, type Greeting, LONG_TTL, type Marker } from './lua/marker.js';
import type { Server } from './server.js';

/** The least hold-off on a server that has just started empty, in which earlier clients can come and report. */
const FRESH_HOLD_OFF = 1900;
/** The longest time between two greetings, in ms. */
const GREET_EVERY = 10_000;
/** A record outlasts the last lease under it by this many ms, which is more than evidence is ever trusted. */
const RECORD_SLACK = 2000;

const JUST_STARTED = 'has just started, or restarted without its data';

let hasWarned = false;

export interface FailoverOptions {
  readonly layout: Layout;
  readonly locator: Locator;
  readonly strict: boolean;
  readonly replicaAck: boolean;
  /** For how many ms others know of leases that a server with no marker may have forgotten. */
  leasesElsewhere?(): Promise<number>;
  /** On a Cluster, the masters that this provider can reach. */
  masters?(): Promise<Server[]>;
}

/** What a shard knows as it greets. */
export interface Arrival extends Pick<Greeting, 'justConnected' | 'claiming'> {
  readonly promotedAgo?: number;
  earlier?(): Greeting['earlier'];
}

/**
 * The first rule of failover: a server that may have missed claims grants nothing until they would have run out.
 * Clients keep it by greeting the marker, before they use a server and every few seconds. `GREET` runs the steps.
 *
 * 1. A provider puts its ttl on record before it makes or extends a lease, and takes it off when it closes.
 * 2. If the marker names another server, this one has a copy, and holds off for the longest ttl on record. That
 *    counts from the restart or promotion. But an address can move later than that, so where a former master may
 *    have run on behind one, it counts from the first client's arrival. So it does on a Cluster, unless the named
 *    server was this one's master or has handed the slot on itself: there may have been a failover in between.
 *    If there is no marker, whatever was lost was lost by the time the server started or was promoted, or, behind an
 *    address that leads to a former replica, by now.
 * 3. A provider that saw an earlier marker reports the longest ttl that was on record there, unless this one
 *    descends from a newer copy of it. If it was still using that marker after the time in step 2, the hold-off counts
 *    from when this one took its place.
 * 4. Claims can be lost in place: to an eviction policy that was turned on while they had expiries, or to a new way
 *    of hashing keys. Whoever sees either starts a hold-off.
 * 5. The record may have been lost too. So each provider that makes a claim adds its own ttl. A long ttl would stop
 *    everyone hours later, so it is not added once others have claimed and the hold-off is over. On a server that
 *    started empty or was promoted long ago, only `strict` providers add theirs.
 */
export class Failover {
  /** How often to greet. After twice as long, the ttl may have gone off the record. */
  readonly period: number;
  /** Whether the ttl should come off the record when the provider has no claims or waiters. */
  readonly hasLongTtl: boolean;
  readonly #host: StoreHost;
  readonly #options: FailoverOptions;

  constructor(host: StoreHost, options: FailoverOptions) {
    this.period = Math.min(host.ttl, GREET_EVERY);
    this.hasLongTtl = host.ttl > LONG_TTL;
    this.#host = host;
    this.#options = options;
  }

  async greet(server: Server, arrival: Arrival): Promise<Marker> {
    const { leasesElsewhere } = this.#options;
    const recordFor =
      arrival.claiming || !this.hasLongTtl ? 2 * this.period + this.#host.ttl + RECORD_SLACK : 0;
    const send = (ifUnmarked?: number, migratedFrom?: string): Promise<Greeted> =>
      this.#send(server, arrival, recordFor, ifUnmarked, migratedFrom);
    const least = server.young ? FRESH_HOLD_OFF : 0;
    let greeted = await send(leasesElsewhere ? undefined : least);
    if (leasesElsewhere && greeted?.[0] === FORMAT && greeted[1] === undefined)
      greeted = await send(Math.max(least, await leasesElsewhere()));
    const former = greeted?.[1];
    if (typeof former === 'string')
      greeted = await send(least, (await this.#wasHandedOnBy(former)) ? former : '');
    if (greeted === null) {
      server.close();
      throw unreachable(`${server.address} now leads to another server`);
    }
    checkFormat(greeted[0], FORMAT, `The locks of this namespace on ${server.address}`);
    const marker = greeted[1] as Marker;
    if (arrival.justConnected) server.foundRights(marker[7] === 1);
    this.#host.progress();
    return marker;
  }

  /** For a provider that will make no more claims. */
  takeOffRecord(server: Server): Promise<Greeted> {
    return this.#send(server, { justConnected: false, claiming: false }, 0, undefined);
  }

  /** Puts a hold-off's cause into words. Undefined if version 0.1 began it, since that records none. */
  explain(server: Server, era: string, stored: string | undefined): string | undefined {
    const cause = stored?.startsWith(`${era} `) ? (stored.slice(era.length + 1) as Cause) : undefined;
    if (cause === 'wiped') return 'has lost its data while running';
    if (cause === 'elsewhere') return 'has taken the place of another server, without its data';
    if (cause === 'returned') return 'is in use again after another server had replaced it';
    if (cause === 'evicted') return 'has begun to evict keys while claims could still be among them';
    if (cause === 'rehashed') return 'has changed how it hashes keys';
    if (cause === 'follower') return 'was once a replica, and may have missed this namespace';
    if (cause === 'copy') {
      if (server.info?.wasReplica) return 'has been promoted from a replica';
      const restarted = 'has restarted from saved data, which may be out of date';
      return server.info?.mode === 'cluster'
        ? `${restarted}, or was given a slot that may have been through a failover`
        : restarted;
    }
    if (cause !== 'empty') return undefined;
    if (server.info === undefined) return 'has no record of this namespace, and does not say when it started';
    // Other Redlock nodes know of claims that are older than the server.
    if (this.#options.leasesElsewhere && server.masterFor > this.#host.ttl) return 'has lost its data';
    return JUST_STARTED;
  }

  async #wasHandedOnBy(former: string): Promise<boolean> {
    const { layout, masters } = this.#options;
    const answers = ((await masters?.()) ?? []).map((master) => master.hasHandedOn(layout.marker, former));
    if (answers.length === 0) return false;
    const { renewTimeout, timeout } = this.#host;
    const outcomes = await gather(answers, { quorum: 1, grace: Math.min(renewTimeout, timeout / 2) });
    return outcomes.includes(true);
  }

  async #send(
    server: Server,
    arrival: Arrival,
    recordFor: number,
    ifUnmarked: number | undefined,
    migratedFrom?: string,
  ): Promise<Greeted> {
    const { layout, locator, strict } = this.#options;
    const { ttl, clientId } = this.#host;
    const { info, keeping, escapesBraces } = server;
    const { runId = '', promotion = '', uptime = 0 } = info ?? {};
    const byAddress = locator.vouch === undefined;
    const masterFor = Math.floor(
      Math.max(server.masterFor, Math.min(arrival.promotedAgo ?? 0, (uptime - 1) * 1000)),
    );
    const greeting: Greeting = {
      runId,
      promotion,
      history: info?.history ?? '',
      hasFollowed: info?.hasFollowed ?? false,
      clustered: info?.mode === 'cluster',
      migratedFrom,
      masterFor,
      byAddress,
      justConnected: arrival.justConnected,
      isVoter: this.#options.leasesElsewhere !== undefined,
      ifUnmarked,
      strict,
      ttl,
      record: `ttl:${ttl}:${clientId}`,
      recordFor,
      claiming: arrival.claiming,
      earlier: arrival.earlier?.(),
      inherits: promotion !== '' || server.info?.mode === 'cluster',
      replicas: server.info?.replicas ?? 0,
      replication: server.info?.replication ?? '',
      trustsExpiries: keeping === 'expiring',
      evicted: info?.evicted ?? 0,
      evicts: info?.evicts ?? false,
      escapesBraces,
    };
    const keys = [layout.marker, layout.spare, layout.index, ...(escapesBraces ? [] : [layout.bracesProbe])];
    try {
      return await server.main.run(GREET, keys, [JSON.stringify(greeting)]);
    } catch (error) {
      if (escapesBraces || !/CROSSSLOT|same slot/.test(String(error))) throw error;
      server.escapesBraces = true;
      return this.#send(server, arrival, recordFor, ifUnmarked, migratedFrom);
    }
  }
}

/** For a `strict` provider's call that has to wait. Warns once in a process, and only of the wait that `strict` causes. */
export function warnOfStrict({ holdOff = 0, holdOffReason }: HoldOff): void {
  if (hasWarned || !holdOffReason?.endsWith(JUST_STARTED)) return;
  hasWarned = true;
  process.emitWarning(
    `Redis has just started with no data, so anylock grants no lock for ${Math.ceil(holdOff / 1000)} s, ` +
      'in case a holder from before a restart is still at work. For a throw-away server, add lock.strict=false to the URL.',
    { code: 'ANYLOCK_STRICT' },
  );
}
