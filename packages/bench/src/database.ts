import { type Knex, knex } from 'knex';

/** With knex's default pool. */
export function openDatabase(url: string): Knex {
  return knex({
    client: url.startsWith('postgres') ? 'pg' : 'mysql2',
    connection: url.replace(/^mariadb:/, 'mysql:'),
  });
}
