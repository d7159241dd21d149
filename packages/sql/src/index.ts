export type { KnexConfig, KnexInstance, Mysql2Pool, PgPool, SqlDialect, SqlTarget } from './config.js';
export { type FenceableQuery, fencedUpdate } from './fence.js';
export { createSqlLockProvider, type SqlLockOptions } from './provider.js';
export { type SchemaOptions, schemaSql } from './schema.js';
