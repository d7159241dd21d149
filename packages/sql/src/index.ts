export type {
  KnexConfig,
  KnexInstance,
  Mysql2Pool,
  PgClient,
  PgPool,
  SqlDialect,
  SqlTarget,
} from './config.js';
export { type FencedBy, type FenceOptions, fence } from './fence.js';
export type { FenceableTransaction } from './fence-clients.js';
export { type FenceableQuery, fencedUpdate } from './fenced-update.js';
export { createSqlLockProvider, type SqlLockOptions } from './provider.js';
export { fenceSchemaSql, type SchemaOptions, schemaSql } from './schema.js';
