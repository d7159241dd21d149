import { promisify } from 'node:util';
import { LockError } from '@anylock/core';
import { refused, unreachable } from '@anylock/core/adapter';
import type { Connection as Client, ResultSetHeader } from 'mysql2';
import type { Connection, Driver, Results, Wire } from '../connection.js';
import { type DriverSettings, loadMysql2, socketOf } from '../driver.js';
import { checkTables } from '../layout.js';
import { connectingOnly } from './config.js';
import * as sql from './sql.js';

const GRANT =
  'Have an administrator run the script from `anylock schema mysql`, and grant SELECT, INSERT, UPDATE and DELETE on its tables.';
const PASSWORD = 'Check the user and password, and whether the server requires TLS.';
const READ_ONLY = 'Point the URL at the primary.';

/** The fix for each error number that asking again cannot cure. */
const REFUSALS: Record<number, string> = {
  1044: GRANT,
  1045: PASSWORD,
  1046: 'Name a database in the connection settings.',
  1049: 'Create the database, or correct its name.',
  1130: 'Let this host connect.',
  1142: GRANT,
  1143: GRANT,
  1290: READ_ONLY,
  1665: 'Set binlog_format to ROW or MIXED.',
  1698: PASSWORD,
  1792: READ_ONLY,
  1836: READ_ONLY,
  3159: 'Add ssl-mode to the URL.',
};

/** The server is shutting down, or has killed or timed out the connection. */
const LOST = [1053, 1927, 4031];

export class MysqlDriver implements Driver<Client> {
  readonly #mysql = loadMysql2();
  readonly #timeout: number;

  constructor(timeout: number) {
    this.#timeout = timeout;
  }

  dial(settings: DriverSettings, onEnd: (error: unknown) => void): Wire<Client> {
    const client = this.#mysql.createConnection({
      ...connectingOnly(settings),
      multipleStatements: true,
      flags: ['-LOCAL_FILES'],
      // Our own limit applies, and this timer would outlive a destroyed socket.
      connectTimeout: 0,
      trace: false,
    });
    client.on('error', onEnd);
    return {
      client,
      hostName: client.config.socketPath ? undefined : client.config.host,
      connected: promisify(client.connect).call(client),
      query: (sql) =>
        new Promise<Results>((resolve, reject) => {
          client.query({ sql, rowsAsArray: true }, (error, reply, fields) =>
            error ? reject(error) : resolve(resultsOf(reply, fields)),
          );
        }),
      end(): void {
        client.end(() => {});
        socketOf(client).destroy();
      },
    };
  }

  async prepare(connection: Connection<Client>): Promise<string> {
    const readFormat = async (): Promise<unknown> => (await connection.query(sql.READ_FORMAT))[0]?.[0]?.[0];
    const tables = (await connection.query(`${sql.session(this.#timeout)};${sql.HAS_SCHEMA}`)).at(-1);
    let format = tables?.length ? await readFormat() : undefined;
    if (format === undefined) {
      await connection.query(sql.SCHEMA);
      format = await readFormat();
    }
    checkTables(Number(format));
    return '';
  }

  explain(error: Error): Error {
    if (error instanceof LockError) return error;
    const { errno = 0, code = '', sqlState } = error as { errno?: number; code?: string; sqlState?: string };
    const fix = REFUSALS[errno];
    if (fix) return refused(`MySQL refused: ${error.message}. ${fix}`, error);
    if (sqlState !== undefined) return LOST.includes(errno) ? unreachable(error) : error;
    if (!/^HANDSHAKE|AUTH|PASSWORD|PUBLIC_KEY/.test(code) || /ECONNRESET|disconnected/.test(error.message))
      return unreachable(error);
    return refused(
      `Cannot open a session on MySQL: ${error.message}. Check ssl-mode, ssl-ca and how the user authenticates.`,
      error,
    );
  }
}

function resultsOf(reply: unknown, fields: unknown[] = []): Results {
  // Several statements give a list of column lists, with a gap for each that returns no rows.
  const several = fields.length > 1 && fields.every((field) => field === undefined || Array.isArray(field));
  const results = (several ? reply : [reply]) as (unknown[][] | ResultSetHeader)[];
  return results.map((rows) => (Array.isArray(rows) ? rows : [[rows.affectedRows]]));
}
