// Where the tables are. The provider and the set-up script both find out with these SQL expressions, which
// depend on no setting that another client of a pooler can have changed.

/** What decides the schema. Each is an SQL expression of type text. */
export interface Location {
  /** `lock.schema`, which overrides the rest. */
  readonly schema?: string;
  /** The application's search path. */
  readonly path: string;
  /** The path on which 0.1.0 made its tables. It is the server's where the other is spelt in a way that pg ignores. */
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
export function schemasOn(path: string): string {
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

/** Starts the comment on `anylock_meta` where the tables could not be made in the companion, whose name follows. */
export const IN_PLACE_OF = 'In place of schema ';

/** Follows its set's `id` in the comment on `anylock_tokens`. Each further line has another set's `id`, or its `place` as JSON. */
export const MADE_AFTER = ' was made after these tables of version 0.1.0:';

/**
 * Every role may read the catalogue, so one that lacks rights to a set of tables is refused and makes no second.
 * `made` is the start of its sequence, which a dump keeps: the time of set-up, or 1 if 0.1.0 made it.
 */
export const SETS = `(
    SELECT meta.oid AS id, nspname AS place, n.oid AS home, meta.relowner AS owner, seqstart AS made,
      substring(obj_description(meta.oid, 'pg_class') FROM '^${IN_PLACE_OF}(.*)') AS stands_for,
      string_to_array(obj_description(tokens.oid, 'pg_class'), chr(10)) AS made_after,
      has_schema_privilege(n.oid, 'USAGE') AS usable
    FROM pg_class meta JOIN pg_namespace n ON n.oid = meta.relnamespace
      LEFT JOIN pg_class tokens ON tokens.relnamespace = n.oid AND tokens.relname = 'anylock_tokens'
      LEFT JOIN pg_sequence ON seqrelid = tokens.oid
    WHERE meta.relname = 'anylock_meta' AND meta.relkind = 'r' AND meta.relpersistence <> 't'
  ) sets`;

/** The schema of the tables that 0.1.0 made and finds by this path, or null. */
export function releasedTablesOn(path: string): string {
  return `(
    SELECT place FROM ${schemasOn(path)} JOIN ${SETS} ON place = name WHERE made = 1 ORDER BY usable DESC, rank LIMIT 1
  )`;
}

/** "$user" comes last, so that roles with schemas of their own still share their locks. */
export function firstCompanion(path: string): string {
  return `coalesce((SELECT companion FROM ${schemasOn(path)} ORDER BY personal, rank LIMIT 1), 'anylock')`;
}

/** The schema of the oldest set that meets `condition` and to which the path leads, or null. */
function oldestOn(path: string, condition = 'true'): string {
  return `(
    SELECT place FROM ${SETS} LEFT JOIN ${schemasOn(path)} ON place IN (name, companion)
    WHERE (rank IS NOT NULL OR place = ${firstCompanion(path)}) AND ${condition}
    ORDER BY made, usable DESC, rank, place LIMIT 1
  )`;
}

/** The schema in which the tables already are, or null. Of several sets the oldest counts, so a new one changes nothing. */
export function existingSchema({ schema, path, serverPath }: Location): string {
  if (schema) return `(SELECT place FROM ${SETS} WHERE place = ${schema})`;
  return `coalesce(${releasedTablesOn(serverPath)}, ${oldestOn(path)})`;
}

/**
 * The schema of the set that these settings led to until 0.1.0, which cannot see a companion, made the one in
 * `chosen`. Or null. Processes may be using either, so neither is safe to choose.
 */
export function displacedBy(chosen: string, { schema, path }: Location): string {
  if (schema) return 'NULL';
  // A name would also fit tables that were dropped and made again. But a restore changes every id.
  const other = `CASE made_after[1] WHEN id || '${MADE_AFTER}' THEN its_id::text ELSE to_json(${chosen})::text END`;
  return `(
    SELECT ${oldestOn(path, `made > 1 AND (${other} = ANY (made_after)) IS NOT TRUE`)}
    FROM (SELECT id AS its_id FROM ${SETS} WHERE place = ${chosen} AND made = 1) released
  )`;
}

/**
 * The schema of a set that was made in place of one of this path's companions, or null. Any role that may create
 * anywhere can make one, so off the path it is never used. It only keeps a second set from being made.
 */
export function standIn({ schema, path }: Location): string {
  if (schema) return 'NULL';
  return `(
    SELECT min(place::text) FROM ${SETS}
    WHERE stands_for IN (SELECT companion FROM ${schemasOn(path)}) OR stands_for = ${firstCompanion(path)}
  )`;
}

/** The schema for new tables: `wanted` if this role may create there, or else the first on the path that exists. */
export function newSchema({ schema, path }: Location, wanted: string): string {
  if (schema) return wanted;
  return `coalesce((
    SELECT name FROM ${schemasOn(path)} JOIN pg_namespace ON nspname = name
    WHERE has_schema_privilege(oid, 'USAGE') AND NOT coalesce(
      (SELECT has_schema_privilege(oid, 'CREATE') FROM pg_namespace WHERE nspname = ${wanted}),
      has_database_privilege(current_database(), 'CREATE')
    ) ORDER BY rank LIMIT 1
  ), ${wanted})`;
}
