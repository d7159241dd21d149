import { LockError } from '@anylock/core';
import { refused, unreachable } from '@anylock/core/adapter';
import type { Client, QueryArrayResult } from 'pg';
import type { DriverSettings } from '../config.js';
import type { Connection, Driver, Results, Wire } from '../connection.js';
import { loadPg } from '../driver.js';
import { checkFormat } from '../layout.js';
import * as sql from './sql.js';

const AS_TEXT = { getTypeParser: () => String };

const GRANT =
  'Have an administrator run the script from `anylock schema postgres` and the GRANTs at its top.';
const STANDBY = 'PostgreSQL is read-only here. Point the URL at the primary.';

/** The fix for each SQLSTATE that asking again cannot cure. */
const REFUSALS: Record<string, string> = {
  '28000': 'Check the user, sslmode and pg_hba.conf.',
  '28P01': 'Check the user and password.',
  '3D000': 'Create the database, or correct its name.',
  '3F000': 'Create a schema for the tables, or correct the search path.',
  '42501': GRANT,
  '25006': STANDBY,
  '55000': STANDBY,
  '0A000': 'If this server has no WAL timelines, set lock.holdOff=false.',
};

export class PostgresDriver implements Driver<Client> {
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
      connected: client.connect(),
      async query(text: string): Promise<Results> {
        const reply = await client.query({ text, rowMode: 'array', types: AS_TEXT });
        return [reply as QueryArrayResult].flat().map(({ rows }) => rows);
      },
      end(): void {
        client.end().catch(() => {});
        client.connection.stream.destroy();
      },
    };
  }

  /** Runs statements as one transaction, and returns the JSON value that the last one gives. */
  async call<T>(connection: Connection<Client>, statements: string, limit?: number): Promise<T> {
    const results = await connection.query(this.#preamble + statements, limit);
    return JSON.parse(String(results.at(-1)?.[0]?.[0]));
  }

  /** On every connection, since it may lead to a promoted standby that has missed the schema. */
  async prepare(connection: Connection<Client>): Promise<void> {
    const readFormat = (): Promise<number> => this.call(connection, sql.READ_FORMAT);
    let format = (await this.call(connection, sql.HAS_SCHEMA)) ? await readFormat() : null;
    if (format === null) {
      await this.call(connection, sql.CREATE_SCHEMA);
      format = await readFormat();
    }
    checkFormat(format);
  }

  /** A pooler makes up the process id that it gives its client. Listening through one succeeds, and hears nothing. */
  async isPooled(connection: Connection<Client>): Promise<boolean> {
    return (await this.call(connection, sql.BACKEND_PID)) !== Reflect.get(connection.client, 'processID');
  }

  explain(error: Error): Error {
    if (error instanceof LockError) return error;
    const refuse = (fix: string): Error => refused(`PostgreSQL refused: ${error.message}. ${fix}`, error);
    if (!(error instanceof this.#pg.DatabaseError)) {
      const lost = 'errno' in error || /^ECONN/.test(String(Reflect.get(error, 'code')));
      if (lost || error instanceof AggregateError || /terminated|not queryable|timeout/i.test(error.message))
        return unreachable(error);
      return refused(
        `Cannot open a session on PostgreSQL: ${error.message}. Check the password, the port, sslmode and sslrootcert.`,
        error,
      );
    }
    const code = error.code ?? '';
    const fix = REFUSALS[code];
    if (fix) return refuse(fix);
    // PgBouncer has one code for all its complaints.
    if (code === '08P01' && /authentication|no such|unsupported|SSL required/i.test(error.message))
      return refuse("Check the URL against the pooler's settings.");
    return /^(08|57P)/.test(code) ? unreachable(error) : error;
  }
}
