import { setTimeout as sleep } from 'node:timers/promises';
import { LONGEST_TTL, type StoreHost } from '@anylock/core/adapter';
import type { Connection } from '../connection.js';
import type { Failover } from '../failover.js';
import * as sql from './sql.js';

/** Why a hold-off began. Their places in this list are stored. */
const REASONS = [
  'has failed over to a server that may have missed claims',
  'has restarted, with settings under which a crash loses commits',
  'was once a replica, and has no record of which locks were held before',
  'has lost its tables, and the claims that were in them',
];
const [FAILED_OVER, RESTARTED, WAS_REPLICA, EMPTIED] = [0, 1, 2, 3];

/** A provider's record outlives the longest gap between two of its connections: these, plus `MAX_PROOF_AGE`. */
const RECORD = { renewAfter: 15_000, lifetime: 60_000 };
/**
 * A resting provider cannot renew its record, and a replica that is behind would miss the one that it writes on waking.
 * So it leaves one for a day. Not for a long ttl under which it has never claimed, as in a tool that only looks.
 */
const RESTING = { lifetime: 86_400_000, longestTtl: 300_000 };

/** At most so many ms apart, a connection looks whether the server's second has passed. */
const TICK = 50;

/** What a new connection is told. Times are in ms since the epoch, on the server's clock. */
export interface Survey {
  readonly server: number;
  readonly clock: number;
  /** Whether a crash can lose commits. */
  readonly lossy: boolean;
  readonly marker: sql.Marker;
}

/**
 * A server that may have missed claims grants nothing until they would have run out.
 *
 * 1. A marker in the tables names the server that last had clients. Replicas copy it.
 * 2. Each provider keeps a record of its ttl there, from before its first claim until it closes.
 * 3. No connection is used before it has read the marker. If that names another server, this one has been
 *    promoted, and a hold-off starts: each record becomes a mark that lasts for its ttl. It also starts if a server
 *    that can lose commits has restarted, if a provider has been to another server since the last one began, or if
 *    the marker that a provider knew is gone.
 * 4. Each provider that was there before then corrects its own mark. With claims it sets it, as its record may
 *    have been missed too. With none it deletes it, as nothing can be live under its ttl.
 * 5. Nothing is granted in a namespace while one of its marks lasts. A provider also waits out its own ttl, for
 *    the sake of others with the same settings of which this server has never heard.
 */
export class HoldOff {
  readonly #host: StoreHost;
  readonly #failover: Failover;
  /** The survey that this provider last acted on. */
  #known: Survey | undefined;
  // These four are on `host.now()`.
  #firstKnownAt = Infinity;
  #recordedAt = -Infinity;
  #reportedElsewhereAt = -Infinity;
  #ownEnd = -Infinity;

  constructor(host: StoreHost, failover: Failover) {
    this.#host = host;
    this.#failover = failover;
  }

  /** The server whose marker this provider has read. 0 until there is one. */
  get server(): number {
    return this.#known?.server ?? 0;
  }

  get reason(): string | undefined {
    return REASONS[this.#known?.marker.reason ?? FAILED_OVER];
  }

  /** Step 5: how many ms remain, given how long the namespace's marks last. */
  remaining(marked: number): number {
    return Math.max(0, marked, this.#ownEnd - this.#host.now());
  }

  /** Step 2: the last statement before a rest, if one is needed. */
  rest(hasClaimed: boolean): string | undefined {
    this.#recordedAt = -Infinity;
    if (!hasClaimed && this.#host.ttl > RESTING.longestTtl) return undefined;
    return sql.mark(sql.recordKey(this.#host), RESTING.lifetime);
  }

  /** Steps 2 to 4, for a new connection. `askedAt` is when the survey was sent. */
  async join(connection: Connection<unknown>, first: Survey, askedAt: number): Promise<void> {
    const host = this.#host;
    const { elsewhereAt } = this.#failover;
    let awayAt =
      elsewhereAt > this.#reportedElsewhereAt ? Math.ceil(first.clock - (askedAt - elsewhereAt)) : -Infinity;
    // A hold-off that dates from a restart says nothing of where the address has led since.
    if (awayAt > -Infinity && (first.lossy || first.marker.run !== 0 || first.marker.reason === RESTARTED))
      awayAt = Math.max(awayAt, (await describeRun(connection, first.lossy)).startedAt + 1001);
    const hadMarker = this.#firstKnownAt <= askedAt;
    let survey = first;
    // Another provider may get there first, with a hold-off that began too early.
    do {
      const update = await this.#updateFor(connection, survey, awayAt, hadMarker);
      if (update) survey = surveyOf((await connection.query(`${update};${sql.SURVEY}`)).at(-1)?.[0]);
    } while (awayAt > survey.marker.since);
    const { server, clock, marker } = survey;
    this.#reportedElsewhereAt = elsewhereAt;

    const now = host.now();
    const ownTtlLeft = marker.since + host.ttl - clock;
    const isNews = server !== this.#known?.server || marker.since > this.#known.marker.since;
    const statements: string[] = [];
    if (isNews || now - this.#recordedAt > RECORD.renewAfter)
      statements.push(sql.mark(sql.recordKey(host), RECORD.lifetime));
    if (isNews && this.#known && ownTtlLeft > 0) {
      const [claim] = host.claims();
      statements.push(claim ? sql.joinHoldOff(host, ownTtlLeft) : sql.unmark(sql.holdOffKey(host)));
    }
    if (statements.length > 0) {
      await connection.query(statements.join(';'));
      this.#recordedAt = now;
    }

    if (!isNews) return;
    if (this.#known) this.#failover.foundHoldOff();
    this.#ownEnd = Math.max(this.#ownEnd, now + ownTtlLeft);
    this.#known = survey;
    this.#firstKnownAt = Math.min(this.#firstKnownAt, now);
  }

  /** Step 3: the statements that bring the marker up to date, if it is not. `hadMarker` is as of the survey. */
  async #updateFor(
    connection: Connection<unknown>,
    { server, clock, lossy, marker }: Survey,
    awayAt: number,
    hadMarker: boolean,
  ): Promise<string | undefined> {
    const isNew = marker.server === 0;
    const run = isNew || lossy || marker.run !== 0 ? await describeRun(connection, lossy) : undefined;
    const current = { ...marker, server, run: run && lossy ? run.startedAt : 0 };
    const start = (reason: number, since: number): string =>
      sql.startHoldOff(marker, { ...current, reason, since });

    if ((!isNew && marker.server !== server) || awayAt > marker.since)
      return start(FAILED_OVER, Math.max(clock, awayAt));
    if (isNew && hadMarker) return start(EMPTIED, clock);
    if (isNew && run?.wasReplica) return start(WAS_REPLICA, clock);
    if (run && marker.run !== run.startedAt) {
      // What a crash lost was granted before the restart, whose time is rounded down to a second.
      const restartedBy = run.startedAt + 1000;
      // With no run in the marker, the crash may have taken the very write that named it. Only the first to come
      // can tell, so it must not go by its own ttl.
      const mayHaveLostMarker = lossy && run.foundTables && clock - restartedBy < LONGEST_TTL;
      if (marker.run !== 0 || mayHaveLostMarker)
        return start(RESTARTED, Math.max(marker.since, Math.min(clock, restartedBy)));
    }
    return isNew || current.run !== marker.run ? sql.setMarker(marker, current) : undefined;
  }
}

export function surveyOf(row: unknown[] = []): Survey {
  const [id = 0, clock = 0, lossy, server = 0, run = 0, since = 0, reason = 0] = row.map(Number);
  return { server: id, clock, lossy: lossy === 1, marker: { server, run, since, reason } };
}

/**
 * Neither server gives the time of its start, but `Uptime` is the whole seconds between that and the statement.
 *
 * A restart shows as a start that is later than the marker's, or with no marker than the tables, and all three are
 * known only to the second. So if a crash can lose commits, this waits until the second of the start and that of the
 * tables are over. Any restart after a grant then falls in a later one.
 */
async function describeRun(
  connection: Connection<unknown>,
  lossy: boolean,
): Promise<{ startedAt: number; foundTables: boolean; wasReplica: boolean }> {
  const [before, status, after] = await connection.query(sql.DESCRIBE_RUN);
  const [second = 0, createdAt = 0, hasReplicated] = (after?.[0] ?? []).map(Number);
  if (Number(before?.[0]?.[0]) !== second) return describeRun(connection, lossy);
  const { Uptime, ...stops } = Object.fromEntries(status as [string, string][]);
  const started = second - Number(Uptime);
  if (lossy && (second === started || second === createdAt))
    return sleep(Math.min(TICK, connection.limit / 4)).then(() => describeRun(connection, lossy));
  const wasReplica = hasReplicated === 1 || Object.values(stops).some((count) => count !== '0');
  return { startedAt: started * 1000, foundTables: createdAt < started, wasReplica };
}
