import { FENCE_TABLE } from '../fence-table.js';
import { FORMAT } from '../layout.js';
import { CLOCK_MICROSECONDS, FUNCTIONS, LOCK_CLASS, PLACE, QUEUE } from './functions.js';
import {
  displacedBy,
  existingSchema,
  firstCompanion,
  IN_PLACE_OF,
  type Location,
  MADE_AFTER,
  newSchema,
  SETS,
  standIn,
} from './location.js';

const TABLES = `
CREATE TABLE IF NOT EXISTS anylock_claims (
  name     text COLLATE "C" NOT NULL, -- the namespace, a slash, and the percent-encoded lock name
  id       text COLLATE "C" NOT NULL,
  token    bigint           NOT NULL, -- also the order of the queue
  mode     text             NOT NULL,
  capacity integer          NOT NULL, -- how many like claims may hold together
  owner    text             NOT NULL,
  since    bigint           NOT NULL,
  expires  timestamptz      NOT NULL,
  PRIMARY KEY (name, id)
) WITH (vacuum_truncate = false); -- truncating would lock the table

CREATE TABLE IF NOT EXISTS anylock_marks (
  name    text COLLATE "C" PRIMARY KEY,
  expires timestamptz      NOT NULL
);

-- IF NOT EXISTS would lock the table before it looks.
IF to_regclass('anylock_marks_expires') IS NULL THEN CREATE INDEX anylock_marks_expires ON anylock_marks (expires); END IF;

-- The ttl of each provider, from which a promoted standby knows how long to hold off.
CREATE TABLE IF NOT EXISTS anylock_ttls (
  namespace text COLLATE "C" NOT NULL,
  ttl       interval         NOT NULL,
  expires   timestamptz      NOT NULL,
  since     timestamptz      NOT NULL DEFAULT clock_timestamp(),
  PRIMARY KEY (namespace, ttl)
);

CREATE TABLE IF NOT EXISTS anylock_meta (
  id       integer     PRIMARY KEY,
  format   integer     NOT NULL,
  timeline text        NOT NULL, -- the WAL timeline last seen, which every promotion changes
  promoted timestamptz NOT NULL  -- when it was first seen
);

-- Starts at the clock and rises far more slowly, so the clock is always a safe value to jump to.
EXECUTE 'CREATE SEQUENCE IF NOT EXISTS anylock_tokens START ' || ${CLOCK_MICROSECONDS};
PERFORM setval('anylock_tokens', ${CLOCK_MICROSECONDS})
FROM anylock_tokens WHERE NOT is_called;
`;

/** It rewrites no row, and processes of 0.1.0 never see the columns. */
const NEW_COLUMNS = `
-- What the tables of 0.1.0 lack. Requests queue behind an ALTER that waits, so it gives up soon, and lets them by.
FOR attempt IN 1..3 LOOP
  EXIT WHEN to_regclass('anylock_claims_order') IS NOT NULL AND (
    SELECT count(*) = 2 FROM pg_attribute
    WHERE (attrelid, attname) IN (('anylock_claims'::regclass, 'detached'), ('anylock_marks'::regclass, 'value_expires'))
  );
  BEGIN
    PERFORM set_config('lock_timeout', '250', true);
    ALTER TABLE anylock_claims
      ADD IF NOT EXISTS permits  integer,     -- with a weight, whose capacity of 1 keeps 0.1.0 out
      ADD IF NOT EXISTS weight   integer,     -- only if above 1
      ADD IF NOT EXISTS label    text,        -- percent-encoded
      ADD IF NOT EXISTS detached timestamptz; -- anylock_meta.promoted, as it was when the claim was detached
    CREATE INDEX IF NOT EXISTS anylock_claims_order ON anylock_claims ((${QUEUE}), (${PLACE}));
    ALTER TABLE anylock_marks
      ADD IF NOT EXISTS value         text,        -- JSON, in base64url
      ADD IF NOT EXISTS value_expires timestamptz; -- unless this equals expires, 0.1.0 has set the mark anew
    PERFORM set_config('lock_timeout', former_timeout, true);
  EXCEPTION WHEN lock_not_available THEN
    IF attempt = 3 THEN
      RAISE lock_not_available USING
        MESSAGE = 'Another session, such as a backup, has the tables of anylock open. Nothing was changed. Run this again later.';
    END IF;
    PERFORM pg_sleep(0.05);
  END;
END LOOP;
`;

const META = `
-- A server past its first timeline may have been promoted just now, having missed an earlier run of this script,
-- so its first use holds off too.
BEGIN
  first_timeline := substring(anylock2_timeline() FROM '^00000001$|^aurora$');
EXCEPTION WHEN raise_exception THEN
  NULL; -- such a server works with lock.holdOff=false
END;
INSERT INTO anylock_meta VALUES (1, ${FORMAT}, coalesce(first_timeline, '00000000'), 'epoch') ON CONFLICT DO NOTHING;
`;

export const REVOKE_DEFAULTS = `
-- Default privileges are meant for the application's tables. On these they would let a stranger delete claims.
FOR object, stranger IN
  SELECT 'TABLE ' || oid::regclass, grantee FROM pg_class JOIN aclexplode(relacl) ON grantee <> relowner
  WHERE (new_tables AND relname ~ '^anylock_(claims|marks|ttls|meta|tokens)$' OR new_fences AND relname = 'anylock_fences')
    AND pg_table_is_visible(oid)
  UNION
  SELECT 'SCHEMA ' || oid::regnamespace, grantee FROM pg_namespace JOIN aclexplode(nspacl) ON grantee <> nspowner
  WHERE new_schema AND nspname = target
LOOP
  EXECUTE format('REVOKE ALL ON %s FROM %s', object, coalesce(nullif(stranger, 0)::regrole::text, 'PUBLIC'));
END LOOP;
`;

/**
 * One statement, so that it takes effect whole or not at all, also through a pooler. The functions of 0.1.0, which
 * have no "2" in their names, are left as they are for the processes that call them.
 */
export function setUpScript(location: Location): string {
  return `-- The tables and functions of anylock for PostgreSQL, format ${FORMAT}. Safe to run again.
-- It also upgrades those of 0.1.0, while locks are in use.
-- It reports their schema. If that is "anylock", the application's role then needs only:
--   GRANT USAGE ON SCHEMA anylock TO app;
--   GRANT SELECT, INSERT, UPDATE, DELETE ON anylock.anylock_claims, anylock.anylock_marks, anylock.anylock_ttls, anylock.anylock_meta TO app;
--   GRANT USAGE, UPDATE ON SEQUENCE anylock.anylock_tokens TO app;
--   GRANT SELECT, INSERT, UPDATE ON anylock.anylock_fences TO app;
DO $script$
DECLARE
  former_path text := current_setting('search_path');
  former_timeout text := current_setting('lock_timeout');
  wanted name := ${location.schema ?? firstCompanion(location.path)};
  target name;
  stand_in text;
  displaced text;
  new_schema boolean;
  new_tables boolean;
  new_fences boolean;
  first_timeline text;
  object text;
  stranger oid;
BEGIN
-- One run at a time, so that each sees what the last has made, in whichever schema.
PERFORM pg_advisory_xact_lock(${LOCK_CLASS}, -1);
target := coalesce(${existingSchema(location)}, ${newSchema(location, 'wanted')});
new_tables := NOT EXISTS (SELECT FROM ${SETS} WHERE place = target);
stand_in := ${standIn(location)};
IF new_tables AND stand_in IS NOT NULL THEN
  RAISE 'anylock has tables in schema %, which is not on this search path. Say with lock.schema whether to use those or others, and give every process the same, also those that use them now.',
    quote_ident(stand_in);
END IF;
displaced := ${displacedBy('target', location)};
IF displaced IS NOT NULL THEN
  RAISE 'anylock 0.1.0 has made tables in schema %, though a later version had set up schema %, and their locks are separate. Stop the processes of both, lift the tokens of one set as "Where the tables are" in the manual says, and name it with lock.schema in every process.',
    quote_ident(target), quote_ident(displaced);
END IF;
new_schema := NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = target);
IF new_schema THEN EXECUTE format('CREATE SCHEMA %I', target); END IF;
IF NOT has_schema_privilege(target, 'USAGE') THEN
  RAISE insufficient_privilege USING MESSAGE = format('permission denied for schema %s', target);
END IF;
PERFORM set_config('search_path', format('%I, pg_temp', target), true);
new_fences := to_regclass('anylock_fences') IS NULL;
${TABLES}${FENCE_TABLE.postgres}
-- So that roles whose paths lead to the same companion make no second set, though this schema is not on theirs.
IF new_tables AND target <> wanted THEN
  EXECUTE format('COMMENT ON TABLE anylock_meta IS %L', '${IN_PLACE_OF}' || wanted);
END IF;
-- Tables of 0.1.0 do not say when they were made.
IF new_tables AND EXISTS (SELECT FROM ${SETS} WHERE made = 1) THEN
  EXECUTE format('COMMENT ON SEQUENCE anylock_tokens IS %L',
    'anylock_meta'::regclass::oid || '${MADE_AFTER}'
    || (SELECT string_agg(concat(chr(10), id, chr(10), to_json(place)), '') FROM ${SETS} WHERE made = 1));
END IF;
${REVOKE_DEFAULTS}${FUNCTIONS}${META}${NEW_COLUMNS}
PERFORM set_config('search_path', former_path, true);
RAISE NOTICE 'The tables of anylock are in schema %.', quote_ident(target);
END $script$;
`;
}
