import { CLOCK_MICROSECONDS, WAL_TIMELINE } from './functions.js';
import { literal } from './location.js';
import type { Statements } from './sql.js';

// The first rule of failover: a server that may have missed claims grants nothing until they would have run out.
// The second, on leases, is in ../failover.ts. A server may have missed claims if:
//
// 1. It was a standby. Promotion starts a new WAL timeline, which every request compares with `anylock_meta`.
// 2. Its tables are a copy, by a dump or by logical replication. The origin row records which transaction wrote it
//    into which table, and a copy of that row has been written by another.
// 3. It was replaced, and the address has come back to it. A provider that leaves it spoils its origin row, for
//    which an idle one keeps a connection. In case that did not arrive, each provider that comes from other tables
//    also says when it last reached those.
//
// Cases 2 and 3 are looked for on each new connection, before its first request. Each case then does the same:
//
// 4. `anylock_meta.promoted` becomes the present time, and tokens jump to the clock, past any that were missed.
// 5. Nothing is granted until the longest ttl on record has passed since then. That counts from the arrival of a
//    client, so it outlasts every lease from a server to which the address led before.

/** Tells servers apart, even two copies of one. */
export const SERVER = `(date_part('epoch', pg_postmaster_start_time()) * 1000000)::bigint::text`;

/**
 * For how many ms the session has existed. Behind a pooler, that is when the pooler dialled its own address. Only the
 * role that logged in may read this, or end the session.
 */
const SESSION_AGE = `(
  SELECT 1000 * date_part('epoch', clock_timestamp() - backend_start) FROM pg_stat_get_activity(pg_backend_pid())
)`;

/** These two rows are in `anylock_ttls`, where 0.1.0 ignores them, and to which its GRANTs already give rights. */
const ORIGIN = `'/origin'`;
const COPIED = `'/copied'`;

/** What the origin row holds in `since`, if this transaction wrote it into this table. */
function stamp(transaction: string, table: string): string {
  const database = '(SELECT oid::bigint FROM pg_database WHERE datname = current_database())';
  return `to_timestamp(${transaction}::text::bigint % 4294967296 + ${table}::oid::bigint + ${database})`;
}

const INTACT = `since = ${stamp('xmin', 'tableoid')}`;

/** What a new connection has reached. */
export interface Arrival {
  readonly server: string;
  /** In ms since the epoch. */
  readonly clock: number;
  readonly pid: number;
  readonly readOnly: boolean;
  readonly format: number | null;
  readonly outdated: boolean;
  /** The same for as long as the tables can have missed nothing. Null if the origin row is missing or spoilt. */
  readonly history?: string | null;
  /** When the latest hold-off began, in seconds since the epoch. */
  readonly promoted?: number;
  /** The latest hold-off is for a copy. */
  readonly copied?: boolean;
}

/** Whether only the functions of 0.1.0 are there for this role to call. */
export function isOutdated(schema: string): string {
  return `(
    SELECT coalesce(bool_or(proname = 'anylock_sweep')
      AND NOT bool_or(proname = 'anylock2_sweep' AND has_function_privilege(oid, 'EXECUTE')), false)
    FROM pg_proc WHERE proname IN ('anylock_sweep', 'anylock2_sweep') AND pronamespace = ${schema}::regnamespace
  )`;
}

export function arrive({ schema, outdated }: Statements, holdOff: boolean): string {
  const history = `,
    'history', ${outdated ? WAL_TIMELINE : `${schema}.anylock2_timeline()`} || (
      SELECT date_part('epoch', since)::bigint FROM ${schema}.anylock_ttls WHERE namespace = ${ORIGIN} AND ${INTACT}
    ),
    'promoted', (SELECT date_part('epoch', max(promoted)) FROM ${schema}.anylock_meta),
    'copied', EXISTS (SELECT FROM ${schema}.anylock_ttls, ${schema}.anylock_meta WHERE namespace = ${COPIED} AND since = promoted)`;
  return `SELECT json_build_object(
    'server', ${SERVER},
    'clock', ${CLOCK_MICROSECONDS} / 1000,
    'pid', pg_backend_pid(),
    'readOnly', current_setting('transaction_read_only')::boolean,
    'format', (SELECT max(format) FROM ${schema}.anylock_meta),
    'outdated', ${isOutdated(literal(schema))}${holdOff ? history : ''}
  )`;
}

/** Step 4, if `condition` holds. Every other caller that would do the same waits on the row. */
function startHoldOff(schema: string, condition: string): string {
  const tokens = literal(`${schema}.anylock_tokens`);
  return `
    WITH started AS (UPDATE ${schema}.anylock_meta SET promoted = clock_timestamp() WHERE ${condition} RETURNING id)
    SELECT setval(${tokens}, ${CLOCK_MICROSECONDS}) FROM started WHERE nextval(${tokens}) < ${CLOCK_MICROSECONDS};`;
}

/** Writes the origin row. Holds off if one is there and is not intact: one that is missing only means first use. */
export function settleOrigin({ schema }: Statements): string {
  const ttls = `${schema}.anylock_ttls`;
  const spoilt = `FROM ${ttls} WHERE namespace = ${ORIGIN} AND NOT ${INTACT}`;
  return `
    SELECT FROM ${schema}.anylock_meta FOR UPDATE;
    ${startHoldOff(schema, `EXISTS (SELECT ${spoilt})`)}
    INSERT INTO ${ttls} SELECT ${COPIED}, '0', promoted + interval '1 day', promoted FROM ${schema}.anylock_meta
    WHERE EXISTS (SELECT ${spoilt} AND since <> 'epoch')
    ON CONFLICT (namespace, ttl) DO UPDATE SET expires = excluded.expires, since = excluded.since;
    DELETE ${spoilt};
    INSERT INTO ${ttls} VALUES (${ORIGIN}, '0', 'infinity', ${stamp('txid_current()', `${literal(ttls)}::regclass`)})
    ON CONFLICT DO NOTHING;`;
}

/**
 * A provider reached other tables `ago` ms ago. A hold-off that began since then already covers their leases. If it
 * has claims, its ttl counts even if its record was among what these tables missed.
 */
export function reportMove({ schema, ttlKey }: Statements, ago: number, claiming: boolean): string {
  return `
    ${startHoldOff(schema, `promoted < clock_timestamp() - ${Math.floor(ago)} * interval '1 ms'`)}
    INSERT INTO ${schema}.anylock_ttls SELECT ${ttlKey}, clock_timestamp() + interval '1 minute', 'epoch' WHERE ${claiming}
    ON CONFLICT (namespace, ttl) DO UPDATE SET since = excluded.since;`;
}

/** For a server that the address has left. Behind a pooler it may reach the successor, where it does nothing. */
export function farewell({ schema }: Statements, server: string): string {
  return `UPDATE ${schema}.anylock_ttls SET since = 'epoch' WHERE namespace = ${ORIGIN} AND ${SERVER} = ${literal(server)}`;
}

export const READ_SESSION = `SET LOCAL role TO NONE; SELECT json_build_array(${SERVER}, ${SESSION_AGE})`;

/**
 * Goes before each call through a pooler, which may hold sessions on both servers after a failover, and hands out
 * any of them. It ends the session if that is on another server and older than one, `age` ms old, on `server`.
 * Otherwise it gives the server, and if that is another, the session's age.
 */
export function dropStaleSession(server: string, age: number): string {
  return `SET LOCAL role TO NONE;
    SELECT ${SERVER}, CASE WHEN ${SERVER} = ${literal(server)} THEN NULL
    WHEN ${SESSION_AGE} > ${Math.ceil(age)} THEN pg_terminate_backend(pg_backend_pid())::integer
    ELSE ${SESSION_AGE} END;`;
}
