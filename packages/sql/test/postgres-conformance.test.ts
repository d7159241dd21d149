import { conformanceTests } from '@anylock/conformance';
import { startPostgres } from '@anylock/testbed';
import { afterAll, test } from 'vitest';
import { knexFor, targetFor } from './support.js';

const server = await startPostgres();
const knex = knexFor(server.url);
afterAll(() => knex.destroy().finally(server.stop));

for (const { name, run } of conformanceTests(targetFor(server.url, knex))) test.concurrent(name, run);
