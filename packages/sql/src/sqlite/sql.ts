import { PAGE } from '../database.js';
import { FORMAT } from '../layout.js';

/** Milliseconds since the epoch. The clock is SQLite's, so that a faked `Date` changes nothing. */
const NOW = `CAST(round((julianday('now') - 2440587.5) * 86400000) AS INTEGER)`;

export const SCHEMA = `-- The tables of anylock for SQLite, format ${FORMAT}. Safe to run again.

CREATE TABLE IF NOT EXISTS anylock_claims (
  name     TEXT    NOT NULL, -- the namespace, a slash, and the percent-encoded lock name
  id       TEXT    NOT NULL,
  token    INTEGER NOT NULL, -- also the order of the queue
  mode     TEXT    NOT NULL,
  capacity INTEGER NOT NULL, -- how many like claims may hold together
  owner    TEXT    NOT NULL,
  since    INTEGER NOT NULL,
  expires  INTEGER NOT NULL, -- milliseconds since the epoch
  PRIMARY KEY (name, id)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS anylock_marks (
  name    TEXT    NOT NULL PRIMARY KEY,
  expires INTEGER NOT NULL
) WITHOUT ROWID;

CREATE INDEX IF NOT EXISTS anylock_marks_expires ON anylock_marks (expires);

CREATE TABLE IF NOT EXISTS anylock_meta (
  id      INTEGER NOT NULL PRIMARY KEY,
  format  INTEGER NOT NULL,
  counter INTEGER NOT NULL -- the last token drawn
);

INSERT OR IGNORE INTO anylock_meta (id, format, counter) VALUES (1, ${FORMAT}, 0);
`;

// Every query below gives one row with a JSON `result`: fetching rows one by one from the driver costs more than parsing.

export const HAS_SCHEMA = `SELECT json_quote(count(*)) AS result FROM sqlite_master WHERE name = 'anylock_meta'`;

export const READ_FORMAT = 'SELECT json_quote(max(format)) AS result FROM anylock_meta';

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
  INSERT INTO anylock_claims (name, id, token, mode, capacity, owner, since, expires)
  SELECT :key, :id, counter - :later, :mode, :capacity, :owner, :since, ${NOW} + :ttl
  FROM anylock_meta
  WHERE :queue OR (
    SELECT total(id = :id) > 0 OR (count(*) < :capacity AND total(capacity <> :capacity) = 0)
    FROM anylock_claims
    WHERE name = :key
  )
  ON CONFLICT (name, id) DO UPDATE SET expires = excluded.expires`;

export const RENEW = `
  UPDATE anylock_claims SET expires = ${NOW} + :ttl
  WHERE (name, id, token) IN (SELECT value ->> 'key', value ->> 'id', value ->> 'token' FROM json_each(:claims))
    AND expires > ${NOW}`;

export const QUEUES = `
  SELECT json_group_array(json_array(name, id, token, capacity, expires - ${NOW})) AS result
  FROM anylock_claims
  WHERE name IN (SELECT value FROM json_each(:keys))`;

export const SCAN = `
  SELECT json_group_array(json_array(name, id, mode, capacity, owner, since, expires - ${NOW})) AS result
  FROM (
    SELECT * FROM anylock_claims
    WHERE name IN (
      SELECT DISTINCT name FROM anylock_claims WHERE name >= :from AND name < :to ORDER BY name LIMIT ${PAGE}
    )
    ORDER BY name, token
  )`;

export const MARK = `INSERT OR REPLACE INTO anylock_marks (name, expires) VALUES (:key, ${NOW} + :ms + 1)`;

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
