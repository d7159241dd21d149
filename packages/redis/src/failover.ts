import { checkFormat, type HoldOff, type StoreHost, unreachable } from '@anylock/core/adapter';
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
 *    have run on behind one, it counts from the first client's arrival. If there is no marker, whatever was lost
 *    was lost by the time the server started or was promoted.
 * 3. A provider that saw an earlier marker reports the longest ttl that was on record there, unless the copy
 *    is newer. If it was still using that marker after the time in step 2, the hold-off counts from when this one
 *    took its place.
 * 4. The record may have been lost too. So each provider that makes a claim adds its own ttl. A long ttl would stop
 *    everyone hours later, so it is not added once others have claimed and the hold-off is over. On a server that
 *    started empty, only `strict` providers add theirs.
 */
export class Failover {
  /** How often to greet. After twice as long, the ttl may have gone off the record. */
  readonly period: number;
  /** Whether the ttl should come off the record when the provider has no claims. */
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
    const send = (ifUnmarked?: number): Promise<Greeted> =>
      this.#send(server, arrival, recordFor, ifUnmarked);
    const least = server.young ? FRESH_HOLD_OFF : 0;
    let greeted = await send(leasesElsewhere ? undefined : least);
    if (leasesElsewhere && greeted?.[0] === FORMAT && greeted[1] === undefined)
      greeted = await send(Math.max(least, await leasesElsewhere()));
    if (greeted === null) {
      server.close();
      throw unreachable(`${server.address} now leads to another server`);
    }
    checkFormat(greeted[0], FORMAT, `The locks of this namespace on ${server.address}`);
    return greeted[1] as Marker;
  }

  /** For a provider that will make no more claims. */
  takeOffRecord(server: Server): Promise<unknown> {
    return this.#send(server, { justConnected: false, claiming: false }, 0, undefined);
  }

  /** Puts a hold-off's cause into words. Undefined if version 0.1 began it, since that records none. */
  explain(server: Server, era: string, stored: string | undefined): string | undefined {
    const cause = stored?.startsWith(`${era} `) ? (stored.slice(era.length + 1) as Cause) : undefined;
    if (cause === 'wiped') return 'has lost its data while running';
    if (cause === 'elsewhere') return 'has taken the place of another server, without its data';
    if (cause === 'returned') return 'is in use again after another server had replaced it';
    if (cause === 'copy') {
      if (server.info?.wasReplica) return 'has been promoted from a replica';
      const restarted = 'has restarted from saved data, which may be out of date';
      return server.info?.mode === 'cluster'
        ? `${restarted}, or was given a slot soon after it started`
        : restarted;
    }
    if (cause !== 'empty') return undefined;
    if (server.info === undefined) return 'has no record of this namespace, and does not say when it started';
    // Other Redlock nodes know of claims that are older than the server.
    if (this.#options.leasesElsewhere && server.masterFor > this.#host.ttl) return 'has lost its data';
    return JUST_STARTED;
  }

  #send(
    server: Server,
    arrival: Arrival,
    recordFor: number,
    ifUnmarked: number | undefined,
  ): Promise<Greeted> {
    const { layout, locator, strict } = this.#options;
    const { ttl, clientId } = this.#host;
    const { runId = '', promotion = '', uptime = 0 } = server.info ?? {};
    const byAddress = locator.vouch === undefined;
    const masterFor = Math.floor(
      Math.max(server.masterFor, Math.min(arrival.promotedAgo ?? 0, (uptime - 1) * 1000)),
    );
    const greeting: Greeting = {
      runId,
      promotion,
      // After a recent promotion, the address may have moved only just now.
      masterFor: byAddress && promotion && masterFor < ttl ? 0 : masterFor,
      byAddress,
      justConnected: arrival.justConnected,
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
    };
    return server.main.run(GREET, [layout.marker, layout.spare], [JSON.stringify(greeting)]);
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
