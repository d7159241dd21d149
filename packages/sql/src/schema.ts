import { invalid, quote } from '@anylock/core/adapter';
import { readTarget, type SqlDialect } from './config.js';
import { fenceScript } from './fence-script.js';
import { SCHEMA as mysql } from './mysql/schema.js';
import { postgresSettingsOf, readSchema, searchPathIn } from './postgres/config.js';
import { type Location, literal, locationOf } from './postgres/location.js';
import { setUpScript } from './postgres/schema.js';
import { SCHEMA as sqlite } from './sqlite/sql.js';

export interface SchemaOptions {
  /** PostgreSQL only. The schema of the tables, as in `lock.schema`. */
  readonly schema?: string;
  /** The application's URL, from which `lock.schema` and the search path are read. */
  readonly url?: string | URL;
}

/**
 * The script that creates anylock's tables, for teams whose application may not run DDL.
 *
 * @example
 * await knex.raw(schemaSql('postgres', { url: process.env.DATABASE_URL }));
 */
export function schemaSql(dialect: SqlDialect, options: SchemaOptions = {}): string {
  const location = readLocation(dialect, options);
  if (location) return setUpScript(location);
  return dialect === 'mysql' ? mysql : sqlite;
}

/** The script that creates only the table of `fence`, for a database that does not keep the locks themselves. */
export function fenceSchemaSql(dialect: SqlDialect, options: SchemaOptions = {}): string {
  return fenceScript(dialect, readLocation(dialect, options));
}

/** Checks the arguments. Only PostgreSQL has a location. */
function readLocation(dialect: SqlDialect, options: SchemaOptions): Location | undefined {
  const { schema, url, ...unknown } = options;
  for (const key of Object.keys(unknown)) throw invalid(`Unknown option ${quote(key)}. Known: schema, url.`);
  if (dialect === 'postgres') return postgresLocation(schema, url);
  if (dialect !== 'mysql' && dialect !== 'sqlite')
    throw invalid(`The dialect must be postgres, mysql or sqlite, not ${quote(String(dialect))}.`);
  if (schema !== undefined) throw invalid('Only PostgreSQL takes a schema.');
  return undefined;
}

function postgresLocation(schema: string | undefined, url: string | URL = 'postgres://'): Location {
  const source = readTarget(url);
  if (source.dialect !== 'postgres' || !source.url)
    throw invalid('The script for postgres needs a postgres:// URL.');
  const inUrl = [...source.url.lockParams].findLast(([key]) => key.toLowerCase() === 'schema')?.[1];
  const spelt = searchPathIn(postgresSettingsOf(source.url));
  // Of all the spellings, only this one reaches the server.
  const sent = searchPathIn({ options: source.url.params.get('options') });
  const serverPath = sent ? literal(sent) : "current_setting('search_path')";
  return locationOf(readSchema(schema ?? inUrl, 'schema'), source.searchPath, spelt, serverPath);
}
