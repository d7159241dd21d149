import { PAGE } from '../database.js';
import { FORMAT } from '../layout.js';
import {
  existingSchema,
  firstCompanion,
  IN_PLACE_OF,
  type Location,
  newSchema,
  SETS,
  standIn,
} from './location.js';

/** The first key of our advisory locks: "anyl" in ASCII. The second is a bucket of names, or -1 for set-up. */
const LOCK_CLASS = 0x616e796c;

export const CLOCK_MICROSECONDS = `(date_part('epoch', clock_timestamp()) * 1000000)::bigint`;

/** Ties a function to the schema in which the script makes it, whatever the caller's search path. */
const IN_SCHEMA = 'SET search_path FROM CURRENT';

/** Plans are cached, and the tables swing between empty and large, so only the plan by index is left open. */
const BY_INDEX = `SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off`;

/** A grant or a renewal that a crash could undo would let a second holder in. */
export const COMMIT_DURABLY = `set_config('synchronous_commit',
    coalesce(nullif(current_setting('synchronous_commit'), 'off'), 'on'), true)`;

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

CREATE INDEX IF NOT EXISTS anylock_marks_expires ON anylock_marks (expires);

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

/** The timeline of tables that were made on a server past its first, until they are first used. */
const UNUSED = `'00000000'`;
/** A row of `anylock_ttls`, whose `since` is the start of the hold-off for that first use. */
const FIRST_USE = `'/first-use'`;

const HOLD_OFF = `
-- For how many ms nothing may be granted, because this server may have missed claims as a standby.
CREATE OR REPLACE FUNCTION anylock2_hold_off(space text, lease interval) RETURNS float8
LANGUAGE plpgsql ${IN_SCHEMA} AS $$
DECLARE
  current_timeline text;
  meta record;
  longest interval;
BEGIN
  IF space IS NULL THEN RETURN 0; END IF;
  current_timeline := left(pg_walfile_name('0/1'), 8);
  SELECT timeline, promoted INTO STRICT meta FROM anylock_meta WHERE id = 1;
  IF meta.timeline <> current_timeline THEN
    UPDATE anylock_meta SET timeline = current_timeline, promoted = clock_timestamp()
    WHERE id = 1 AND timeline <> current_timeline;
    -- Every other caller waits on that row, so no token is drawn before this jump past the lost ones.
    IF FOUND THEN
      PERFORM setval('anylock_tokens',
        greatest(nextval('anylock_tokens'), ${CLOCK_MICROSECONDS}));
      -- The records that count now must still count if this server fails over too before they have been waited out.
      UPDATE anylock_ttls SET expires = clock_timestamp() + ttl
      WHERE expires > coalesce(pg_last_xact_replay_timestamp(), 'epoch') AND expires < clock_timestamp() + ttl;
      INSERT INTO anylock_ttls SELECT ${FIRST_USE}, '0', promoted + interval '1 day', promoted FROM anylock_meta
      WHERE meta.timeline = ${UNUSED} ON CONFLICT DO NOTHING;
    END IF;
    SELECT timeline, promoted INTO STRICT meta FROM anylock_meta WHERE id = 1;
  END IF;
  -- No ttl is longer than this.
  IF meta.promoted < clock_timestamp() - interval '24 hours' THEN RETURN 0; END IF;
  -- A record that ran out before the end of what the standby received was not refreshed, so its provider had gone.
  -- A newcomer has no claim that could have been missed, but others like it may, so it holds only itself off.
  -- A first use seldom follows a failover, so one that comes over a minute after that does not.
  SELECT greatest(
    max(ttl) FILTER (WHERE since <= meta.promoted AND expires > coalesce(pg_last_xact_replay_timestamp(), 'epoch')),
    CASE WHEN coalesce(min(since) FILTER (WHERE ttl = lease), now()) < meta.promoted + interval '1 minute'
      OR NOT EXISTS (SELECT FROM anylock_ttls WHERE namespace = ${FIRST_USE} AND since = meta.promoted) THEN lease END
  ) INTO longest FROM anylock_ttls WHERE namespace = space;
  RETURN greatest(0, 1000 * date_part('epoch', meta.promoted + date_trunc('milliseconds', longest) - clock_timestamp()));
END $$;
`;

const QUEUES = `(
    SELECT coalesce(json_agg(json_build_array(name, id, token, capacity,
      1000 * date_part('epoch', expires - clock))), '[]')
    FROM anylock_claims WHERE name = ANY (look)
  )`;

/**
 * The server sends a reply before it commits. One that overfills the socket of a frozen or cut-off client would
 * keep the transaction's locks for as long, so longer queues are left out, to be read by a call that locks nothing.
 */
const TOO_LONG = 'octet_length(queues::text) > 16000';

const REMOVE = `
-- Deletes the claims with these ids, and those under these names that had lapsed by "proven", and tells those
-- whom that admits. Returns the ids of the ones that were live.
CREATE OR REPLACE FUNCTION anylock2_remove(
  names text[], ids text[], clock timestamptz, proven timestamptz, may_grant boolean
) RETURNS text[]
LANGUAGE plpgsql ${IN_SCHEMA} AS $$
DECLARE
  removed anylock_claims[];
  live text[];
  others_stay boolean;
BEGIN
  WITH deleted AS (
    DELETE FROM anylock_claims claim
    WHERE name = ANY (names) AND (expires <= least(clock, proven) OR id = ANY (ids))
    RETURNING claim, id, expires
  )
  SELECT array_agg(claim), array_agg(id) FILTER (WHERE expires > clock),
    count(*) < (SELECT count(*) FROM anylock_claims WHERE name = ANY (names))
  INTO removed, live, others_stay FROM deleted;

  IF removed IS NOT NULL AND others_stay AND may_grant THEN
    PERFORM pg_notify('anylock_' || split_part(id, '-', 1), id || ' ' || token)
    FROM (
      SELECT id, token, stays,
        count(*) FILTER (WHERE stays) OVER front <= capacity
          AND min(capacity) FILTER (WHERE stays) OVER front = max(capacity) FILTER (WHERE stays) OVER front
          AS is_admitted,
        count(*) OVER front <= capacity AND min(capacity) OVER front = max(capacity) OVER front
          AS was_admitted
      FROM (
        SELECT name, id, token, capacity, true AS stays FROM anylock_claims WHERE name = ANY (names)
        UNION ALL
        SELECT name, id, token, capacity, false FROM unnest(removed)
      ) claims
      WINDOW front AS (PARTITION BY name ORDER BY token)
    ) queue
    WHERE stays AND is_admitted AND NOT was_admitted;
  END IF;
  RETURN coalesce(live, '{}');
END $$;
`;

const CHANGE = `
-- Applies one batch. Returns the hold-off, the ids of the live claims that it removed, and the queues of "look".
CREATE OR REPLACE FUNCTION anylock2_change(
  space text, lease interval, buckets integer[], thinned text[], withdrawn text[], evicting boolean,
  add_names text[], add_ids text[], add_modes text[], add_capacities integer[], add_times bigint[],
  add_owner text, tries integer[], look text[], proven timestamptz
) RETURNS json
LANGUAGE plpgsql ${IN_SCHEMA} ${BY_INDEX} AS $$
DECLARE
  hold_off float8 := anylock2_hold_off(space, lease);
  kept integer := cardinality(add_ids);
  removed text[] := '{}';
  queues json := '[]';
  clock timestamptz;
  bucket integer;
  try integer;
  ignored text; -- assigning to it is far cheaper than PERFORM
BEGIN
  FOREACH bucket IN ARRAY buckets LOOP
    ignored := pg_advisory_xact_lock(${LOCK_CLASS}, bucket);
  END LOOP;
  clock := clock_timestamp();

  IF thinned <> '{}' THEN
    removed := anylock2_remove(thinned, withdrawn, clock, proven, hold_off = 0);
  END IF;
  IF evicting THEN
    PERFORM pg_notify('anylock_' || split_part(id, '-', 1), id) FROM unnest(removed) id;
  END IF;

  IF kept > 0 THEN
    INSERT INTO anylock_claims AS claim (name, id, token, mode, capacity, owner, since, expires)
    SELECT add_names[i], add_ids[i], nextval('anylock_tokens'), add_modes[i], add_capacities[i],
      add_owner, add_times[i], clock + lease
    FROM generate_series(1, kept) i
    ON CONFLICT (name, id) DO UPDATE
    SET expires = greatest(claim.expires, excluded.expires),
      token = CASE WHEN claim.expires > clock THEN claim.token ELSE excluded.token END;
  END IF;
  -- A try stays only if it is admitted. One by one, so that a refused try is not in the way of the next.
  FOREACH try IN ARRAY tries LOOP
    DELETE FROM anylock_claims claim
    WHERE name = add_names[try] AND id = add_ids[try] AND (hold_off > 0 OR (
      SELECT count(*) >= claim.capacity OR bool_or(ahead.capacity <> claim.capacity)
      FROM anylock_claims ahead WHERE ahead.name = claim.name AND ahead.token < claim.token
    ));
    IF FOUND THEN kept := kept - 1; END IF;
  END LOOP;

  IF kept > 0 OR evicting THEN
    ignored := ${COMMIT_DURABLY};
  ELSE
    -- A release that a crash undoes only keeps others waiting, so it need not wait for the disk.
    ignored := set_config('synchronous_commit', 'off', true);
  END IF;

  IF look <> '{}' THEN
    queues := ${QUEUES};
    IF buckets <> '{}' AND ${TOO_LONG} THEN queues := NULL; END IF;
  END IF;
  RETURN json_build_array(hold_off, removed, queues);
END $$;
`;

const RENEW = `
-- Extends live claims. Returns the hold-off, the ids that it extended, and the queues of "look".
CREATE OR REPLACE FUNCTION anylock2_renew(space text, lease interval, look text[], ids text[], tokens bigint[])
RETURNS json
LANGUAGE plpgsql ${IN_SCHEMA} ${BY_INDEX} SET enable_hashjoin = off SET enable_mergejoin = off AS $$
DECLARE
  hold_off float8 := anylock2_hold_off(space, lease);
  clock timestamptz := clock_timestamp();
  renewed text[];
  queues json;
BEGIN
  -- Waiting for a row could deadlock with a batch. The caller tries a skipped one again.
  WITH extended AS (
    UPDATE anylock_claims claim SET expires = greatest(claim.expires, clock + lease)
    FROM unnest(look, ids, tokens) AS wanted (name, id, token), LATERAL (
      SELECT name, id FROM anylock_claims
      WHERE name = wanted.name AND id = wanted.id AND token = wanted.token AND expires > clock
      FOR UPDATE SKIP LOCKED
    ) live
    WHERE claim.name = live.name AND claim.id = live.id
    RETURNING claim.id
  )
  SELECT coalesce(array_agg(id), '{}') INTO renewed FROM extended;
  PERFORM ${COMMIT_DURABLY};
  queues := ${QUEUES};
  IF ${TOO_LONG} THEN queues := NULL; END IF;
  RETURN json_build_array(hold_off, renewed, queues);
END $$;
`;

const SWEEP = `
-- Deletes some of what has lapsed, and says whether there may be more. Also records that "lease" is in use, and
-- whether there are claims under it.
CREATE OR REPLACE FUNCTION anylock2_sweep(space text, lease interval, claiming boolean, proven timestamptz)
RETURNS boolean
LANGUAGE plpgsql ${IN_SCHEMA} AS $$
DECLARE
  clock timestamptz := clock_timestamp();
  claims integer;
  marks integer;
BEGIN
  IF space IS NOT NULL THEN
    PERFORM anylock2_hold_off(space, lease);
    INSERT INTO anylock_ttls AS known VALUES (space, lease, clock + lease * claiming::integer + interval '1 minute')
    ON CONFLICT (namespace, ttl) DO UPDATE SET expires = greatest(known.expires, excluded.expires);
    -- A standby may have missed that a ttl was still in use, so none is forgotten during its hold-off.
    DELETE FROM anylock_ttls WHERE ctid = ANY (ARRAY(
      SELECT ctid FROM anylock_ttls
      WHERE expires <= clock AND (SELECT promoted FROM anylock_meta) + ttl <= clock FOR UPDATE SKIP LOCKED
    ));
  END IF;
  DELETE FROM anylock_claims WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM anylock_claims WHERE expires <= least(clock, proven) LIMIT ${PAGE} FOR UPDATE SKIP LOCKED
  ));
  GET DIAGNOSTICS claims = ROW_COUNT;
  DELETE FROM anylock_marks WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM anylock_marks WHERE expires <= clock LIMIT ${PAGE} FOR UPDATE SKIP LOCKED
  ));
  GET DIAGNOSTICS marks = ROW_COUNT;
  RETURN greatest(claims, marks) = ${PAGE};
END $$;
`;

const REVOKE_DEFAULTS = `
-- Default privileges are meant for the application's tables. On these they would let a stranger delete claims.
FOR object, stranger IN
  SELECT 'TABLE ' || oid::regclass, grantee FROM pg_class JOIN aclexplode(relacl) ON grantee <> relowner
  WHERE new_tables AND relname ~ '^anylock_(claims|marks|ttls|meta|tokens)$' AND pg_table_is_visible(oid)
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
-- It reports their schema. If that is "anylock", the application's role then needs only:
--   GRANT USAGE ON SCHEMA anylock TO app;
--   GRANT SELECT, INSERT, UPDATE, DELETE ON anylock.anylock_claims, anylock.anylock_marks, anylock.anylock_ttls, anylock.anylock_meta TO app;
--   GRANT USAGE, UPDATE ON SEQUENCE anylock.anylock_tokens TO app;
DO $script$
DECLARE
  former_path text := current_setting('search_path');
  wanted name := ${location.schema ?? firstCompanion(location.path)};
  target name;
  stand_in text;
  new_schema boolean;
  new_tables boolean;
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
new_schema := NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = target);
IF new_schema THEN EXECUTE format('CREATE SCHEMA %I', target); END IF;
IF NOT has_schema_privilege(target, 'USAGE') THEN
  RAISE insufficient_privilege USING MESSAGE = format('permission denied for schema %s', target);
END IF;
PERFORM set_config('search_path', format('%I, pg_temp', target), true);
${TABLES}
-- So that roles whose paths lead to the same companion make no second set, though this schema is not on theirs.
IF new_tables AND target <> wanted THEN
  EXECUTE format('COMMENT ON TABLE anylock_meta IS %L', '${IN_PLACE_OF}' || wanted);
END IF;
${REVOKE_DEFAULTS}${HOLD_OFF}${REMOVE}${CHANGE}${RENEW}${SWEEP}
-- A server past its first timeline may have been promoted just now, having missed an earlier run of this script,
-- so its first use holds off too.
INSERT INTO anylock_meta VALUES (1, ${FORMAT},
  CASE left(pg_walfile_name('0/1'), 8) WHEN '00000001' THEN '00000001' ELSE ${UNUSED} END, 'epoch')
ON CONFLICT DO NOTHING;
PERFORM set_config('search_path', former_path, true);
RAISE NOTICE 'The tables of anylock are in schema %.', quote_ident(target);
END $script$;
`;
}
