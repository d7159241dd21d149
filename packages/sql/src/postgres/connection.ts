import type { Client, QueryArrayResult } from 'pg';
import type { Connection, Driver, Results, Wire } from '../connection.js';
import { type DriverSettings, loadPg, processIdOf, socketOf } from '../driver.js';
import { checkTables } from '../layout.js';
import { explain } from './errors.js';
import * as sql from './sql.js';

const AS_TEXT = { getTypeParser: () => String };

export class PostgresDriver implements Driver<Client> {
  readonly explain = explain;
  readonly #pg = loadPg();
  readonly #preamble: string;

  constructor(timeout: number, searchPath: readonly string[]) {
    this.#preamble = sql.preamble(timeout, searchPath);
  }

  dial(settings: DriverSettings, onEnd: (error: unknown) => void): Wire<Client> {
    const client = new this.#pg.Client({ fallback_application_name: 'anylock', ...settings });
    client.on('error', onEnd);
    return {
      client,
      hostName: client.host.startsWith('/') ? undefined : client.host,
      connected: client.connect(),
      async query(text: string): Promise<Results> {
        const reply = await client.query({ text, rowMode: 'array', types: AS_TEXT });
        return [reply as QueryArrayResult].flat().map(({ rows }) => rows);
      },
      end(): void {
        client.end().catch(() => {});
        socketOf(client).destroy();
      },
    };
  }

  /** Runs statements as one transaction, and returns the JSON value that the last one gives. */
  async call<T>(connection: Connection<Client>, statements: string, limit?: number): Promise<T> {
    const results = await connection.query(this.#preamble + statements, limit);
    return JSON.parse(String(results.at(-1)?.[0]?.[0]));
  }

  /** On every connection, since it may lead to a promoted standby that has missed the schema. */
  async prepare(connection: Connection<Client>): Promise<string> {
    const readFormat = (): Promise<number> => this.call(connection, sql.READ_FORMAT);
    let format = (await this.call(connection, sql.HAS_SCHEMA)) ? await readFormat() : null;
    if (format === null) {
      await this.call(connection, sql.CREATE_SCHEMA);
      format = await readFormat();
    }
    checkTables(format);
    return '';
  }

  /** A pooler makes up the process id that it gives its client. Listening through one succeeds, and hears nothing. */
  async isPooled(connection: Connection<Client>): Promise<boolean> {
    return (await this.call(connection, sql.BACKEND_PID)) !== processIdOf(connection.client);
  }
}
