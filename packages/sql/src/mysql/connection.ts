import { promisify } from 'node:util';
import type { StoreHost } from '@anylock/core/adapter';
import type { Connection as Client, ResultSetHeader } from 'mysql2';
import type { Connection, Driver, Results, Wire } from '../connection.js';
import { type DriverSettings, loadMysql2, socketOf } from '../driver.js';
import type { Failover } from '../failover.js';
import { checkTables } from '../layout.js';
import { connectingOnly } from './config.js';
import { explain, readOnly, unlessMissing } from './errors.js';
import { type HoldOff, surveyOf } from './failover.js';
import * as sql from './sql.js';

export class MysqlDriver implements Driver<Client> {
  readonly #mysql = loadMysql2();
  readonly #host: StoreHost;
  readonly #failover: Failover;
  readonly #holdOff: HoldOff;

  constructor(host: StoreHost, failover: Failover, holdOff: HoldOff) {
    this.#host = host;
    this.#failover = failover;
    this.#holdOff = holdOff;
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

  /** On every connection, since it may lead to a promoted replica, which may even have missed the tables. */
  async prepare(connection: Connection<Client>): Promise<string> {
    const askedAt = this.#host.now();
    const greet = (): Promise<Results> => connection.query(sql.greeting(this.#host.timeout));
    let results = await greet().catch(unlessMissing);
    if (results.at(-2)?.[0] === undefined) {
      const stored = (await connection.query(sql.READ_FORMAT).catch(unlessMissing))[0]?.[0];
      if (stored) checkTables(Number(stored[0]));
      else await connection.query(sql.SCHEMA);
      results = await greet();
    }
    const [format, isReadOnly] = results.at(-2)?.[0] ?? [];
    checkTables(Number(format));
    // `read_only` does not bind a superuser.
    if (isReadOnly !== 0 && isReadOnly !== 'OFF') throw readOnly(this.#holdOff.server > 0);
    const survey = surveyOf(results.at(-1)?.[0]);
    const proof = this.#failover.met(connection, String(survey.server), survey.clock);
    await this.#holdOff.join(connection, survey, askedAt);
    proof.reached(connection.dialledAt);
    return String(survey.server);
  }

  explain(error: Error): Error {
    return explain(error, this.#holdOff.server > 0);
  }
}

function resultsOf(reply: unknown, fields: unknown[] = []): Results {
  // Several statements give a list of column lists, with a gap for each that returns no rows.
  const several = fields.length > 1 && fields.every((field) => field === undefined || Array.isArray(field));
  const results = (several ? reply : [reply]) as (unknown[][] | ResultSetHeader)[];
  return results.map((rows) => (Array.isArray(rows) ? rows : [[rows.affectedRows]]));
}
