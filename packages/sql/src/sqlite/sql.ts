import { PAGE } from '../database.js';
import { FENCE_TABLE } from '../fence-table.js';
import { FORMAT } from '../layout.js';

/** Milliseconds since the epoch. The clock is SQLite's, so that a faked `Date` changes nothing. */
const NOW = `CAST(round((julianday('now') - 2440587.5) * 86400000) AS INTEGER)`;

// The columns that 0.1.0 lacked. All may be null, so that version goes on working beside them.
const CLAIM_COLUMNS = ['permits  INTEGER', 'weight   INTEGER', 'label    TEXT'];
const MARK_COLUMNS = ['value   TEXT'];

export const UPGRADE = [
  ...MARK_COLUMNS.map((column) => `ALTER TABLE anylock_marks ADD COLUMN ${column}`),
  ...CLAIM_COLUMNS.map((column) => `ALTER TABLE anylock_claims ADD COLUMN ${column}`),
].join(';');

export const SCHEMA = `-- The tables of anylock for SQLite, format ${FORMAT}. Safe to run again.
-- Tables that anylock 0.1.0 made get their newer columns from the first provider that opens the file.

CREATE TABLE IF NOT EXISTS anylock_claims (
  name     TEXT    NOT NULL, -- the namespace, a slash, and the percent-encoded lock name
  id       TEXT    NOT NULL,
  token    INTEGER NOT NULL, -- also the order of the queue
  mode     TEXT    NOT NULL,
  capacity INTEGER NOT NULL, -- how many like claims may hold together
  owner    TEXT    NOT NULL,
  since    INTEGER NOT NULL,
  expires  INTEGER NOT NULL, -- milliseconds since the epoch
  ${CLAIM_COLUMNS.join(',\n  ')},
  PRIMARY KEY (name, id)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS anylock_marks (
  name    TEXT    NOT NULL PRIMARY KEY,
  expires INTEGER NOT NULL,
  ${MARK_COLUMNS.join(',\n  ')}
) WITHOUT ROWID;

CREATE INDEX IF NOT EXISTS anylock_marks_expires ON anylock_marks (expires);

CREATE TABLE IF NOT EXISTS anylock_meta (
  id      INTEGER NOT NULL PRIMARY KEY,
  format  INTEGER NOT NULL,
  counter INTEGER NOT NULL -- the last token drawn
);

INSERT OR IGNORE INTO anylock_meta (id, format, counter) VALUES (1, ${FORMAT}, 0);
${FENCE_TABLE.sqlite}`;

// Every query below gives one row with a JSON `result`: fetching rows one by one from the driver costs more than parsing.

export const HAS_SCHEMA = `SELECT json_quote(count(*)) AS result FROM sqlite_master WHERE name = 'anylock_meta'`;

export const READ_FORMAT = 'SELECT json_quote(max(format)) AS result FROM anylock_meta';

export const IS_UPGRADED = `
  SELECT json_quote(count(*)) AS result FROM pragma_table_info('anylock_claims') WHERE name = 'label'`;

export const LIVE_IDS = `
  SELECT json_group_array(id) AS result
  FROM anylock_claims
  WHERE (name, id) IN (SELECT value ->> 'key', value ->> 'id' FROM json_each(:claims)) AND expires > ${NOW}`;

export const WITHDRAW = `
  DELETE FROM anylock_claims
  WHERE (name, id) IN (SELECT value ->> 'key', value ->> 'id' FROM json_each(:claims))`;

export const PRUNE = `
  DELETE FROM anylock_claims WHERE name IN (SELECT value FROM json_each(:keys)) AND expires <= ${NOW}`;

/** The clock is a floor, so that tokens rise even after a power cut has undone the last commits. */
export const DRAW_TOKENS = `UPDATE anylock_meta SET counter = max(counter, ${NOW} * 1000) + :count`;

/** `later` is how many of the tokens just drawn go to the adds after this one. */
export const ADD = `
  INSERT INTO anylock_claims (name, id, token, mode, capacity, owner, since, expires, permits, weight, label)
  SELECT :key, :id, counter - :later, :mode, :capacity, :owner, :since, ${NOW} + :ttl, :permits, :weight, :label
  FROM anylock_meta WHERE TRUE
  ON CONFLICT (name, id) DO NOTHING`;

/** For an add that was sent before. */
export const ADD_AGAIN = `UPDATE anylock_claims SET expires = ${NOW} + :ttl WHERE name = :key AND id = :id`;

/** The permits that a queue takes, and the least limit in it. */
export const TALLY = `
  SELECT json_array(total(coalesce(weight, 1)), min(coalesce(permits, capacity))) AS result
  FROM anylock_claims WHERE name = :key`;

export const DATA_VERSION = 'SELECT json_quote(data_version) AS result FROM pragma_data_version';

const ARE_LIVE = `
  (name, id, token) IN (SELECT value ->> 'key', value ->> 'id', value ->> 'token' FROM json_each(:claims))
  AND expires > ${NOW}`;

export const RENEW = `UPDATE anylock_claims SET expires = ${NOW} + :ttl WHERE ${ARE_LIVE}`;

export const PEEK = `SELECT json_group_array(id) AS result FROM anylock_claims WHERE ${ARE_LIVE}`;

export const TRANSFER = `
  UPDATE anylock_claims SET id = :to, owner = :owner, expires = ${NOW} + :ms
  WHERE name = :key AND id = :id AND token = :token AND expires > ${NOW}`;

const QUEUE_ROW = `json_array(name, id, token, coalesce(permits, capacity), expires - ${NOW}, weight)`;

export const QUEUES = `
  SELECT json_group_array(${QUEUE_ROW}) AS result
  FROM (SELECT * FROM anylock_claims WHERE name IN (SELECT value FROM json_each(:keys)) LIMIT :limit)`;

export const ROWS_OF_IDS = `
  SELECT json_group_array(${QUEUE_ROW}) AS result FROM anylock_claims
  WHERE name = :key AND id IN (SELECT value FROM json_each(:ids))`;

/** How many rows ahead of a claim are left out of a fold. */
const NEAR = 8;

/**
 * A claim's own row, and those ahead. If many are ahead they come as one, with token 0, from one pass over the queue.
 * Null if it is gone, or if one of those many has lapsed or has a weight, which would hide how many of them wait.
 */
export const PLACE = `
  SELECT coalesce((
    SELECT (
      SELECT CASE
        WHEN count(*) <= ${NEAR} THEN (
          SELECT json_group_array(${QUEUE_ROW}) FROM anylock_claims WHERE name = :key AND token <= own.token
        )
        WHEN min(expires) > ${NOW} AND count(weight) = 0 THEN json_array(
          json_array(:key, '', 0, min(coalesce(permits, capacity)), min(expires) - ${NOW}, count(*), count(*)),
          json_array(:key, :id, own.token, coalesce(own.permits, own.capacity), own.expires - ${NOW}, own.weight)
        )
      END
      FROM anylock_claims WHERE name = :key AND token < own.token
    )
    FROM anylock_claims own WHERE name = :key AND id = :id
  ), 'null') AS result`;

/** The first and last token of the claims in a queue that have these ids, or else this provider's. */
export const SPAN_OF_IDS = `
  SELECT json_array(min(token), max(token)) AS result
  FROM anylock_claims WHERE name = :key AND id IN (SELECT value FROM json_each(:ids))`;

export const SPAN_OF_CLIENT = `
  SELECT json_array(min(token), max(token)) AS result
  FROM anylock_claims WHERE name = :key AND id > :client || '-' AND id < :client || '.'`;

/** A queue as far as the token `last`. The live rows that are well ahead of `first` come as one, with token 0. */
export const FOLDED_QUEUE = `
  WITH edge AS MATERIALIZED (
    SELECT ${NOW} AS now, coalesce((
      SELECT token FROM anylock_claims WHERE name = :key AND token < :first ORDER BY token DESC LIMIT 1 OFFSET ${NEAR - 1}
    ), 0) AS near
  )
  SELECT json_group_array(json(entry)) AS result FROM (
    SELECT json_array(:key, '', 0, min(coalesce(permits, capacity)), min(expires - now), sum(coalesce(weight, 1)), count(*)) AS entry
    FROM edge CROSS JOIN anylock_claims WHERE name = :key AND token < near AND expires > now GROUP BY name
    UNION ALL
    SELECT ${QUEUE_ROW} FROM edge CROSS JOIN anylock_claims
    WHERE name = :key AND token <= :last AND (token >= near OR expires <= now)
  )`;

const DETAIL_ROW = `
  json_array(name, id, mode, coalesce(permits, capacity), owner, since, expires - ${NOW}, token, weight, label)`;

const LIVE_QUEUE = `anylock_claims WHERE name = :key AND expires > ${NOW} ORDER BY token`;

/** The holders of a name. They are at most as many as the permits of the first, so the rest need not be sorted. */
export const FRONT = `
  SELECT json_group_array(${DETAIL_ROW}) AS result
  FROM (
    SELECT *, sum(coalesce(weight, 1)) OVER front <= min(coalesce(permits, capacity)) OVER front AS admitted
    FROM (SELECT * FROM ${LIVE_QUEUE} LIMIT coalesce((SELECT coalesce(permits, capacity) FROM ${LIVE_QUEUE} LIMIT 1), 0))
    WINDOW front AS (ORDER BY token ROWS UNBOUNDED PRECEDING)
    ORDER BY token
  )
  WHERE admitted`;

export const SCAN = `
  SELECT json_group_array(${DETAIL_ROW}) AS result
  FROM (
    SELECT * FROM anylock_claims
    WHERE name IN (
      SELECT DISTINCT name FROM anylock_claims WHERE name >= :from AND name < :to ORDER BY name LIMIT ${PAGE}
    )
    ORDER BY name, token
  )`;

/** 0.1.0 replaces the whole row too, so a value never outlives the mark that it came with. */
export const MARK = `
  INSERT OR REPLACE INTO anylock_marks (name, expires, value) VALUES (:key, ${NOW} + :ms + 1, :value)`;

export const UNMARK = 'DELETE FROM anylock_marks WHERE name = :key';

export const READ_MARK = `
  SELECT json_quote((SELECT coalesce(value, '') FROM anylock_marks WHERE name = :key AND expires > ${NOW})) AS result`;

export const SCAN_MARKS = `
  SELECT json_group_array(json_array(name, expires - ${NOW})) AS result
  FROM (
    SELECT name, expires FROM anylock_marks
    WHERE name >= :from AND name < :to AND expires > ${NOW} ORDER BY name LIMIT ${PAGE}
  )`;

export const MARKED = `
  SELECT json_quote(count(*)) AS result FROM anylock_marks WHERE name = :key AND expires > ${NOW}`;

export const HAS_GARBAGE = `
  SELECT json_quote(
    EXISTS (SELECT 1 FROM anylock_claims WHERE expires <= ${NOW})
    OR EXISTS (SELECT 1 FROM anylock_marks WHERE expires <= ${NOW})
  ) AS result`;

export const SWEEP = `
  DELETE FROM anylock_claims
  WHERE (name, id) IN (SELECT name, id FROM anylock_claims WHERE expires <= ${NOW} LIMIT ${PAGE});
  DELETE FROM anylock_marks
  WHERE name IN (SELECT name FROM anylock_marks WHERE expires <= ${NOW} LIMIT ${PAGE})`;

export const DESCRIBE = `
  SELECT json_array(sqlite_version(), journal_mode) AS result FROM pragma_journal_mode`;
