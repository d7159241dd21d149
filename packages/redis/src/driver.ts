import { notInstalled } from '@anylock/core/adapter';

/** A literal `require` directly inside `try` lets a bundler tolerate a driver that is not installed. */
export function loadDriver(): typeof import('ioredis') {
  try {
    return require('ioredis');
  } catch (error) {
    throw notInstalled(error, 'Run: npm install ioredis');
  }
}
