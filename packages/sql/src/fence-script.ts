import type { SqlDialect } from './config.js';
import { FENCE_TABLE } from './fence-table.js';
import { existingSchema, firstCompanion, type Location, newSchema } from './postgres/location.js';
import { REVOKE_DEFAULTS } from './postgres/schema.js';

const HEADER = `-- The table of anylock's fence(). Safe to run again.
-- The application's role needs SELECT, INSERT and UPDATE on it.`;

/** One statement. On PostgreSQL it puts the table where the whole set-up script would. */
export function fenceScript(dialect: SqlDialect, location: Location | undefined): string {
  if (location === undefined) return HEADER + FENCE_TABLE[dialect];
  return `${HEADER} It also needs USAGE on the schema, which this reports.
DO $script$
DECLARE
  former_path text := current_setting('search_path');
  wanted name := ${location.schema ?? firstCompanion(location.path)};
  target name;
  new_schema boolean;
  new_tables boolean := false;
  new_fences boolean;
  object text;
  stranger oid;
BEGIN
target := coalesce(${existingSchema(location)}, ${newSchema(location, 'wanted')});
new_schema := NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = target);
IF new_schema THEN EXECUTE format('CREATE SCHEMA %I', target); END IF;
PERFORM set_config('search_path', format('%I, pg_temp', target), true);
new_fences := to_regclass('anylock_fences') IS NULL;
${FENCE_TABLE.postgres}${REVOKE_DEFAULTS}
PERFORM set_config('search_path', former_path, true);
RAISE NOTICE 'The table anylock_fences is in schema %.', quote_ident(target);
END $script$;
`;
}
