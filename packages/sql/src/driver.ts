import { notInstalled } from '@anylock/core/adapter';
import type { Knex } from 'knex';
import type { SqliteDriver } from './sqlite/connection.js';

// Each `require` is a literal, directly inside `try`: that is how a bundler knows to include what is
// installed and to tolerate what is not.

/** Not knex's index, which requires the driver of every dialect outside `try` and so cannot be bundled. */
export function loadKnexClient(): typeof Knex.Client {
  try {
    return require('knex/lib/client');
  } catch (error) {
    throw notInstalled(error, 'Run: npm install knex');
  }
}

export function loadPg(): typeof import('pg') {
  try {
    return require('pg');
  } catch (error) {
    throw notInstalled(error, 'Run: npm install knex pg');
  }
}

export function loadMysql2(): typeof import('mysql2') {
  try {
    return require('mysql2');
  } catch (error) {
    throw notInstalled(error, 'Run: npm install knex mysql2');
  }
}

export function loadLibsql(): SqliteDriver {
  try {
    return require('libsql');
  } catch (error) {
    throw notInstalled(error, 'Run: npm install libsql');
  }
}

export function loadBetterSqlite3(): SqliteDriver {
  try {
    return require('better-sqlite3');
  } catch (error) {
    throw notInstalled(error, 'Run: npm install better-sqlite3');
  }
}
