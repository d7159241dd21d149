import type { StoreHost } from '@anylock/core/adapter';
import { type Change, type ClaimRef, type NewClaim, PAGE, type Renewal } from '../database.js';
import { MAX_PROOF_AGE } from '../failover.js';
import { between, bucketsOf, endOfPrefix, FORMAT, text } from '../layout.js';

// Each call is one packet of statements, which the server runs to the end with no further word from the
// client. So a frozen client holds no lock, and no routine or routine privilege is needed.

const BUCKETS = 64;

/** Microseconds since the epoch. UNIX_TIMESTAMP(NOW()) is an hour off when daylight saving ends. */
const NOW = `TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6))`;

const STORAGE = 'ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET ascii COLLATE ascii_bin';

export const SCHEMA = `-- The tables of anylock for MySQL and MariaDB, format ${FORMAT}. Safe to run again.
-- The application's user then needs only SELECT, INSERT, UPDATE and DELETE on them.

CREATE TABLE IF NOT EXISTS anylock_claims (
  name     VARCHAR(1601) NOT NULL, -- the namespace, a slash, and the percent-encoded lock name
  id       VARCHAR(32)   NOT NULL,
  token    BIGINT        NOT NULL, -- also the order of the queue
  mode     VARCHAR(9)    NOT NULL,
  capacity INT           NOT NULL, -- how many like claims may hold together
  owner    VARCHAR(768)  NOT NULL,
  since    BIGINT        NOT NULL,
  expires  BIGINT        NOT NULL, -- microseconds since the epoch
  PRIMARY KEY (name, id)
) ${STORAGE};

CREATE TABLE IF NOT EXISTS anylock_marks (
  name    VARCHAR(1601) NOT NULL PRIMARY KEY,
  expires BIGINT        NOT NULL,
  INDEX anylock_marks_expires (expires)
) ${STORAGE};

-- Each name belongs to a bucket, whose row is locked while a claim is added.
CREATE TABLE IF NOT EXISTS anylock_buckets (
  bucket  INT    NOT NULL PRIMARY KEY,
  counter BIGINT NOT NULL DEFAULT 0 -- the last token drawn
) ${STORAGE};

INSERT IGNORE INTO anylock_buckets (bucket) VALUES
  ${Array.from({ length: BUCKETS }, (_, bucket) => `(${bucket})`).join()};

CREATE TABLE IF NOT EXISTS anylock_meta (
  id     INT NOT NULL PRIMARY KEY,
  format INT NOT NULL
) ${STORAGE};

-- Last, since it says that the rest is there.
INSERT IGNORE INTO anylock_meta (id, format) VALUES (1, ${FORMAT});
`;

/**
 * Overrides every server default that could change what the statements do. READ COMMITTED takes no gap
 * locks, which deadlock inserts with deletes. `wait_timeout` ends a transaction that an error left open
 * just as its client was cut off; the sweeper keeps healthy connections from reaching it. MariaDB can end it sooner.
 */
function session(timeout: number): string {
  // Under the quarter of the timeout for which a connection is awaited, so that the server names the cause.
  const seconds = Math.max(1, Math.floor(timeout / 5000));
  return `
    SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED;
    SET SESSION autocommit = 1, completion_type = 'NO_CHAIN', sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION',
      sql_safe_updates = 0, sql_select_limit = 18446744073709551615, max_sort_length = 2048,
      innodb_lock_wait_timeout = ${seconds}, lock_wait_timeout = ${seconds}, wait_timeout = 40
      /*M! , idle_transaction_timeout = ${seconds} */`;
}

/** A number for this server, never 0. Each of the two products runs one of these comments, and skips the other. */
const SERVER = `(1 + CRC32(/*!50700 @@server_uuid */ /*M! CONCAT_WS('/', @@server_id, @@hostname, @@port) */))`;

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

/** The marks `!ttl/NAMESPACE/CLIENT/TTL` are the providers' records, and `!hold-off/…` their hold-offs. */
const [RECORDS, HOLD_OFFS] = ['!ttl/', '!hold-off/'];

export const recordKey = (host: StoreHost): string => RECORDS + providerKey(host);
export const holdOffKey = (host: StoreHost): string => HOLD_OFFS + providerKey(host);
const providerKey = ({ namespace, clientId, ttl }: StoreHost): string =>
  `${namespace}/${clientId}/${Math.ceil(ttl)}`;

export const SURVEY = `
  SELECT ${SERVER}, ${NOW} DIV 1000,
    @@innodb_flush_log_at_trx_commit IN (0, 2) OR (@@log_bin AND @@sync_binlog <> 1),
    ${Object.values(MARKER).map(markerField).join(', ')}`;

/** Gives last the format and `read_only`, and then the survey. The DELETE fails on a server that cannot write. */
export function greeting(timeout: number): string {
  return `${session(timeout)};
    DELETE FROM anylock_meta WHERE FALSE;
    SELECT format, @@read_only FROM anylock_meta;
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

/** A replaced server may draw tokens for as long as its clients' proofs last. The rest is for clocks that differ. */
const TOKEN_LEAD = 2 * MAX_PROOF_AGE * 1000;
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

/** What a provider's statements depend on. */
export interface Context {
  readonly namespace: string;
  readonly ttl: number;
  readonly server: number;
  /** In ms since the epoch. */
  readonly lapsedBefore: number;
}

export const READ_FORMAT = 'SELECT format FROM anylock_meta';

export const PING = 'DO 1';

/** A lone release in one statement, whose count says whether the claim was live. A lapsed one is left to be pruned. */
export function withdrawOne(claim: ClaimRef, look: readonly string[], context: Context): string {
  const statement = `DELETE FROM anylock_claims WHERE ${isClaim(claim)} AND expires > ${NOW}`;
  return look.length > 0 ? `${statement};${queues(look, context)}` : statement;
}

/** Gives first the live ids among the withdrawals if there are any, and last the queues if any are wanted. */
export function change({ withdrawals, prune, adds, look }: Change, context: Context): string {
  const statements: string[] = [];
  const withdrawn = withdrawals.map(isClaim);
  if (withdrawn.length > 0)
    statements.push(`SELECT id FROM anylock_claims WHERE (${withdrawn.join(' OR ')}) AND expires > ${NOW}`);
  if (adds.length > 0) statements.push('START TRANSACTION', drawTokens(adds));
  // One statement locks its rows in key order, as a renewal does, so the two cannot deadlock.
  const unwanted = prune.length > 0 ? [...withdrawn, isLapsedUnder(prune, context.lapsedBefore)] : withdrawn;
  if (unwanted.length > 0) statements.push(`DELETE FROM anylock_claims WHERE ${unwanted.join(' OR ')}`);
  if (adds.length > 0) statements.push(...insert(adds, context.ttl), 'COMMIT');
  if (look.length > 0) statements.push(queues(look, context));
  return statements.join(';');
}

/** Locks the buckets, and draws enough tokens from each. The clock is a floor, for after a loss of data. */
function drawTokens(adds: readonly NewClaim[]): string {
  const keys = adds.map(({ key }) => key);
  return `UPDATE anylock_buckets SET counter = GREATEST(counter, ${NOW}) + ${adds.length}
    WHERE bucket IN (${bucketsOf(keys, BUCKETS)})`;
}

/** Claims that queue go in together. A try has a statement of its own, to be judged against all before it. */
function insert(adds: readonly NewClaim[], ttl: number): string[] {
  const expires = `${NOW} + ${ttl * 1000}`;
  const sources: string[] = [];
  adds.forEach(({ key, id, mode, capacity, owner, since, queue }, index) => {
    // If the bucket's row is missing, nothing was locked. The token is then null, and the insert fails.
    const token = `(SELECT counter FROM anylock_buckets WHERE bucket = ${bucketsOf([key], BUCKETS)}) - ${adds.length - 1 - index}`;
    const row = `${text(key)}, ${text(id)}, ${token}, '${mode}', ${capacity}, ${text(owner)}, ${since}, ${expires}`;
    if (queue) sources.push(adds[index - 1]?.queue ? `${sources.pop()}, (${row})` : `VALUES (${row})`);
    else {
      sources.push(`
        SELECT ${row}
        FROM (
          SELECT COUNT(*) AS total, SUM(capacity <> ${capacity}) AS others, SUM(id = ${text(id)}) AS resent
          FROM anylock_claims WHERE name = ${text(key)}
        ) AS ahead
        WHERE total = 0 OR (total < ${capacity} AND others = 0) OR resent > 0`);
    }
  });
  return sources.map(
    (source) => `INSERT INTO anylock_claims (name, id, token, mode, capacity, owner, since, expires) ${source}
      ON DUPLICATE KEY UPDATE expires = GREATEST(anylock_claims.expires, ${expires})`,
  );
}

/** The read comes second, so a claim that it finds live was live for the update too, and has been extended. */
export function renew(claims: readonly Renewal[], context: Context): string {
  const matches = claims.map((claim) => `(${isClaim(claim)} AND token = ${claim.token})`);
  const keys = claims.map(({ key }) => key);
  return `
    UPDATE anylock_claims SET expires = GREATEST(expires, ${NOW} + ${context.ttl * 1000})
    WHERE (${matches.join(' OR ')}) AND expires > ${NOW};
    ${queues(keys, context)}`;
}

/** Each row ends with the ms left of the hold-off, or null if this is not `server`, as can happen behind a proxy. */
function queues(keys: readonly string[], { namespace, server }: Context): string {
  return `
    SELECT name, id, token, capacity, (expires - ${NOW}) / 1e3 AS remains, IF(${SERVER} = ${server}, (
      SELECT (COALESCE(MAX(expires), 0) - ${NOW}) / 1e3
      FROM anylock_marks FORCE INDEX (PRIMARY) WHERE ${startsWith(`${HOLD_OFFS}${namespace}/`)}
    ), NULL) AS hold_off
    FROM anylock_claims WHERE ${isUnder(keys)}`;
}

export function scan(from: string, to: string): string {
  return `
    SELECT name, id, mode, capacity, owner, since, (expires - ${NOW}) / 1e3
    FROM (SELECT DISTINCT name FROM anylock_claims WHERE ${between(from, to)} ORDER BY name LIMIT ${PAGE}) AS names
    JOIN anylock_claims USING (name)
    ORDER BY name, token`;
}

export function mark(key: string, ms: number): string {
  const expires = `${NOW} + ${ms * 1000}`;
  return `INSERT INTO anylock_marks (name, expires) VALUES (${text(key)}, ${expires})
    ON DUPLICATE KEY UPDATE expires = ${expires}`;
}

export function unmark(...keys: string[]): string {
  return `DELETE FROM anylock_marks WHERE ${isUnder(keys)}`;
}

export function marked(key: string): string {
  return `SELECT 1 FROM anylock_marks WHERE name = ${text(key)} AND expires > ${NOW}`;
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
     'group_replication_single_primary_mode')`;

function isClaim({ key, id }: ClaimRef): string {
  return `(name = ${text(key)} AND id = ${text(id)})`;
}

function isUnder(keys: readonly string[]): string {
  return `name IN (${keys.map(text)})`;
}

function isLapsed(before: number): string {
  return `expires <= LEAST(${NOW}, ${before * 1000})`;
}

function isLapsedUnder(keys: readonly string[], before: number): string {
  return `(${isUnder(keys)} AND ${isLapsed(before)})`;
}

function startsWith(prefix: string): string {
  return between(prefix, endOfPrefix(prefix));
}
