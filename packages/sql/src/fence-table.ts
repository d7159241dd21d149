import type { SqlDialect } from './config.js';

/** The table that `fence` writes to. Each is one statement that is safe to run again, and names no schema. */
export const FENCE_TABLE: Readonly<Record<SqlDialect, string>> = {
  postgres: `
CREATE TABLE IF NOT EXISTS anylock_fences (
  name    text COLLATE "C" PRIMARY KEY, -- the namespace, a slash, and the percent-encoded lock name
  token   bigint           NOT NULL,    -- the highest that a transaction was fenced with
  written timestamptz      NOT NULL
);
`,
  mysql: `
CREATE TABLE IF NOT EXISTS anylock_fences (
  name    VARCHAR(1601) NOT NULL PRIMARY KEY, -- the namespace, a slash, and the percent-encoded lock name
  token   BIGINT        NOT NULL,             -- the highest that a transaction was fenced with
  written DATETIME      NOT NULL              -- in UTC
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET ascii COLLATE ascii_bin;
`,
  sqlite: `
CREATE TABLE IF NOT EXISTS anylock_fences (
  name    TEXT    NOT NULL PRIMARY KEY, -- the namespace, a slash, and the percent-encoded lock name
  token   INTEGER NOT NULL,             -- the highest that a transaction was fenced with
  written TEXT    NOT NULL              -- in UTC, as datetime() gives it
) WITHOUT ROWID;
`,
};
