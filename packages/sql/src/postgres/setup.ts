import { promisify } from 'node:util';
import type { Client } from 'pg';
import type { ServerSource } from '../config.js';
import type { Connection } from '../connection.js';
import { processIdOf } from '../driver.js';
import { searchPathIn } from './config.js';
import { isOutdated } from './failover.js';
import { existingSchema, literal, locationOf, SETS } from './location.js';
import { setUpScript } from './schema.js';

/** Runs statements as one transaction, and returns the JSON value that the last one gives. */
type Call = <T>(statements: string) => Promise<T>;

export interface Tables {
  readonly schema: string;
  readonly outdated: boolean;
  /** This role could run the script on them. */
  readonly owned: boolean;
}

/** Finds the tables. It makes them if there are none, and brings their functions up to date if it may. */
export async function setUp(
  connection: Connection<Client>,
  call: Call,
  source: ServerSource,
  schema: string | undefined,
): Promise<Tables> {
  // Behind a pooler the session has whatever role another client has set, unless our own hook sets one too.
  const ownRole = source.afterCreate ? '' : 'SET LOCAL role TO DEFAULT;';
  const hooked = source.afterCreate && (await pathSetByHook(connection, call, source.afterCreate));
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
    SELECT coalesce((
      SELECT json_build_object('schema', place, 'outdated', ${isOutdated('home')},
        'owned', pg_has_role(owner, 'USAGE') AND has_schema_privilege(home, 'CREATE'))
      FROM ${SETS} WHERE place = ${existingSchema(location)}
    ), 'null')`;
  const runScript = (): Promise<Tables> => call(ownRole + setUpScript(location) + find);

  const found = await call<Tables | null>(ownRole + find);
  if (found === null) {
    // A role with other rights may have made them meanwhile.
    return runScript().catch(
      async (error) => (await call<Tables | null>(ownRole + find)) ?? Promise.reject(error),
    );
  }
  // If an event trigger or a lock is in the way, the functions of 0.1.0 still serve.
  return found.outdated && found.owned ? runScript().catch(() => found) : found;
}

/** The search path that knex's `afterCreate` has set, or '' if it sets none. */
async function pathSetByHook(
  connection: Connection<Client>,
  call: Call,
  afterCreate: NonNullable<ServerSource['afterCreate']>,
): Promise<string> {
  const read = `SELECT json_build_array(pg_backend_pid(), coalesce(nullif(setting, reset_val), ''))
    FROM pg_settings WHERE name = 'search_path'`;
  const [pid, path] = await call<[number, string]>(read);
  if (pid === processIdOf(connection.client)) return path;
  // A pooler has put the hook's SET on any of its sessions. Only a transaction keeps the hook and us on the same one.
  await connection.query('BEGIN; SET LOCAL search_path TO DEFAULT');
  await connection.guard(promisify(afterCreate)(connection.client));
  const results = await connection.query(`${read}; ROLLBACK`);
  return JSON.parse(String(results[0]?.[0]?.[0]))[1];
}
