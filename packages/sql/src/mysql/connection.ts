import { isIP } from 'node:net';
import { promisify } from 'node:util';
import { refused, type StoreHost, unreachable, within } from '@anylock/core/adapter';
import type { Connection as Client, ResultSetHeader } from 'mysql2';
import type { Connection, Driver, Results, Wire } from '../connection.js';
import { type DriverSettings, expectCertificateFor, loadMysql2, socketOf } from '../driver.js';
import type { Failover } from '../failover.js';
import { connectingOnly } from './config.js';
import { explain, readOnly } from './errors.js';
import { type HoldOff, surveyOf } from './failover.js';
import type { Product } from './queue-sql.js';
import { KEEP_IDLE } from './sql.js';
import { Tables } from './tables.js';

/** What a MySQL server's first packet starts with, after four bytes of header: its protocol, or an error. */
const GREETINGS = [10, 255];
const X_PROTOCOL = 11;
/** A share of the timeout, so that the cause is known before core gives up. */
const GREETING_LIMIT = 0.8;

export class MysqlDriver implements Driver<Client> {
  readonly ping = 'DO 1';
  readonly tables: Tables;
  readonly #mysql = loadMysql2();
  readonly #host: StoreHost;
  readonly #failover: Failover;
  readonly #holdOff: HoldOff;
  #product: Product = 'mysql';

  constructor(host: StoreHost, failover: Failover, holdOff: HoldOff) {
    this.tables = new Tables(host);
    this.#host = host;
    this.#failover = failover;
    this.#holdOff = holdOff;
  }

  get product(): Product {
    return this.#product;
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
    const { host = '', socketPath } = client.config;
    if (isIP(host)) expectCertificateFor(client, host);
    if (this.#holdOff.server === 0) this.#expectGreeting(client, onEnd);
    return {
      client,
      hostName: socketPath ? undefined : host,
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
    const askedAt = this.#host.now();
    const greeting = await this.tables.greet(connection);
    if (!greeting.writable) throw readOnly(this.#holdOff.server > 0);
    this.#product = productOf(greeting.version);
    const survey = surveyOf(greeting.survey);
    const proof = this.#failover.met(connection, String(survey.server), survey.clock);
    await this.#holdOff.join(connection, survey, askedAt);
    proof.reached(connection.dialledAt);
    await this.tables.upgrade(connection);
    return String(survey.server);
  }

  /** Aurora pauses only when no connection is open, and has no old primary that the address could return to. */
  async keep(connection: Connection<Client>): Promise<void> {
    const [, aurora = []] = await connection.query(KEEP_IDLE);
    if (aurora.length > 0) connection.end();
  }

  explain(error: Error): Error {
    return explain(error, this.#holdOff.server > 0);
  }

  /** MySQL speaks first. A port that stays silent or says something else is likely to be the wrong one. */
  #expectGreeting(client: Client, onEnd: (error: unknown) => void): void {
    const socket = socketOf(client);
    const heard = new Promise<void>((resolve) => {
      socket.once('close', resolve).prependOnceListener('data', (data: Buffer) => {
        resolve();
        const first = data[4];
        if (first === undefined || GREETINGS.includes(first)) return;
        const fix =
          first === X_PROTOCOL
            ? "This port speaks MySQL's X Protocol. Use the classic port, which is usually 3306."
            : "This port does not speak MySQL's protocol. Check the port and the URL's scheme.";
        onEnd(refused(fix));
      });
    });
    const silent = (): void =>
      onEnd(
        unreachable(
          'the port takes connections, but no MySQL server greets. If it belongs to PostgreSQL or Redis, start the URL with postgres:// or redis://',
        ),
      );
    socket.once('connect', () => within(this.#host.timeout * GREETING_LIMIT, heard, silent).catch(() => {}));
  }
}

function productOf(version: string): Product {
  if (/vitess|planetscale/i.test(version)) return 'vitess';
  return /mariadb/i.test(version) ? 'mariadb' : 'mysql';
}

function resultsOf(reply: unknown, fields: unknown[] = []): Results {
  // Several statements give a list of column lists, with a gap for each that returns no rows.
  const several = fields.length > 1 && fields.every((field) => field === undefined || Array.isArray(field));
  const results = (several ? reply : [reply]) as (unknown[][] | ResultSetHeader)[];
  return results.map((rows) => (Array.isArray(rows) ? rows : [[rows.affectedRows]]));
}
