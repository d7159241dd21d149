import { promisify } from 'node:util';
import { quote, refused } from '@anylock/core/adapter';
import type { Client } from 'pg';
import type { ServerSource } from '../config.js';
import type { Connection } from '../connection.js';
import { processIdOf } from '../driver.js';
import { searchPathIn } from './config.js';
import { isOutdated } from './failover.js';
import { displacedBy, existingSchema, literal, locationOf, releasedTablesOn, SETS } from './location.js';
import { setUpScript } from './schema.js';

/** Runs statements as one transaction, and returns the JSON value that the last one gives. */
type Call = <T>(statements: string) => Promise<T>;

export interface Tables {
  readonly schema: string;
  readonly outdated: boolean;
  /** This role could run the script on them. */
  readonly owned: boolean;
}

/** What a connection's own settings are, whatever other clients of a pooler have SET. */
export interface OwnSettings {
  /** The search path, if knex's `afterCreate` sets one. */
  readonly hooked?: string;
  /** A statement that takes on the role for one transaction. */
  readonly setRole: string;
}

interface Found {
  readonly tables: Tables | null;
  readonly contested: boolean;
  readonly onSessionPath: string | null;
}

/** Finds the tables. It makes them if there are none, or they were `emptied`, and upgrades them if it may. */
export async function setUp(
  connection: Connection<Client>,
  call: Call,
  source: ServerSource,
  schema: string | undefined,
  hooked: string | undefined,
  emptied: boolean,
): Promise<Tables> {
  const serverPath = hooked
    ? literal(hooked)
    : "(SELECT reset_val FROM pg_settings WHERE name = 'search_path')";
  const location = locationOf(
    schema,
    source.searchPath,
    hooked || searchPathIn(connection.settings),
    serverPath,
  );
  const find = `
    SELECT json_build_object('tables', (
      SELECT json_build_object('schema', place, 'outdated', ${isOutdated('home')},
        'owned', pg_has_role(owner, 'USAGE') AND has_schema_privilege(home, 'CREATE'))
      FROM ${SETS} WHERE place = chosen AND NOT contested
    ), 'contested', contested, 'onSessionPath', ${releasedTablesOn("current_setting('search_path')")})
    FROM (SELECT ${existingSchema(location)} AS chosen OFFSET 0) choice,
      LATERAL (SELECT ${displacedBy('chosen', location)} IS NOT NULL AS contested OFFSET 0) doubt`;
  const runScript = async (): Promise<Tables> =>
    (await call<Found>(setUpScript(location) + find)).tables as Tables;
  const findAgain = async (): Promise<Tables | null> => (await call<Found>(find)).tables;

  const { tables, contested, onSessionPath } = await call<Found>(find);
  // The script refuses, and says what to do.
  if (contested) return runScript();
  if (tables === null) {
    // 0.1.0 followed a pooler's own SET, such as PgBouncer's `connect_query`, which we cannot tell from a client's.
    if (onSessionPath && !schema && source.searchPath.length === 0)
      throw refused(
        `anylock 0.1.0 has tables in schema ${quote(onSessionPath)}, to which only a SET in the pooler's session leads. Say with lock.schema whether to use those or others, and give every process the same, also those that use them now.`,
      );
    // A role with other rights may have made them meanwhile.
    return runScript().catch(async (error) => (await findAgain()) ?? Promise.reject(error));
  }
  if (emptied) return runScript();
  // If an event trigger or a lock is in the way, the functions of 0.1.0 still serve.
  return tables.outdated && tables.owned
    ? runScript().catch(async () => (await findAgain()) ?? tables)
    : tables;
}

export async function ownSettings(
  connection: Connection<Client>,
  call: Call,
  { afterCreate }: ServerSource,
): Promise<OwnSettings> {
  if (!afterCreate) return { setRole: 'SET LOCAL role TO DEFAULT;' };
  const read = `
    SELECT json_build_object('pid', pg_backend_pid(), 'hooked', coalesce(nullif(setting, reset_val), ''),
      'setRole', format('SET LOCAL role TO %L;', current_setting('role')))
    FROM pg_settings WHERE name = 'search_path'`;
  const settings = await call<OwnSettings & { pid: number }>(read);
  if (settings.pid === processIdOf(connection.client)) return settings;
  // A pooler has put the hook's SET on any of its sessions. Only a transaction keeps the hook and us on the same one.
  await connection.query('BEGIN; SET LOCAL search_path TO DEFAULT; SET LOCAL role TO DEFAULT');
  await connection.guard(promisify(afterCreate)(connection.client));
  const results = await connection.query(`${read}; ROLLBACK`);
  return JSON.parse(String(results[0]?.[0]?.[0]));
}
