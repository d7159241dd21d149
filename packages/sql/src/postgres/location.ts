// Where the tables are. The provider and the set-up script both find out with these SQL expressions, which
// depend on no setting that another client of a pooler can have changed.

/** What decides the schema. Each is an SQL expression of type text. */
export interface Location {
  /** `lock.schema`, which overrides the rest. */
  readonly schema?: string;
  /** The application's search path. */
  readonly path: string;
  /** The path that the server gave the connection, on which 0.1.0 made its tables if it did not read the other. */
  readonly serverPath: string;
}

/** Any text as a constant. It holds nothing that could end a dollar-quoted body or pass for knex's placeholder. */
export function literal(text: string): string {
  const inHex = (character: string): string => `\\x${character.charCodeAt(0).toString(16)}`;
  return `E'${text.replace(/['\\$?]/g, inHex)}'`;
}

export function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/**
 * `searchPath` holds the names from knex's setting or Prisma's parameter, and `spelt` a path in any other spelling.
 * `serverPath` is an SQL expression.
 */
export function locationOf(
  schema: string | undefined,
  searchPath: readonly string[],
  spelt: string | undefined,
  serverPath: string,
): Location {
  const named = searchPath.map(identifier).join();
  const path = named || spelt ? literal(named || String(spelt)) : serverPath;
  return { schema: schema && literal(schema), path, serverPath: named ? path : serverPath };
}

/**
 * The schemas that a search path names, existing or not, with the companion of each. The cast to `name` cuts a
 * name to 63 bytes, so a companion's is first padded by the length of its suffix.
 */
function schemasOn(path: string): string {
  return `(
    SELECT rank, name, given = '$user' AS personal, CASE
        WHEN name = 'public' THEN 'anylock'
        WHEN name ~ '(^|_)anylock$' THEN name
        ELSE substr(('_anylock' || name)::name, 9) || '_anylock'
      END::name AS companion
    FROM regexp_matches(${path}, '"(([^"]|"")*)"|([^,[:space:]]+)', 'g') WITH ORDINALITY AS item (parts, rank),
      coalesce(replace(parts[1], '""', '"'), lower(parts[3] COLLATE "C")) AS given,
      cast(CASE given WHEN '$user' THEN current_user ELSE given END AS name) AS name
    WHERE name <> '' AND name !~ '^pg_'
  ) listed`;
}

/** Every role may read the catalogue, so one that lacks rights to a set of tables is refused and makes no second. */
export const SETS = `(
    SELECT nspname AS place, n.oid AS home, c.oid AS made, relowner AS owner,
      has_schema_privilege(n.oid, 'USAGE') AS usable
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE relname = 'anylock_meta' AND relkind = 'r' AND relpersistence <> 't'
  ) sets`;

export function tablesIn(schema: string): string {
  return `(SELECT place FROM ${SETS} WHERE place = ${schema})`;
}

function tablesOn(path: string): string {
  return `(SELECT place FROM ${schemasOn(path)} JOIN ${SETS} ON place = name ORDER BY usable DESC, rank LIMIT 1)`;
}

/** "$user" comes last, so that roles with schemas of their own still share their locks. */
function firstCompanion(path: string): string {
  return `coalesce((SELECT companion FROM ${schemasOn(path)} ORDER BY personal, rank LIMIT 1), 'anylock')`;
}

/** The schema in which the tables already are, or null. Of several companions the oldest counts, so none displaces it. */
export function existingSchema({ schema, path, serverPath }: Location): string {
  if (schema) return tablesIn(schema);
  return `coalesce(${tablesOn(path)}, (
    SELECT place FROM ${SETS}
    WHERE place = ANY (coalesce((SELECT array_agg(companion) FROM ${schemasOn(path)}), '{anylock}'))
    ORDER BY made LIMIT 1
  ), ${serverPath === path ? 'NULL' : tablesOn(serverPath)})`;
}

/** The schema for new tables: the companion if this role may create there, or else the first on the path that exists. */
export function newSchema({ schema, path }: Location): string {
  if (schema) return schema;
  return `(
    SELECT CASE
      WHEN coalesce(has_schema_privilege(oid, 'CREATE'), has_database_privilege(current_database(), 'CREATE')) THEN wanted
      ELSE coalesce((
        SELECT name FROM ${schemasOn(path)} JOIN pg_namespace ON nspname = name
        WHERE has_schema_privilege(oid, 'USAGE') ORDER BY rank LIMIT 1
      ), wanted) END
    FROM ${firstCompanion(path)} AS wanted LEFT JOIN pg_namespace ON nspname = wanted
  )`;
}
