// Raises a name's token in each dialect. The write locks the row until the transaction ends, so a later holder's
// fence waits for an earlier one's commit, and no isolation level lets it act on an older snapshot of the row.
import { invalid, quote } from '@anylock/core/adapter';
import type { SqlDialect } from './config.js';
import { outsideTransaction, type Row, type Session } from './fence-clients.js';
import { text } from './layout.js';
import { firstCompanion, schemasOn } from './postgres/location.js';

/** Resolves with a row whose `seen` is the highest token of that key, this one included. */
type Raise = (session: Session, key: string, token: number, schema?: string) => Promise<Row | undefined>;

interface Candidate {
  readonly schema: string;
  readonly onPath: boolean;
  /** Its owner is this role, the database's owner or a superuser. A stranger's table could run a trigger as us. */
  readonly trusted: boolean;
}

/** The path that the connection started with, which no SET of this client or of another behind a pooler changes. */
const STARTING_PATH = "(SELECT reset_val FROM pg_settings WHERE name = 'search_path')";

/** Oldest first, so that a table which is made later changes nothing. */
const FIND_TABLES = `
  SELECT txid_current()::text AS xid, coalesce((
    SELECT json_agg(json_build_object(
      'schema', nspname,
      'onPath', nspname = ${firstCompanion('path')}
        OR EXISTS (SELECT FROM ${schemasOn('path')} WHERE nspname IN (name, companion)),
      'trusted', pg_has_role(relowner, 'MEMBER') OR rolsuper
        OR relowner = (SELECT datdba FROM pg_database WHERE datname = current_database())
    ) ORDER BY fences.oid)
    FROM pg_class fences JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_roles r ON r.oid = relowner,
      ${STARTING_PATH} AS starting (path)
    WHERE relname = 'anylock_fences' AND relkind = 'r' AND relpersistence <> 't'
  ), '[]')::text AS tables`;

const postgres: Raise = async (session, key, token, schema) => {
  const [found] = await session.read(FIND_TABLES);
  const place = chooseSchema(JSON.parse(String(found?.tables)), schema);
  // Outside a transaction each statement has an id of its own, and then nothing is written.
  const [row] = await session.read(`
    INSERT INTO ${inertIdentifier(place)}.anylock_fences AS fences (name, token, written)
    SELECT ${text(key)}, ${token}, now() WHERE txid_current() = ${BigInt(String(found?.xid))}
    ON CONFLICT (name) DO UPDATE SET token = greatest(fences.token, excluded.token), written = excluded.written
    RETURNING token::text AS seen`);
  if (row === undefined) throw outsideTransaction('a client that has none. Send BEGIN first');
  return row;
};

/** Every writer must come to the same table, so this never guesses between two. */
function chooseSchema(tables: Candidate[], named: string | undefined): string {
  const chosen =
    named === undefined
      ? (tables.find((table) => table.onPath) ?? tables.find((table) => table.trusted && tables.length === 1))
      : tables.find((table) => table.schema === named);
  if (chosen) return chosen.schema;
  if (named !== undefined || tables.length === 0) throw missingTable('postgres', named);
  const places = tables.map((table) => quote(table.schema)).join(' and ');
  throw invalid(
    `fence found anylock_fences only off this connection's search path, in ${places}. Say which schema every writer uses: fence(tx, lock, { schema }).`,
  );
}

/** Holds nothing that knex could take for a placeholder. */
function inertIdentifier(name: string): string {
  const inHex = (character: string): string => `\\${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const escaped = name.replace(/["\\?]/g, inHex);
  return escaped === name ? `"${name}"` : `U&"${escaped}"`;
}

const mysql: Raise = async (session, key, token) => {
  await session
    .write(`
      INSERT INTO anylock_fences (name, token, written) VALUES (${text(key)}, ${token}, UTC_TIMESTAMP())
      ON DUPLICATE KEY UPDATE token = GREATEST(token, ${token}), written = UTC_TIMESTAMP()`)
    .catch(explainMissing('mysql', /anylock_fences'? doesn't exist/));
  // If the write changed nothing, a plain read would show the transaction's snapshot.
  const [row] = await session.read(
    `SELECT CAST(token AS CHAR) AS seen FROM anylock_fences WHERE name = ${text(key)} FOR UPDATE`,
  );
  return row;
};

const sqlite: Raise = async (session, key, token) => {
  await session
    .write(`
      INSERT INTO anylock_fences (name, token, written) VALUES (${text(key)}, ${token}, datetime())
      ON CONFLICT (name) DO UPDATE SET token = max(token, excluded.token), written = excluded.written`)
    .catch(explainMissing('sqlite', /no such table: (main\.)?anylock_fences/));
  const [row] = await session.read(
    `SELECT CAST(token AS TEXT) AS seen FROM anylock_fences WHERE name = ${text(key)}`,
  );
  return row;
};

/** By the server's wording, since each library wraps its code in another way. */
function explainMissing(dialect: SqlDialect, wording: RegExp): (error: Error) => never {
  return (error) => {
    throw wording.test(`${error} ${error.cause}`) ? missingTable(dialect) : error;
  };
}

function missingTable(dialect: SqlDialect, schema?: string): Error {
  const where = schema === undefined ? 'this database' : `schema ${quote(schema)}`;
  return invalid(
    `fence needs the table anylock_fences, and ${where} has none. Run the SQL that \`anylock schema ${dialect} --fence\` prints.`,
  );
}

export const RAISE: Readonly<Record<SqlDialect, Raise>> = { postgres, mysql, sqlite };
