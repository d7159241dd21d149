import { conformanceTests, GUARANTEES } from '@anylock/conformance';
import { startPgBouncer } from '@anylock/testbed';
import { afterAll, test } from 'vitest';
import { knexFor, targetFor } from './support.js';

const server = await startPgBouncer();
const knex = knexFor(server.url);
afterAll(() => knex.destroy().finally(server.stop));

const target = {
  ...targetFor(server.url, knex),
  guarantees: { ...GUARANTEES.postgres, wake: 'poll' as const },
};

for (const { name, run } of conformanceTests(target)) test.concurrent(name, run);
