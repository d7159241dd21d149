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

// Renewals rest on new connections, so the case that times them must not share its server with the heavy ones.
const cases = conformanceTests(target);
const runsAlone = ({ name }) => name.startsWith('the watchdog keeps');
for (const { name, run } of cases.filter((each) => !runsAlone(each))) test.concurrent(name, run);
for (const { name, run } of cases.filter(runsAlone)) test(name, run);
