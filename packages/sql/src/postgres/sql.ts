import { hashName, type StoreHost } from '@anylock/core/adapter';
import {
  type Change,
  type ClaimRef,
  type NewClaim,
  PAGE,
  type Place,
  type Reading,
  type Renewal,
  type Transfer,
} from '../database.js';
import { between, bucketsOf, justAfter, plain, text } from '../layout.js';
import type { Crowd } from './crowds.js';
import { COMMIT_DURABLY, detailRows } from './functions.js';
import { identifier, literal, SETS } from './location.js';

// Each call is one simple query, which the server runs as one transaction with no further word from the
// client. It needs no prepared statement or session setting, so it also works through a pooler. Each gives
// one JSON value, whatever type parsers the application has set.

/** Few enough that their advisory locks cannot fill the server's lock table. Part of the stored format. */
const BUCKETS = 1024;

/**
 * Goes before a call. Under a stricter isolation level a batch would not see what it had waited for. `timeout` is how
 * long the client waits: the server gives up sooner, so that a lock that is stuck there does not look like an outage.
 */
export function preamble(timeout: number): string {
  return `SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = ${Math.ceil(timeout / 2)};`;
}

/** The same for this call and all later ones, where the session is our own. */
export function lastingPreamble(timeout: number): string {
  return `SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET default_transaction_isolation = 'read committed';
    SET lock_timeout = ${Math.ceil(timeout / 2)};`;
}

/** One provider's statements on the tables in one schema. */
export class Statements {
  /** Quoted. */
  readonly schema: string;
  /** The tables and functions are those of 0.1.0, and this provider could not upgrade them. */
  readonly outdated: boolean;
  /** The key of this provider's row in `anylock_ttls`. */
  readonly ttlKey: string;
  readonly #caller: string;

  constructor(schema: string, outdated: boolean, holdOff: boolean, { namespace, ttl, clientId }: StoreHost) {
    this.schema = identifier(schema);
    this.outdated = outdated;
    // Its own microseconds give each provider a row that it can remove when it closes, and that 0.1.0 counts too.
    // They are written as a fraction, since before version 15 the server reads no more than 32 bits of them.
    const lease = `'${(ttl + (1 + (hashName(clientId) % 999)) / 1000).toFixed(3)} ms'::interval`;
    this.ttlKey = `${text(namespace)}, ${lease}`;
    // With no namespace the functions keep no hold-off.
    this.#caller = holdOff ? this.ttlKey : `NULL, ${lease}`;
  }

  /** `lapsedBefore`, in ms on the server's clock, spares the claims that lapsed later. */
  change(change: Change, lapsedBefore: number, crowds: readonly Crowd[] = []): string {
    if (this.outdated) return this.#releasedChange(change);
    const { withdrawals, evicting, prune, adds, peek } = change;
    const weighs = adds.some(({ weight }) => weight !== null);
    return (
      (crowds.length === 0 ? this.#lone(change, lapsedBefore) : undefined) ??
      this.#call('change', [
        time(lapsedBefore),
        numbers(bucketsOf([...keysOf(withdrawals), ...prune, ...keysOf(adds)], BUCKETS)),
        texts(keysOf(withdrawals)),
        texts(idsOf(withdrawals)),
        evicting,
        texts(prune),
        ...added(adds),
        numbers(weighs ? adds.map(({ permits }) => permits) : []),
        numbers(weighs ? adds.map(({ weight }) => weight) : []),
        `'{${adds.some(({ label }) => label) ? adds.map(({ label }) => (label ? `"${plain(label)}"` : 'NULL')) : ''}}'`,
        texts(idsOf(adds.filter(({ queue }) => !queue))),
        ...places(change, crowds),
        ...refs(peek),
        texts(crowds.map(({ key }) => key)),
        numbers(crowds.map(({ token }) => token)),
      ])
    );
  }

  free({ key, id }: ClaimRef): string {
    return this.#call('free', [bucketOf(key), text(key), text(id)]);
  }

  renew(claims: readonly Renewal[], reading: Reading): string {
    return this.#call('renew', this.outdated ? refs(claims) : [...refs(claims), ...places(reading)]);
  }

  watch({ key, token, permits, ahead }: Place): string {
    return this.#call('watch', [bucketOf(key), text(key), token, permits, ahead?.token ?? 0]);
  }

  transfer({ key, id, token, to, owner, ms, adopting }: Transfer): string {
    const from = [bucketOf(key), text(key), text(id), token];
    return this.#call('transfer', [...from, text(to), text(owner), `${ms} * interval '1 ms'`, adopting]);
  }

  /** Gives whether there is more to sweep, and how many providers are on record, up to `most`. */
  sweep(claiming: boolean, lapsedBefore: number, most: number): string {
    const call = this.#invoke('sweep', this.outdated ? [] : [claiming, time(lapsedBefore)]);
    return this.#select(`json_build_array(${call}, (${this.countProviders(most)}))`);
  }

  countProviders(most: number): string {
    const records = `SELECT FROM ${this.schema}.anylock_ttls WHERE ttl > '0' AND expires > now() LIMIT ${most}`;
    return `SELECT count(*) FROM (${records}) providers`;
  }

  /** For a provider that falls silent, and may take a lock again before a standby has heard that it is back. */
  keepTtl(): string {
    return `
      UPDATE ${this.schema}.anylock_ttls SET expires = greatest(expires, clock_timestamp() + interval '1 day')
      WHERE (namespace, ttl) = (${this.ttlKey}); SELECT 'true'`;
  }

  forgetTtl(): string {
    return `DELETE FROM ${this.schema}.anylock_ttls WHERE (namespace, ttl) = (${this.ttlKey}); SELECT 'true'`;
  }

  scan(from: string, to: string): string {
    const claims = `${this.schema}.anylock_claims`;
    return `
      SELECT ${detailRows(this.outdated)}
      FROM ${claims}
      WHERE name = ANY (ARRAY(
        SELECT DISTINCT name FROM ${claims} WHERE ${between(from, to)} ORDER BY name LIMIT ${PAGE}
      ))`;
  }

  front(key: string): string {
    return this.outdated
      ? this.scan(key, justAfter(key))
      : `SELECT ${this.schema}.anylock2_front(${text(key)})`;
  }

  mark(key: string, ms: number, value: string | undefined): string {
    const [columns, values, updates] =
      value === undefined
        ? ['', '', this.outdated ? '' : ', value = NULL']
        : [
            ', value, value_expires',
            `, ${text(value)}, ends`,
            ', value = excluded.value, value_expires = excluded.expires',
          ];
    return `
      INSERT INTO ${this.schema}.anylock_marks (name, expires${columns})
      SELECT ${text(key)}, ends${values} FROM (SELECT clock_timestamp() + ${ms} * interval '1 ms' AS ends) lease
      ON CONFLICT (name) DO UPDATE SET expires = excluded.expires${updates};
      SELECT to_json(${COMMIT_DURABLY})`;
  }

  /** Reads the row as JSON, since another process may add the columns at any time. */
  readMark(key: string): string {
    return `SELECT coalesce((
      SELECT to_json(coalesce(CASE WHEN fields -> 'value_expires' = fields -> 'expires' THEN fields ->> 'value' END, ''))
      FROM ${this.schema}.anylock_marks mark, to_jsonb(mark) fields WHERE name = ${text(key)} AND expires > clock_timestamp()
    ), 'null')`;
  }

  unmark(key: string): string {
    return `DELETE FROM ${this.schema}.anylock_marks WHERE name = ${text(key)}; SELECT to_json(${COMMIT_DURABLY})`;
  }

  scanMarks(from: string, to: string): string {
    return `
      SELECT coalesce(json_agg(json_build_array(name, 1000 * date_part('epoch', expires - now())) ORDER BY name), '[]')
      FROM (
        SELECT name, expires FROM ${this.schema}.anylock_marks WHERE ${between(from, to)} AND expires > now()
        ORDER BY name LIMIT ${PAGE}
      ) page`;
  }

  marked(key: string): string {
    return `SELECT to_json(EXISTS (
      SELECT FROM ${this.schema}.anylock_marks WHERE name = ${text(key)} AND expires > clock_timestamp()
    ))`;
  }

  purge(namespace: string, from: string, to: string): string {
    return `
      DELETE FROM ${this.schema}.anylock_ttls WHERE namespace = ${text(namespace)};
      DELETE FROM ${this.schema}.anylock_claims WHERE ${between(from, to)};
      DELETE FROM ${this.schema}.anylock_marks WHERE ${between(from, to)};
      SELECT 'true'`;
  }

  describe(): string {
    const prefix = literal(`${this.schema}.`);
    return `
      SELECT json_build_object(
        'version', current_setting('server_version'),
        'schema', ${literal(this.schema)}::regnamespace,
        'otherSchemas', ARRAY(SELECT quote_ident(place) FROM ${SETS} WHERE home <> ${literal(this.schema)}::regnamespace),
        'outdated', ${this.outdated},
        'aurora', EXISTS (SELECT FROM pg_proc WHERE proname = 'aurora_version'),
        'neon', current_setting('neon.timeline_id', true) IS NOT NULL,
        'fsync', current_setting('fsync')::boolean,
        'autovacuum', current_setting('autovacuum')::boolean,
        'standbys', (SELECT count(*) FROM pg_stat_replication),
        'synchronous', current_setting('synchronous_standby_names') <> '',
        'missingRights', ARRAY(
          SELECT privilege || ' ON ' || object
          FROM unnest('{anylock_claims,anylock_marks,anylock_ttls,anylock_meta}'::text[]) object,
            unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) privilege
          WHERE (object <> 'anylock_meta' OR privilege = 'UPDATE') AND NOT has_table_privilege(${prefix} || object, privilege)
          UNION ALL
          SELECT 'UPDATE ON SEQUENCE anylock_tokens'
          WHERE NOT has_sequence_privilege(${prefix} || 'anylock_tokens', 'UPDATE')
        )
      )`;
  }

  /** A batch of one plain add has a shorter function, with a reply of its own. */
  #lone({ withdrawals, prune, adds, about, peek }: Change, lapsedBefore: number): string | undefined {
    if (withdrawals.length + peek.length > 0 || adds.length !== 1) return undefined;
    const [add] = adds;
    if (!add || about?.length !== 1 || prune.length !== Number(!add.queue) || add.label || add.weight)
      return undefined;
    const { key, id, mode, capacity, since, owner, queue } = add;
    const claim = [text(key), text(id), text(mode), capacity, since, text(owner), queue];
    return this.#call('take', [queue ? 'NULL' : time(lapsedBefore), bucketOf(key), ...claim]);
  }

  /** The function of 0.1.0 reads whole queues only. */
  #releasedChange({ withdrawals, evicting, prune, adds, look, peek }: Change): string {
    const thinned = [...keysOf(withdrawals), ...prune];
    return this.#call('change', [
      numbers(bucketsOf([...thinned, ...keysOf(adds)], BUCKETS)),
      texts(thinned),
      texts(idsOf(withdrawals)),
      evicting,
      ...added(adds),
      numbers(adds.flatMap(({ queue }, index) => (queue ? [] : index + 1))),
      texts([...look, ...keysOf(peek)]),
    ]);
  }

  #call(name: string, values: unknown[]): string {
    return this.#select(this.#invoke(name, values));
  }

  #invoke(name: string, values: unknown[]): string {
    return `${this.schema}.${this.outdated ? 'anylock' : 'anylock2'}_${name}(${[this.#caller, ...values].join()})`;
  }

  /** The functions of 0.1.0 find their tables by the caller's search path. */
  #select(value: string): string {
    return this.outdated
      ? `SET LOCAL search_path = ${this.schema}, pg_temp; SELECT ${value}`
      : `SELECT ${value}`;
  }
}

const keysOf = (claims: readonly ClaimRef[]): string[] => claims.map(({ key }) => key);
const idsOf = (claims: readonly ClaimRef[]): string[] => claims.map(({ id }) => id);
const bucketOf = (key: string): number => hashName(key) % BUCKETS;

function refs(claims: readonly Renewal[]): string[] {
  return [texts(keysOf(claims)), texts(idsOf(claims)), numbers(claims.map(({ token }) => token))];
}

function added(adds: readonly NewClaim[]): string[] {
  return [
    texts(keysOf(adds)),
    texts(idsOf(adds)),
    texts(adds.map(({ mode }) => mode)),
    numbers(adds.map(({ capacity }) => capacity)),
    numbers(adds.map(({ since }) => since)),
    text(adds[0]?.owner ?? ''),
  ];
}

/** The queues to read in full, which those of the crowds are not. */
function places(
  { look, about, aboutKeys, adds }: Reading & Partial<Change>,
  crowds: readonly Crowd[] = [],
): string[] {
  if (!about || !aboutKeys) return [texts(look), 'NULL'];
  const onlyOfAdds = about.length === adds?.length && adds.every(({ id }, index) => id === about[index]);
  if (onlyOfAdds && about.length > 0 && crowds.length === 0) return ['NULL', 'NULL'];
  const inFull = (_: string, index: number): boolean => !crowds.some(({ key }) => key === aboutKeys[index]);
  return [texts(aboutKeys.filter(inFull)), texts(about.filter(inFull))];
}

/** No key, id or mode is empty or the word NULL, so none needs quotes. */
function texts(values: readonly string[]): string {
  return `'{${values.map(plain).join()}}'`;
}

function numbers(values: readonly (number | null)[]): string {
  return `'{${values.map((value) => value ?? 'NULL').join()}}'`;
}

function time(ms: number): string {
  return `'${Number.isFinite(ms) ? new Date(ms).toISOString() : ms}'`;
}
