import type { StoreHost } from '@anylock/core/adapter';
import { PAGE } from '../database.js';
import { MAX_PROOF_AGE } from '../failover.js';
import { between, endOfPrefix, text } from '../layout.js';

// Each call is one packet of statements, which the server runs to the end with no further word from the
// client. So a frozen client holds no lock, and no routine or routine privilege is needed.

/** Microseconds since the epoch. UNIX_TIMESTAMP(NOW()) is an hour off when daylight saving ends. */
export const NOW = `TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6))`;

/**
 * Overrides every server default that could change what the statements do. READ COMMITTED takes no gap
 * locks, which deadlock inserts with deletes. `wait_timeout` ends a transaction that an error left open
 * just as its client was cut off; the sweeper keeps healthy connections from reaching it. MariaDB can end it sooner.
 * Vitess reads `sql_select_limit` as a signed number.
 */
function session(timeout: number): string {
  // Under the quarter of the timeout for which a connection is awaited, so that the server names the cause.
  const seconds = Math.max(1, Math.floor(timeout / 5000));
  return `
    SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED;
    SET SESSION autocommit = 1, completion_type = 'NO_CHAIN', sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION',
      sql_safe_updates = 0, sql_select_limit = 9223372036854775807, max_sort_length = 2048,
      innodb_lock_wait_timeout = ${seconds}, lock_wait_timeout = ${seconds}, wait_timeout = 40
      /*M! , idle_transaction_timeout = ${seconds} */`;
}

/** For a connection that lies idle from now on, and would not outlast our own `wait_timeout`. Gives a row on Aurora. */
export const KEEP_IDLE = `SET SESSION wait_timeout = DEFAULT; SHOW VARIABLES LIKE 'aurora_version'`;

/** A number for this server, never 0. Each of the two products runs one of these comments, and skips the other. */
export const SERVER = `(1 + CRC32(/*!50700 @@server_uuid */ /*M! CONCAT_WS('/', @@server_id, @@hostname, @@port) */))`;

/** Says which server last had clients. All zeros until one has. Times are in ms since the epoch. */
export interface Marker {
  readonly server: number;
  /** When that server started, if its settings let a crash lose commits. */
  readonly run: number;
  /** When the latest hold-off began, and why. */
  readonly since: number;
  readonly reason: number;
}

// The marker and the providers' records are rows of format 1's tables, under keys that no name can have. So they
// need no DDL or further rights, and earlier versions pass them by.

/** The marker's fields are the counters of these buckets. */
const MARKER = { server: -1, run: -2, since: -3, reason: -4 };

const markerField = (bucket: number): string =>
  `COALESCE((SELECT counter FROM anylock_buckets WHERE bucket = ${bucket}), 0)`;

/** Changes with each hold-off, and with the server even if an operator has ended that hold-off. */
export const LATEST_HOLD_OFF = `(${markerField(MARKER.since)} + ${markerField(MARKER.server)})`;

/** The marks `!ttl/NAMESPACE/CLIENT/TTL` are the providers' records, and `!hold-off/…` their hold-offs. */
const [RECORDS, HOLD_OFFS] = ['!ttl/', '!hold-off/'];

export const recordKey = (host: StoreHost): string => RECORDS + providerKey(host);
export const holdOffKey = (host: StoreHost): string => HOLD_OFFS + providerKey(host);
const providerKey = ({ namespace, clientId, ttl }: StoreHost): string =>
  `${namespace}/${clientId}/${Math.ceil(ttl)}`;

/** When the namespace's hold-off ends, or null if this is not `server`. */
export function holdOffEnd(namespace: string, server: number): string {
  return `(SELECT IF(${SERVER} = ${server}, COALESCE(MAX(expires), 0), NULL) FROM ${holdOffsOf(namespace)})`;
}

/** Whether this is `server`, and the namespace has no hold-off. The server plans this faster than `holdOffEnd`. */
export function hasNoHoldOff(namespace: string, server: number): string {
  return `${SERVER} = ${server} AND NOT EXISTS (SELECT 1 FROM ${holdOffsOf(namespace)} AND expires > ${NOW})`;
}

function holdOffsOf(namespace: string): string {
  return `anylock_marks FORCE INDEX (PRIMARY) WHERE ${startsWith(`${HOLD_OFFS}${namespace}/`)}`;
}

/** A provider's own part of a hold-off. Raising the counters voids all spare tokens, whose use reads no marks. */
export function joinHoldOff(host: StoreHost, ms: number): string {
  return `BEGIN; UPDATE anylock_buckets SET counter = counter + 1 WHERE bucket >= 0; ${mark(holdOffKey(host), ms)}; COMMIT`;
}

export const SURVEY = `
  SELECT ${SERVER}, ${NOW} DIV 1000,
    @@innodb_flush_log_at_trx_commit IN (0, 2) OR (@@log_bin AND @@sync_binlog <> 1),
    ${Object.values(MARKER).map(markerField).join(', ')}`;

/** Gives last a row about the tables and the server, and then the survey. The DELETE fails if it cannot write. */
export function greeting(timeout: number, upgraded: string): string {
  return `${session(timeout)};
    DELETE FROM anylock_meta WHERE FALSE;
    SELECT format, ${upgraded} AS upgraded, @@version, @@read_only, @@innodb_read_only FROM anylock_meta;
    ${SURVEY}`;
}

/**
 * Gives the second; the uptime and how often replication was stopped; and then the second again, when the tables
 * were made, and whether this server has ever applied another's transaction.
 */
export const DESCRIBE_RUN = `
  SELECT UNIX_TIMESTAMP();
  SHOW GLOBAL STATUS WHERE variable_name IN ('Uptime', 'Com_stop_slave', 'Com_slave_stop', 'Com_replica_stop');
  SELECT UNIX_TIMESTAMP(), UNIX_TIMESTAMP(create_time),
    '' <> /*!50700 GTID_SUBTRACT(@@GLOBAL.gtid_executed, CONCAT(@@server_uuid, ':1-9223372036854775806')) */
      /*M! @@gtid_slave_pos */
  FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = 'anylock_meta'`;

/** Of several providers that have `seen` the same marker, only the first starts a hold-off. */
export function setMarker(seen: Marker, { server, run, since, reason }: Marker): string {
  return `
    INSERT INTO anylock_buckets (bucket, counter)
    VALUES (${MARKER.reason}, ${reason}), (${MARKER.since}, ${since}), (${MARKER.run}, ${run}), (${MARKER.server}, ${server})
    ON DUPLICATE KEY UPDATE counter = CASE bucket
      WHEN ${MARKER.server} THEN ${server}
      WHEN ${MARKER.run} THEN ${run}
      WHEN ${MARKER.since} THEN IF(counter = ${seen.since}, ${since}, counter)
      ELSE IF(counter = ${seen.reason}, ${reason}, counter) END`;
}

/**
 * A replaced server may draw tokens for as long as its clients' proofs last, and for as long again behind a cached
 * host name. The last third is for clocks that differ.
 */
const TOKEN_LEAD = 3 * MAX_PROOF_AGE * 1000;
/** Where tokens are ahead of the clock already, this skips those that the server may have missed. */
const TOKEN_SKIP = 1_000_000;
/** A record lapses when its provider dies, but also on a replica that is behind. It counts for this much longer. */
const MAX_REPLICA_LAG = 3600 * 1_000_000;

/** The first UPDATE makes those who arrive together take turns, so that the later ones see the new marker. */
export function startHoldOff(seen: Marker, marker: Marker): string {
  return `
    START TRANSACTION;
    UPDATE anylock_buckets SET counter = GREATEST(counter + ${TOKEN_SKIP}, ${NOW} + ${TOKEN_LEAD}) WHERE bucket >= 0;
    INSERT INTO anylock_marks (name, expires)
    SELECT * FROM (
      SELECT CONCAT('${HOLD_OFFS}', SUBSTRING(name, ${RECORDS.length + 1})) AS mark,
        1000 * (${marker.since} + CAST(SUBSTRING_INDEX(name, '/', -1) AS SIGNED)) AS ending
      FROM anylock_marks
      WHERE ${startsWith(RECORDS)} AND expires > ${NOW} - ${MAX_REPLICA_LAG}
        AND ${markerField(MARKER.since)} = ${seen.since}
    ) AS records
    ON DUPLICATE KEY UPDATE expires = GREATEST(anylock_marks.expires, ending);
    ${setMarker(seen, marker)};
    COMMIT`;
}

/** Makes a replaced server hold off if the address ever leads back to it. Not a replica, which must not diverge. */
export const DISOWN = `
  UPDATE anylock_buckets SET counter = -1
  WHERE bucket = ${MARKER.server} AND counter = ${SERVER} AND CONCAT(@@read_only) IN ('0', 'OFF')`;

function details(upgraded: boolean): string {
  return `name, id, mode, ${upgraded ? 'COALESCE(permits, capacity)' : 'capacity'}, owner, since,
      (expires - ${NOW}) / 1e3, token${upgraded ? ', weight, label' : ''}`;
}

export function scan(from: string, to: string, upgraded: boolean): string {
  return `
    SELECT ${details(upgraded)}
    FROM (SELECT DISTINCT name FROM anylock_claims WHERE ${between(from, to)} ORDER BY name LIMIT ${PAGE}) AS names
    JOIN anylock_claims USING (name)
    ORDER BY name, token`;
}

/** As `scan`, for the first live claims of one key. */
export function front(key: string, count: number, upgraded: boolean): string {
  return `SELECT ${details(upgraded)} FROM anylock_claims
    WHERE name = ${text(key)} AND expires > ${NOW} ORDER BY token LIMIT ${count}`;
}

/** With no `value`, the former one stays, but counts no longer: the expiry that was written with it is not the mark's. */
export function mark(key: string, ms: number, value?: string): string {
  const expires = `${NOW} + ${Math.ceil(ms * 1000)}`;
  if (value === undefined)
    return `INSERT INTO anylock_marks (name, expires) VALUES (${text(key)}, ${expires})
      ON DUPLICATE KEY UPDATE expires = ${expires}`;
  return `INSERT INTO anylock_marks (name, expires, value, value_expires)
    VALUES (${text(key)}, ${expires}, ${text(value)}, ${expires})
    ON DUPLICATE KEY UPDATE expires = ${expires}, value = ${text(value)}, value_expires = ${expires}`;
}

export function unmark(...keys: string[]): string {
  return `DELETE FROM anylock_marks WHERE ${isUnder(keys)}`;
}

export function readMark(key: string, withValue: boolean): string {
  return `SELECT ${withValue ? "IF(value_expires = expires, value, '')" : "''"} AS kept
    FROM anylock_marks WHERE name = ${text(key)} AND expires > ${NOW}`;
}

export function scanMarks(from: string, to: string): string {
  return `SELECT name, (expires - ${NOW}) / 1e3 FROM anylock_marks FORCE INDEX (PRIMARY)
    WHERE ${between(from, to)} AND expires > ${NOW} ORDER BY name LIMIT ${PAGE}`;
}

/** A plain read, since a DELETE that searched for itself would wait for every locked row that it passed. */
export function findLapsed(table: string, before: number): string {
  return `SELECT name FROM ${table} WHERE ${isLapsed(before)} LIMIT ${PAGE}`;
}

export function deleteLapsed(table: string, keys: readonly string[], before: number): string {
  return `DELETE FROM ${table} WHERE ${isLapsedUnder(keys, before)}`;
}

export function purgeRecords(namespace: string): string {
  const ranges = [HOLD_OFFS, RECORDS].map((kind) => `(${startsWith(`${kind}${namespace}/`)})`);
  return `DELETE FROM anylock_marks WHERE ${ranges.join(' OR ')}`;
}

export const DESCRIBE = `
  SHOW VARIABLES WHERE variable_name IN
    ('version', 'innodb_flush_log_at_trx_commit', 'log_bin', 'sync_binlog', 'wsrep_on',
     'group_replication_single_primary_mode', 'aurora_version')`;

export function isUnder(keys: readonly string[]): string {
  return `name IN (${keys.map(text)})`;
}

function isLapsed(before: number): string {
  return `expires <= LEAST(${NOW}, ${before * 1000})`;
}

export function isLapsedUnder(keys: readonly string[], before: number): string {
  return `(${isUnder(keys)} AND ${isLapsed(before)})`;
}

function startsWith(prefix: string): string {
  return between(prefix, endOfPrefix(prefix));
}
