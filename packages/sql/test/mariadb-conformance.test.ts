import { conformanceTests } from '@anylock/conformance';
import { startMariaDb } from '@anylock/testbed';
import { afterAll, test } from 'vitest';
import { knexFor, targetFor } from './support.js';

const server = await startMariaDb();
const knex = knexFor(server.url);
afterAll(() => knex.destroy().finally(server.stop));

// Renewals rest on new connections, so the case that times them must not share its server with the heavy ones.
const cases = conformanceTests(targetFor(server.url, knex));
// Under an emulator each of those keeps the server busy by itself, and all namespaces share its 64 buckets.
const HEAVY = /^(a release overtakes a backlog|generated calls|a thousand names)/;
const runsAlone = ({ name }) =>
  name.startsWith('the watchdog keeps') || (process.env.ANYLOCK_TEST_TTL && HEAVY.test(name));
for (const { name, run } of cases.filter((each) => !runsAlone(each))) test.concurrent(name, run);
for (const { name, run } of cases.filter(runsAlone)) test(name, run);
