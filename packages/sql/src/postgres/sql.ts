import { hashName, type StoreHost } from '@anylock/core/adapter';
import { type Change, PAGE, type Renewal } from '../database.js';
import { between, bucketsOf, plain, text } from '../layout.js';
import { identifier, literal, SETS } from './location.js';
import { COMMIT_DURABLY } from './schema.js';

// Each call is one simple query, which the server runs as one transaction with no further word from the
// client. It needs no prepared statement or session setting, so it also works through a pooler. Each gives
// one JSON value, whatever type parsers the application has set.

/** Few enough that their advisory locks cannot fill the server's lock table. Part of the stored format. */
const BUCKETS = 1024;

/** Goes before every call. Under a stricter isolation level a batch would not see what it had waited for. */
export function preamble(timeout: number): string {
  // Shorter than the client waits, so that a lock that is stuck on the server does not look like an outage.
  return `SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = ${Math.ceil(timeout / 2)};`;
}

export const PING = 'SELECT 1';

/** One provider's statements on the tables in one schema. */
export class Statements {
  /** Quoted. */
  readonly schema: string;
  /** Only the functions of 0.1.0 are there, and this role may not add today's. */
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
  change({ withdrawals, evicting, prune, adds, look }: Change, lapsedBefore: number): string {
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
    return this.#call('change', values, [time(lapsedBefore)]);
  }

  renew(claims: readonly Renewal[]): string {
    const [keys, ids] = [texts(claims.map(({ key }) => key)), texts(claims.map(({ id }) => id))];
    return this.#call('renew', [keys, ids, numbers(claims.map(({ token }) => token))], []);
  }

  sweep(claiming: boolean, lapsedBefore: number): string {
    return `${this.#call('sweep', [], [claiming, time(lapsedBefore)])}::text`;
  }

  forgetTtl(): string {
    return `DELETE FROM ${this.schema}.anylock_ttls WHERE (namespace, ttl) = (${this.ttlKey}); SELECT 'true'`;
  }

  scan(from: string, to: string): string {
    const claims = `${this.schema}.anylock_claims`;
    return `
      SELECT coalesce(json_agg(json_build_array(name, id, mode, capacity, owner, since,
        1000 * date_part('epoch', expires - clock_timestamp())) ORDER BY name, token), '[]')
      FROM ${claims}
      WHERE name = ANY (ARRAY(
        SELECT DISTINCT name FROM ${claims} WHERE ${between(from, to)} ORDER BY name LIMIT ${PAGE}
      ))`;
  }

  mark(key: string, ms: number): string {
    return `
      INSERT INTO ${this.schema}.anylock_marks VALUES (${text(key)}, clock_timestamp() + ${ms} * interval '1 ms')
      ON CONFLICT (name) DO UPDATE SET expires = excluded.expires;
      SELECT to_json(${COMMIT_DURABLY})`;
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

  /** The functions of 0.1.0 lack the `added` arguments, and find their tables by the caller's search path. */
  #call(name: string, values: unknown[], added: unknown[]): string {
    const { schema } = this;
    const all = [this.#caller, ...values];
    return this.outdated
      ? `SET LOCAL search_path = ${schema}, pg_temp; SELECT ${schema}.anylock_${name}(${all.join(', ')})`
      : `SELECT ${schema}.anylock2_${name}(${all.concat(added).join(', ')})`;
  }
}

/** No key, id or mode is empty or the word NULL, so none needs quotes. */
function texts(values: readonly string[]): string {
  return `'{${values.map(plain).join()}}'`;
}

function numbers(values: readonly number[]): string {
  return `'{${values.join()}}'`;
}

function time(ms: number): string {
  return `'${Number.isFinite(ms) ? new Date(ms).toISOString() : ms}'`;
}
