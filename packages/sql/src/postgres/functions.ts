import { PAGE } from '../database.js';

// The functions that do the work of each request, so that it is one call to the server.

/** The first key of our advisory locks: "anyl" in ASCII. The second is a bucket of names, -1 for set-up, or a `watchLock`. */
export const LOCK_CLASS = 0x616e796c;

export const CLOCK_MICROSECONDS = `(date_part('epoch', clock_timestamp()) * 1000000)::bigint`;

/** Every promotion changes it. */
export const WAL_TIMELINE = `left(pg_walfile_name('0/1'), 8)`;

/**
 * Ties a function to the schema in which the script makes it, whatever the caller's search path. One that only our
 * other functions call has their settings.
 */
const IN_SCHEMA = 'SET search_path FROM CURRENT';

/** Plans are cached, and the tables swing between empty and large, so only the plan by index is left open. */
const BY_INDEX = `SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off`;
const BY_KEY = `${BY_INDEX} SET enable_hashjoin = off SET enable_mergejoin = off`;

/** A grant or a renewal that a crash could undo would let a second holder in. */
export const COMMIT_DURABLY = `set_config('synchronous_commit',
    coalesce(nullif(current_setting('synchronous_commit'), 'off'), 'on'), true)`;

/** A release that a crash undoes only keeps others waiting, so it need not wait for the disk. */
const COMMIT_SOON = `set_config('synchronous_commit', 'off', true)`;

/** A claim is admitted if, over it and all ahead of it, the sum of the weights fits the least of the permits. */
const PERMITS = 'coalesce(permits, capacity)';
const WEIGHT = 'coalesce(weight, 1)';

/** The index of each queue in order. It is on expressions, so that it tempts no other query away from the primary key. */
export const [QUEUE, PLACE] = [`name || ''`, 'token + 0'];

/** The ways in which a server says that it lacks one of PostgreSQL's own functions. */
const LACKING =
  'feature_not_supported OR object_not_in_prerequisite_state OR undefined_function OR insufficient_privilege';

const TIMELINE = `
-- Changes with each failover that may have lost commits. The servers of an Aurora cluster share their storage.
CREATE OR REPLACE FUNCTION anylock2_timeline() RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
  RETURN ${WAL_TIMELINE};
EXCEPTION WHEN ${LACKING} THEN
  IF pg_is_in_recovery() THEN RAISE read_only_sql_transaction; END IF;
  IF EXISTS (SELECT FROM pg_catalog.pg_proc WHERE proname = 'aurora_version') THEN RETURN 'aurora'; END IF;
  RAISE 'anylock needs pg_walfile_name to notice a failover, and this server says: %. Let this role call it, or set lock.holdOff=false if no failover here can lose a commit.',
    SQLERRM;
END $$;
`;

const HOLD_OFF = `
-- For how many ms nothing may be granted, because this server may have missed claims as a standby.
CREATE OR REPLACE FUNCTION anylock2_hold_off(space text, lease interval) RETURNS float8
LANGUAGE plpgsql AS $$
DECLARE
  current_timeline text;
  meta record;
  replayed timestamptz;
  longest interval;
BEGIN
  IF space IS NULL THEN RETURN 0; END IF;
  current_timeline := anylock2_timeline();
  SELECT timeline, promoted INTO STRICT meta FROM anylock_meta WHERE id = 1;
  -- No ttl is longer than this.
  IF meta.timeline = current_timeline AND meta.promoted < clock_timestamp() - interval '24 hours' THEN RETURN 0; END IF;
  BEGIN
    replayed := coalesce(pg_last_xact_replay_timestamp(), 'epoch');
  EXCEPTION WHEN ${LACKING} THEN
    replayed := 'epoch';
  END;
  IF meta.timeline <> current_timeline THEN
    UPDATE anylock_meta SET timeline = current_timeline, promoted = clock_timestamp()
    WHERE id = 1 AND timeline <> current_timeline;
    -- Every other caller waits on that row, so no token is drawn before this jump past the lost ones.
    IF FOUND THEN
      PERFORM setval('anylock_tokens',
        greatest(nextval('anylock_tokens'), ${CLOCK_MICROSECONDS}));
      -- The records that count now must still count if this server fails over too before they have been waited out.
      UPDATE anylock_ttls SET expires = clock_timestamp() + ttl
      WHERE expires > replayed AND expires < clock_timestamp() + ttl;
    END IF;
    SELECT timeline, promoted INTO STRICT meta FROM anylock_meta WHERE id = 1;
  END IF;
  -- A record that ran out before the end of what the standby received was not refreshed, so its provider had gone.
  -- A newcomer has no claim that could have been missed, but others like it may, so it holds only itself off.
  SELECT greatest(max(ttl), lease) INTO longest FROM anylock_ttls
  WHERE namespace = space AND since <= meta.promoted AND expires > replayed;
  RETURN greatest(0, 1000 * date_part('epoch', meta.promoted + date_trunc('milliseconds', longest) - clock_timestamp()));
END $$;
`;

const QUEUE_ROWS = `coalesce(json_agg(json_build_array(name, id, token, permits,
    1000 * date_part('epoch', expires - clock), weight)), '[]')`;

const QUEUES = `
-- The queues of these names. If "ids" is given, it has a claim for each of "names", and only their places matter.
CREATE OR REPLACE FUNCTION anylock2_queues(names text[], ids text[], clock timestamptz) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
  short integer := 2 * cardinality(ids) + 16;
  queues json;
  total integer;
BEGIN
  SELECT ${QUEUE_ROWS}, count(*) INTO queues, total
  FROM (
    SELECT name, id, token, ${PERMITS} AS permits, weight, expires
    FROM anylock_claims WHERE name = ANY (names) LIMIT short
  ) claims;
  IF ids IS NULL OR total < short THEN RETURN queues; END IF;

  -- The nearest live claim ahead of the first that matters stands for all live ones up to there.
  SELECT ${QUEUE_ROWS} INTO queues
  FROM (
    SELECT asked.name AS key, min(token) AS first, CASE WHEN count(token) = count(*) THEN max(token) END AS last
    FROM unnest(names, ids) AS asked (name, id) LEFT JOIN anylock_claims USING (name, id) GROUP BY asked.name
  ) span, LATERAL (
    SELECT max(token) AS nearest, min(${PERMITS}) AS room, sum(${WEIGHT}) AS taken, min(expires) AS soonest
    FROM anylock_claims WHERE name = key AND (token < first) IS NOT FALSE AND expires > clock
  ) ahead, LATERAL (
    SELECT name, id, token,
      CASE token WHEN nearest THEN room ELSE ${PERMITS} END AS permits,
      CASE token WHEN nearest THEN taken ELSE weight END AS weight,
      CASE token WHEN nearest THEN soonest ELSE expires END AS expires
    FROM anylock_claims
    WHERE name = key AND ((token >= nearest) IS NOT FALSE OR expires <= clock) AND (token <= last) IS NOT FALSE OFFSET 0
  ) claims;
  RETURN queues;
END $$;
`;

/** All that is shown of claims. The tables of 0.1.0 have fewer columns. */
export function detailRows(outdated: boolean): string {
  const [permits, more] = outdated ? ['capacity', ''] : [PERMITS, ', weight, label'];
  return `coalesce(json_agg(json_build_array(name, id, mode, ${permits}, owner, since,
    1000 * date_part('epoch', expires - clock_timestamp()), token${more}) ORDER BY name, token), '[]')`;
}

const FRONT = `
-- The holders of a name. They are at most as many as the permits of the first, so the rest need not be read.
CREATE OR REPLACE FUNCTION anylock2_front(key text) RETURNS json
LANGUAGE plpgsql ${IN_SCHEMA} ${BY_INDEX} AS $$
DECLARE
  clock timestamptz := clock_timestamp();
BEGIN
  RETURN (
    WITH live AS NOT MATERIALIZED (SELECT * FROM anylock_claims WHERE ${QUEUE} = key AND expires > clock)
    SELECT ${detailRows(false)}
    FROM (
      SELECT *, sum(${WEIGHT}) OVER front <= min(${PERMITS}) OVER front AS admitted
      FROM (SELECT * FROM live ORDER BY ${PLACE} LIMIT (SELECT ${PERMITS} FROM live ORDER BY ${PLACE} LIMIT 1)) first
      WINDOW front AS (ORDER BY token ROWS UNBOUNDED PRECEDING)
    ) claims
    WHERE admitted
  );
END $$;
`;

/**
 * The server sends a reply before it commits. One that overfills the socket of a frozen or cut-off client would
 * keep the transaction's locks for as long, so longer queues are left out, to be read by a call that locks nothing.
 */
const MOST_BYTES = 16_000;
const TOO_LONG = `octet_length(queues::text) > ${MOST_BYTES}`;
/** More would surely be too long, so they are not read twice. */
const MOST_ROWS = 250;

/** The ids of these claims that are not live. */
const goneOf = (claims: string): string => `ARRAY(
    SELECT id FROM ${claims} WHERE NOT EXISTS (
      SELECT FROM anylock_claims WHERE name = wanted.name AND id = wanted.id AND token = wanted.token AND expires > clock
    )
  )`;

const anyClaimOn = (names: string): string =>
  `EXISTS (SELECT FROM anylock_claims WHERE name = ANY (${names}))`;

const insertAdds = (token: string): string => `INSERT INTO anylock_claims AS claim
      (name, id, token, mode, capacity, owner, since, expires, permits, weight, label)
    SELECT add_names[i], add_ids[i], ${token}, add_modes[i], add_capacities[i],
      add_owner, add_times[i], clock + lease, add_permits[i], add_weights[i], add_labels[i]
    FROM generate_series(1, kept) i`;

/** Held for as long as the server watches the claim with this token. */
const watchLock = (token: string): string => `${LOCK_CLASS}, (-2 - ${token} % 1000000000)::integer`;
const isUnwatched = (token: string): string => `pg_try_advisory_xact_lock_shared(${watchLock(token)})`;

/** A watch ends before a lock wait is logged by default, and after this many looks. Near the front they are 1 ms apart. */
export const WATCH = { ms: 950, looks: 25 };
/** Further back it pauses for this many ms for each turn ahead, so that its looks last until a late watch ahead is there. */
const FAR_PAUSE = { perTurn: 0.25, most: 20 };

const READ_PLACE = `SELECT bool_or(token = its_token), sum(${WEIGHT}) - min(${PERMITS}), max(token) FILTER (WHERE token < its_token)
      INTO present, excess, ahead FROM anylock_claims WHERE ${QUEUE} = key AND ${PLACE} <= its_token`;

/**
 * A NOTIFY wakes every listener in the database, so a line of n providers would cost n * n wake-ups. A watch needs none:
 * it sleeps until the watch ahead is over, and only the first in line looks at the rows. No grant is missed:
 *
 * 1. A claim is not admitted while one ahead of it waits. So a watch may sleep for as long as that one's goes on.
 * 2. A release leaves out its NOTIFY only if it finds the watch's lock taken. It holds the bucket until it commits.
 * 3. A watch that gives up first lets go of its lock, then waits for the bucket, and then looks once more.
 *
 * The locks only wake. The rows alone admit, and no lock outlasts the call, so a frozen client delays nobody.
 */
const WATCH_CLAIM = `
-- Waits a short while for a claim to be admitted, and says whether it is. "ahead" is the token directly ahead.
CREATE OR REPLACE FUNCTION anylock2_watch(
  space text, lease interval, bucket integer, key text, its_token bigint, its_permits integer, ahead bigint
) RETURNS json
LANGUAGE plpgsql ${IN_SCHEMA} ${BY_INDEX} AS $$
DECLARE
  ends timestamptz := clock_timestamp() + interval '${WATCH.ms} ms';
  present boolean;
  excess bigint;
  pause float8;
  ignored text;
BEGIN
  BEGIN
    ignored := pg_advisory_xact_lock(${watchLock('its_token')});
    FOR look IN 1..${WATCH.looks} LOOP
      ignored := set_config('lock_timeout', greatest(1, 1000 * date_part('epoch', ends - clock_timestamp()))::integer::text, true);
      -- Leaving a block by an error lets go of its locks. A session's lock would stay if the timeout struck as it was given.
      BEGIN
        ignored := pg_advisory_xact_lock_shared(${watchLock('ahead')});
        RAISE raise_exception;
      EXCEPTION WHEN raise_exception THEN NULL;
      END;
      ${READ_PLACE};
      IF present IS NOT TRUE THEN RETURN 'false'; END IF;
      pause := least(greatest(floor(excess * ${FAR_PAUSE.perTurn} / its_permits), 1), ${FAR_PAUSE.most});
      EXIT WHEN excess <= 0 OR clock_timestamp() + pause * interval '1 ms' > ends;
      ignored := pg_sleep(pause / 1000);
    END LOOP;
    IF excess > 0 THEN RAISE lock_not_available; END IF;
  EXCEPTION WHEN lock_not_available THEN
    ignored := pg_advisory_xact_lock_shared(${LOCK_CLASS}, bucket);
    ${READ_PLACE};
  END;
  IF (present AND excess <= 0) IS NOT TRUE THEN RETURN 'false'; END IF;
  RETURN to_json(anylock2_hold_off(space, lease) = 0);
END $$;
`;

/** Each look for a watch keeps an advisory lock until the commit, and the server has room for only thousands. */
const MOST_PROBES = 8;

const ANNOUNCE = `
-- Tells those who are admitted now that these claims have been deleted.
CREATE OR REPLACE FUNCTION anylock2_announce(removed anylock_claims[]) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_notify('anylock_' || split_part(id, '-', 1), id || ' ' || token)
  FROM (
    SELECT id, token, row_number() OVER () AS nth
    FROM (
      SELECT name AS key, sum(${WEIGHT}) AS freed, min(${PERMITS}) AS room FROM unnest(removed) GROUP BY name
    ) thinned, LATERAL (
      -- If they all fitted before, nobody was waiting.
      SELECT max(${PERMITS}) AS most FROM anylock_claims WHERE name = key
      HAVING sum(${WEIGHT}) + freed > least(min(${PERMITS}), room)
    ) crowded, LATERAL (
      SELECT id, token, stays,
        sum(weight) FILTER (WHERE stays) OVER front <= min(permits) FILTER (WHERE stays) OVER front AS is_admitted,
        sum(weight) OVER front <= min(permits) OVER front AS was_admitted
      FROM (
        (SELECT id, token, ${PERMITS} AS permits, ${WEIGHT} AS weight, true AS stays
          FROM anylock_claims WHERE ${QUEUE} = key ORDER BY ${PLACE} LIMIT most)
        UNION ALL
        SELECT id, token, ${PERMITS}, ${WEIGHT}, false FROM unnest(removed) WHERE name = key
      ) claims
      WINDOW front AS (ORDER BY token ROWS UNBOUNDED PRECEDING)
    ) queue
    WHERE stays AND is_admitted AND NOT was_admitted
  ) admitted
  WHERE CASE WHEN nth > ${MOST_PROBES} THEN true ELSE ${isUnwatched('token')} END;
  RETURN FOUND;
END $$;
`;

const CHANGE = `
-- Applies one batch, and deletes the claims under "pruned" that had lapsed by "proven". Returns the hold-off, the ids
-- of the live claims that it withdrew, the queues of "look", which of the peeked claims are gone, and the first few
-- claims behind each crowd's token. With no "look" it reads the places of the adds. If their names had no claims, it
-- returns only their tokens instead.
CREATE OR REPLACE FUNCTION anylock2_change(
  space text, lease interval, proven timestamptz, buckets integer[],
  withdrawn_names text[], withdrawn_ids text[], evicting boolean, pruned text[],
  add_names text[], add_ids text[], add_modes text[], add_capacities integer[], add_times bigint[], add_owner text,
  add_permits integer[], add_weights integer[], add_labels text[], tries text[],
  look text[], about text[], peek_names text[], peek_ids text[], peek_tokens bigint[],
  crowd_names text[] DEFAULT '{}', crowd_tokens bigint[] DEFAULT '{}'
) RETURNS json
LANGUAGE plpgsql ${IN_SCHEMA} ${BY_KEY} AS $$
DECLARE
  hold_off float8 := anylock2_hold_off(space, lease);
  kept integer := cardinality(add_ids);
  removed anylock_claims[];
  live text[];
  gone text[];
  queues json := '[]';
  newer json;
  tokens bigint[];
  clock timestamptz;
  bucket integer;
  entry record;
  key text;
  taken bigint;
  room integer;
  ignored text; -- assigning to it is far cheaper than PERFORM
BEGIN
  FOREACH bucket IN ARRAY buckets LOOP
    ignored := pg_advisory_xact_lock(${LOCK_CLASS}, bucket);
  END LOOP;
  clock := clock_timestamp();

  IF withdrawn_ids <> '{}' THEN
    WITH deleted AS (
      DELETE FROM anylock_claims claim USING unnest(withdrawn_names, withdrawn_ids) AS unwanted (name, id)
      WHERE claim.name = unwanted.name AND claim.id = unwanted.id RETURNING claim, claim.id, expires
    )
    SELECT array_agg(claim), array_agg(id) FILTER (WHERE expires > clock) INTO removed, live FROM deleted;
  END IF;
  IF pruned <> '{}' THEN
    WITH deleted AS (
      DELETE FROM anylock_claims claim WHERE name = ANY (pruned) AND expires <= least(clock, proven) RETURNING claim
    )
    SELECT removed || array_agg(claim) INTO removed FROM deleted;
  END IF;
  IF removed IS NOT NULL AND hold_off = 0 THEN
    IF ${anyClaimOn('withdrawn_names || pruned')} THEN ignored := anylock2_announce(removed); END IF;
  END IF;
  IF evicting THEN
    PERFORM pg_notify('anylock_' || split_part(id, '-', 1), id) FROM unnest(live) id;
  END IF;

  IF look IS NULL THEN
    IF tries = '{}' AND NOT ${anyClaimOn('add_names')} THEN
      tokens := ARRAY(SELECT nextval('anylock_tokens') FROM generate_series(1, kept));
      ${insertAdds('tokens[i]')};
    ELSE
      look := add_names;
      about := add_ids;
    END IF;
  END IF;
  IF kept > 0 AND tokens IS NULL THEN
    ${insertAdds(`nextval('anylock_tokens')`)}
    ON CONFLICT (name, id) DO UPDATE
    SET expires = greatest(claim.expires, excluded.expires),
      token = CASE WHEN claim.expires > clock THEN claim.token ELSE excluded.token END;
  END IF;
  -- A try stays only if it is admitted. One by one, so that a refused try is not in the way of the next.
  IF tries <> '{}' THEN
    FOR entry IN
      SELECT name, id, ${PERMITS} AS permits, ${WEIGHT} AS weight
      FROM anylock_claims WHERE name = ANY (pruned) ORDER BY name, token
    LOOP
      IF entry.name IS DISTINCT FROM key THEN key := entry.name; taken := 0; room := NULL; END IF;
      IF (hold_off > 0 OR taken + entry.weight > least(room, entry.permits)) AND entry.id = ANY (tries) THEN
        DELETE FROM anylock_claims WHERE name = entry.name AND id = entry.id;
        kept := kept - 1;
      ELSE
        taken := taken + entry.weight;
        room := least(room, entry.permits);
      END IF;
    END LOOP;
  END IF;
  IF kept > 0 OR evicting THEN ignored := ${COMMIT_DURABLY};
  ELSE ignored := ${COMMIT_SOON};
  END IF;

  IF look <> '{}' THEN
    queues := CASE WHEN buckets = '{}' OR cardinality(look) <= ${MOST_ROWS} THEN anylock2_queues(look, about, clock) END;
    IF buckets <> '{}' AND ${TOO_LONG} THEN queues := NULL; END IF;
  END IF;
  IF peek_ids <> '{}' THEN
    gone := ${goneOf('unnest(peek_names, peek_ids, peek_tokens) AS wanted (name, id, token)')};
  END IF;
  IF crowd_names <> '{}' THEN
    SELECT ${QUEUE_ROWS} INTO newer
    FROM unnest(crowd_names, crowd_tokens) AS crowd (its_name, its_token), LATERAL (
      SELECT name, id, token, ${PERMITS} AS permits, weight, expires FROM anylock_claims
      WHERE ${QUEUE} = its_name AND ${PLACE} > its_token ORDER BY ${PLACE} LIMIT ${MOST_ROWS}
    ) claims;
    IF octet_length(concat(newer, queues)) > ${MOST_BYTES} THEN newer := NULL; END IF;
  END IF;
  RETURN json_build_array(hold_off, live, queues, gone, newer, tokens);
END $$;
`;

const TAKE = `
-- A batch of one plain add, as anylock2_change would apply it, but quicker. Returns only the token if the name was free.
CREATE OR REPLACE FUNCTION anylock2_take(
  space text, lease interval, proven timestamptz, bucket integer,
  key text, new_id text, new_mode text, new_capacity integer, new_time bigint, new_owner text, queue boolean
) RETURNS json
LANGUAGE plpgsql ${IN_SCHEMA} ${BY_INDEX} AS $$
DECLARE
  ahead record;
  clock timestamptz;
  drawn bigint;
  ignored text;
BEGIN
  IF anylock2_hold_off(space, lease) = 0 THEN
    ignored := pg_advisory_xact_lock(${LOCK_CLASS}, bucket);
    clock := clock_timestamp();
    SELECT (array_agg(id ORDER BY token DESC))[1] AS id, max(token) AS token, min(${PERMITS}) AS room,
      sum(${WEIGHT}) AS taken, min(expires) AS soonest, bool_or(id = new_id) AS repeated
    INTO ahead FROM anylock_claims WHERE name = key;
    IF ahead.id IS NULL OR queue AND ahead.soonest > clock AND NOT ahead.repeated THEN
      INSERT INTO anylock_claims (name, id, token, mode, capacity, owner, since, expires)
      VALUES (key, new_id, nextval('anylock_tokens'), new_mode, new_capacity, new_owner, new_time, clock + lease)
      RETURNING token INTO drawn;
      IF current_setting('synchronous_commit') = 'off' THEN ignored := ${COMMIT_DURABLY}; END IF;
      IF ahead.id IS NULL THEN RETURN drawn::text; END IF;
      -- The nearest claim ahead stands for all of them.
      RETURN json_build_array(0, NULL, json_build_array(
        json_build_array(key, ahead.id, ahead.token, ahead.room, 1000 * date_part('epoch', ahead.soonest - clock), ahead.taken),
        json_build_array(key, new_id, drawn, new_capacity, 1000 * date_part('epoch', lease))
      ));
    END IF;
  END IF;
  RETURN anylock2_change(space, lease, proven, ARRAY[bucket], '{}', '{}', false,
    CASE WHEN queue THEN '{}' ELSE ARRAY[key] END,
    ARRAY[key], ARRAY[new_id], ARRAY[new_mode], ARRAY[new_capacity], ARRAY[new_time], new_owner, NULL, NULL, NULL,
    CASE WHEN queue THEN '{}' ELSE ARRAY[new_id] END, ARRAY[key], ARRAY[new_id], '{}', '{}', '{}');
END $$;
`;

/** For more, sorting out the last permit costs more than `anylock2_announce`, which first sees whether anyone waits. */
const FEW_PERMITS = 100;

const FREE = `
-- A batch of one withdrawal, likewise. Returns whether the claim was live. If it lets in just one claim, of the same
-- provider, it returns that one's id and token too, since a NOTIFY would wake every listener in the database.
CREATE OR REPLACE FUNCTION anylock2_free(space text, lease interval, bucket integer, key text, old_id text) RETURNS json
LANGUAGE plpgsql ${IN_SCHEMA} ${BY_INDEX} AS $$
DECLARE
  ignored text := pg_advisory_xact_lock(${LOCK_CLASS}, bucket);
  removed anylock_claims;
  live boolean;
  front record;
BEGIN
  DELETE FROM anylock_claims WHERE name = key AND id = old_id RETURNING * INTO removed;
  IF NOT FOUND THEN RETURN '[false]'; END IF;
  live := removed.expires > clock_timestamp();
  ignored := ${COMMIT_SOON};
  -- Among claims that are all alike, the only one that can be let in is the one that now takes the last permit.
  IF removed.capacity BETWEEN 2 AND ${FEW_PERMITS} THEN
    SELECT id, token, alike INTO front FROM (
      SELECT id, token, bool_and(capacity = removed.capacity) OVER () AS alike, row_number() OVER () AS place
      FROM (SELECT id, token, capacity FROM anylock_claims WHERE ${QUEUE} = key ORDER BY ${PLACE} LIMIT removed.capacity) first
    ) claims WHERE place = removed.capacity OR NOT alike;
  ELSE
    SELECT id, token, ${PERMITS} = 1 AS alike INTO front FROM anylock_claims WHERE ${QUEUE} = key ORDER BY ${PLACE} LIMIT 1;
  END IF;
  IF NOT FOUND OR front.alike AND front.token < removed.token THEN NULL; -- nobody is let in
  ELSIF anylock2_hold_off(space, lease) > 0 THEN NULL;
  ELSIF NOT front.alike THEN ignored := anylock2_announce(ARRAY[removed]);
  ELSIF split_part(front.id, '-', 1) = split_part(old_id, '-', 1) THEN RETURN json_build_array(live, front.id, front.token);
  ELSIF ${isUnwatched('front.token')} THEN
    ignored := pg_notify('anylock_' || split_part(front.id, '-', 1), front.id || ' ' || front.token);
  END IF;
  RETURN json_build_array(live);
END $$;
`;

const RENEW = `
-- Extends live claims. Returns the hold-off, the ids that it missed, the queues of "look", and the ids that are gone.
CREATE OR REPLACE FUNCTION anylock2_renew(
  space text, lease interval, names text[], ids text[], tokens bigint[], look text[], about text[]
) RETURNS json
LANGUAGE plpgsql ${IN_SCHEMA} ${BY_KEY} AS $$
DECLARE
  hold_off float8 := anylock2_hold_off(space, lease);
  clock timestamptz := clock_timestamp();
  renewed text[];
  missed text[];
  gone text[];
  queues json := '[]';
BEGIN
  -- Waiting for a row could deadlock with a batch. The caller tries a skipped one again.
  WITH extended AS (
    UPDATE anylock_claims claim SET expires = greatest(claim.expires, clock + lease)
    FROM unnest(names, ids, tokens) AS wanted (name, id, token), LATERAL (
      SELECT name, id FROM anylock_claims
      WHERE name = wanted.name AND id = wanted.id AND token = wanted.token AND expires > clock
      FOR UPDATE SKIP LOCKED
    ) live
    WHERE claim.name = live.name AND claim.id = live.id
    RETURNING claim.id
  )
  SELECT coalesce(array_agg(id), '{}') INTO renewed FROM extended;
  PERFORM ${COMMIT_DURABLY};
  IF cardinality(renewed) < cardinality(ids) THEN
    missed := ARRAY(SELECT unnest(ids) EXCEPT SELECT unnest(renewed));
    gone := ${goneOf('unnest(names, ids, tokens) AS wanted (name, id, token)')};
  END IF;
  IF look <> '{}' THEN
    queues := CASE WHEN cardinality(look) <= ${MOST_ROWS} THEN anylock2_queues(look, about, clock) END;
    IF ${TOO_LONG} THEN queues := NULL; END IF;
  END IF;
  RETURN json_build_array(hold_off, missed, queues, gone);
END $$;
`;

const TRANSFER = `
-- Detaches or adopts a claim, which keeps its place. Says whether it is now live as "to_id".
CREATE OR REPLACE FUNCTION anylock2_transfer(
  space text, lease interval, bucket integer, key text, from_id text, its_token bigint,
  to_id text, to_owner text, length interval, adopting boolean
) RETURNS json
LANGUAGE plpgsql ${IN_SCHEMA} ${BY_KEY} AS $$
DECLARE
  hold_off float8 := anylock2_hold_off(space, lease);
  ignored text := pg_advisory_xact_lock(${LOCK_CLASS}, bucket);
  clock timestamptz := clock_timestamp();
  latest timestamptz := (SELECT promoted FROM anylock_meta WHERE id = 1);
  stale anylock_claims;
BEGIN
  ignored := ${COMMIT_DURABLY};
  -- This server may have missed an adoption. The hold-off has outlasted that adopter's lease, or will.
  DELETE FROM anylock_claims
  WHERE adopting AND name = key AND id = from_id AND token = its_token AND detached IS DISTINCT FROM latest
  RETURNING * INTO stale;
  IF FOUND AND hold_off = 0 THEN ignored := anylock2_announce(ARRAY[stale]); END IF;

  UPDATE anylock_claims
  SET id = to_id, owner = to_owner, expires = clock + length, detached = CASE WHEN NOT adopting THEN latest END
  WHERE name = key AND id = from_id AND token = its_token AND expires > clock;
  RETURN to_json(EXISTS (
    SELECT FROM anylock_claims WHERE name = key AND id = to_id AND token = its_token AND expires > clock
  ));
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

export const FUNCTIONS = [
  TIMELINE,
  HOLD_OFF,
  QUEUES,
  FRONT,
  WATCH_CLAIM,
  ANNOUNCE,
  CHANGE,
  TAKE,
  FREE,
  RENEW,
  TRANSFER,
  SWEEP,
].join('');
