import { startRedis } from '@anylock/testbed';
import { afterAll, expect, test } from 'vitest';
import { runSuite, storedOn, targetAt } from './support.js';

const server = await startRedis();
afterAll(() => server.stop());

const module = `${__dirname}/on-ioredis5.cjs`;

test('the adapter under test has loaded ioredis 5', () => {
  expect(require(module).driverVersion).toMatch(/^5\./);
});

runSuite(targetAt(server.url, { module, stored: storedOn([server.url]) }));
