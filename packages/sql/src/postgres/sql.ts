import { type Change, PAGE, type Renewal } from '../database.js';
import { bucketsOf, plain } from '../layout.js';
import { COMMIT_DURABLY, LOCK_CLASS, SCHEMA } from './schema.js';

// Each call is one simple query, which the server runs as one transaction with no further word from the
// client. It needs no prepared statement or session setting, so it also works through a pooler. Each gives
// one JSON value, whatever type parsers the application has set.

/** Few enough that their advisory locks cannot fill the server's lock table. Part of the stored format. */
const BUCKETS = 1024;

/** Goes before every call. Under a stricter isolation level a batch would not see what it had waited for. */
export function preamble(timeout: number, searchPath: readonly string[]): string {
  const schemas = searchPath.map((schema) => `"${schema.replaceAll('"', '""')}"`);
  const path = schemas.length > 0 ? `SET LOCAL search_path = ${schemas.join(', ')};` : '';
  // Shorter than the client waits, so that a lock that is stuck on the server does not look like an outage.
  const limit = Math.ceil(timeout / 2);
  return `SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = ${limit}; ${path}`;
}

/** The first arguments of each function. With no namespace it keeps no hold-off. */
export function caller(namespace: string | undefined, ttl: number): string {
  return `${namespace === undefined ? 'NULL' : text(namespace)}, '${ttl} ms'`;
}

export const HAS_SCHEMA = `SELECT to_json(to_regclass('anylock_meta') IS NOT NULL)`;

export const READ_FORMAT = `SELECT coalesce(to_json(max(format)), 'null') FROM anylock_meta`;

/** Without the lock, concurrent runs of CREATE TABLE IF NOT EXISTS fail. */
export const CREATE_SCHEMA = `SELECT pg_advisory_xact_lock(${LOCK_CLASS}, -1); ${SCHEMA} SELECT 'true'`;

export const BACKEND_PID = 'SELECT pg_backend_pid()';

export const PING = 'SELECT 1';

export function listen(clientId: string): string {
  return `LISTEN "anylock_${plain(clientId)}"`;
}

export function change(from: string, { withdrawals, evicting, prune, adds, look }: Change): string {
  const addKeys = adds.map(({ key }) => key);
  const thinned = [...withdrawals.map(({ key }) => key), ...prune];
  const values = [
    numbers(bucketsOf([...thinned, ...addKeys], BUCKETS)),
    texts(thinned),
    texts(withdrawals.map(({ id }) => id)),
    evicting,
    texts(addKeys),
    texts(adds.map(({ id }) => id)),
    texts(adds.map(({ mode }) => mode)),
    numbers(adds.map(({ capacity }) => capacity)),
    numbers(adds.map(({ since }) => since)),
    text(adds[0]?.owner ?? ''),
    numbers(adds.flatMap(({ queue }, index) => (queue ? [] : index + 1))),
    texts(look),
  ];
  return `SELECT anylock_change(${from}, ${values.join(', ')})`;
}

export function renew(from: string, claims: readonly Renewal[]): string {
  const keys = texts(claims.map(({ key }) => key));
  const ids = texts(claims.map(({ id }) => id));
  return `SELECT anylock_renew(${from}, ${keys}, ${ids}, ${numbers(claims.map(({ token }) => token))})`;
}

export function sweep(from: string): string {
  return `SELECT to_json(anylock_sweep(${from}))`;
}

export function scan(from: string, to: string): string {
  return `
    SELECT coalesce(json_agg(json_build_array(name, id, mode, capacity, owner, since,
      1000 * date_part('epoch', expires - clock_timestamp())) ORDER BY name, token), '[]')
    FROM anylock_claims
    WHERE name = ANY (ARRAY(
      SELECT DISTINCT name FROM anylock_claims WHERE ${between(from, to)} ORDER BY name LIMIT ${PAGE}
    ))`;
}

export function mark(key: string, ms: number): string {
  return `
    INSERT INTO anylock_marks VALUES (${text(key)}, clock_timestamp() + ${ms} * interval '1 ms')
    ON CONFLICT (name) DO UPDATE SET expires = excluded.expires;
    SELECT to_json(${COMMIT_DURABLY})`;
}

export function marked(key: string): string {
  return `SELECT to_json(EXISTS (
    SELECT FROM anylock_marks WHERE name = ${text(key)} AND expires > clock_timestamp()
  ))`;
}

export function purge(namespace: string, from: string, to: string): string {
  return `
    DELETE FROM anylock_ttls WHERE namespace = ${text(namespace)};
    DELETE FROM anylock_claims WHERE ${between(from, to)};
    DELETE FROM anylock_marks WHERE ${between(from, to)};
    SELECT 'true'`;
}

export const DESCRIBE = `
  SELECT json_build_object(
    'version', current_setting('server_version'),
    'schema', (SELECT relnamespace::regnamespace FROM pg_class WHERE oid = 'anylock_claims'::regclass),
    'fsync', current_setting('fsync')::boolean,
    'autovacuum', current_setting('autovacuum')::boolean,
    'standbys', (SELECT count(*) FROM pg_stat_replication),
    'synchronous', current_setting('synchronous_standby_names') <> '',
    'missingRights', ARRAY(
      SELECT privilege || ' ON ' || object
      FROM unnest('{anylock_claims,anylock_marks,anylock_ttls}'::text[]) object,
        unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) privilege
      WHERE NOT has_table_privilege(object, privilege)
      UNION ALL
      SELECT 'UPDATE ON anylock_meta' WHERE NOT has_table_privilege('anylock_meta', 'UPDATE')
      UNION ALL
      SELECT 'UPDATE ON SEQUENCE anylock_tokens' WHERE NOT has_sequence_privilege('anylock_tokens', 'UPDATE')
    )
  )`;

function between(from: string, to: string): string {
  return `name >= ${text(from)} AND name < ${text(to)}`;
}

function text(value: string): string {
  return `'${plain(value)}'`;
}

/** No key, id or mode is empty or the word NULL, so none needs quotes. */
function texts(values: readonly string[]): string {
  return `'{${values.map(plain).join()}}'`;
}

function numbers(values: readonly number[]): string {
  return `'{${values.join()}}'`;
}
