import { FENCE_TABLE } from '../fence-table.js';
import { FORMAT } from '../layout.js';

export const BUCKETS = 64;

// The columns that 0.1.0 lacked. All may be null, so that version goes on working beside them.
const CLAIM_COLUMNS = ['permits  INT', 'weight   INT', 'label    VARCHAR(768)', 'detached BIGINT'];
const MARK_COLUMNS = ['value   MEDIUMTEXT', 'value_expires BIGINT'];

const STORAGE = 'ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET ascii COLLATE ascii_bin';

export const TABLES = `
CREATE TABLE IF NOT EXISTS anylock_claims (
  name     VARCHAR(1601) NOT NULL, -- the namespace, a slash, and the percent-encoded lock name
  id       VARCHAR(32)   NOT NULL,
  token    BIGINT        NOT NULL, -- also the order of the queue
  mode     VARCHAR(9)    NOT NULL,
  capacity INT           NOT NULL, -- how many like claims may hold together
  owner    VARCHAR(768)  NOT NULL,
  since    BIGINT        NOT NULL,
  expires  BIGINT        NOT NULL, -- microseconds since the epoch
  ${CLAIM_COLUMNS.join(',\n  ')},
  PRIMARY KEY (name, id)
) ${STORAGE};

CREATE TABLE IF NOT EXISTS anylock_marks (
  name    VARCHAR(1601) NOT NULL PRIMARY KEY,
  expires BIGINT        NOT NULL,
  ${MARK_COLUMNS.join(',\n  ')},
  INDEX anylock_marks_expires (expires)
) ${STORAGE};

-- Each name belongs to a bucket, whose row is locked while a claim is added.
CREATE TABLE IF NOT EXISTS anylock_buckets (
  bucket  INT    NOT NULL PRIMARY KEY,
  counter BIGINT NOT NULL DEFAULT 0 -- the last token drawn
) ${STORAGE};

INSERT IGNORE INTO anylock_buckets (bucket) VALUES
  ${Array.from({ length: BUCKETS }, (_, bucket) => `(${bucket})`).join()};

CREATE TABLE IF NOT EXISTS anylock_meta (
  id     INT NOT NULL PRIMARY KEY,
  format INT NOT NULL
) ${STORAGE};

-- Last, since it says that the rest is there.
INSERT IGNORE INTO anylock_meta (id, format) VALUES (1, ${FORMAT});
`;

export const UPGRADES = [
  upgrade('anylock_marks', 'value_expires', MARK_COLUMNS),
  upgrade('anylock_claims', 'detached', CLAIM_COLUMNS),
] as const;

function upgrade(table: string, last: string, columns: string[]): { statement: string; isDone: string } {
  return {
    statement: `ALTER TABLE ${table} ADD COLUMN (${columns.join(', ').replace(/ +/g, ' ')})`,
    isDone: `(SELECT COUNT(*) FROM information_schema.columns
  WHERE table_schema = DATABASE() AND table_name = '${table}' AND column_name = '${last}')`,
  };
}

/** Gives 1 or 0. Both tables are asked: if 0.1.0 made its first use at the same moment, either may be its work. */
export const IS_UPGRADED = UPGRADES.map(({ isDone }) => isDone).join(' * ');
/** Costs far less. Gives 1, or fails for want of a column. */
export const ASSERT_UPGRADED = `COALESCE(
  (SELECT detached FROM anylock_claims WHERE FALSE), (SELECT value_expires FROM anylock_marks WHERE FALSE), 1)`;

export const READ_FORMAT = 'SELECT format FROM anylock_meta';

/** MySQL has no ADD COLUMN IF NOT EXISTS. */
const upgradeScript = ({ statement, isDone }: (typeof UPGRADES)[number]): string => `
SET @anylock = IF(${isDone} = 1, 'DO 0',
  '${statement}');
PREPARE anylock FROM @anylock;
EXECUTE anylock;
DEALLOCATE PREPARE anylock;
`;

export const SCHEMA = `-- The tables of anylock for MySQL and MariaDB, format ${FORMAT}. Safe to run again, also while locks are in use.
-- The application's user then needs only SELECT, INSERT, UPDATE and DELETE on them.
${TABLES}${FENCE_TABLE.mysql}
-- The rest adds to tables that anylock 0.1.0 made the columns that they lack.${UPGRADES.map(upgradeScript).join('')}`;
