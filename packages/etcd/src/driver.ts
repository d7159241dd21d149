import { notInstalled } from '@anylock/core/adapter';

/** A literal `require` inside `try`, so that a bundler tolerates its absence. */
export function loadDriver(): typeof import('etcd3') {
  try {
    return require('etcd3');
  } catch (error) {
    throw notInstalled(error, 'Run: npm install etcd3@1.1.2');
  }
}
