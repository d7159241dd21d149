import { invalid, quote } from '@anylock/core/adapter';
import type { SqlDialect } from './config.js';
import { SCHEMA as mysql } from './mysql/sql.js';
import { SCHEMA as postgres } from './postgres/schema.js';
import { SCHEMA as sqlite } from './sqlite/sql.js';

const SCHEMAS: Record<SqlDialect, string> = { postgres, mysql, sqlite };

/** The script that creates anylock's tables, for teams whose application may not run DDL. */
export function schemaSql(dialect: SqlDialect): string {
  if (Object.hasOwn(SCHEMAS, dialect)) return SCHEMAS[dialect];
  throw invalid(`The dialect must be postgres, mysql or sqlite, not ${quote(String(dialect))}.`);
}
