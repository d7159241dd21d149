import { startRedis } from '@anylock/testbed';
import { afterAll, expect, test } from 'vitest';
import { runSuite, storedOn, targetAt } from './support.js';

const server = await startRedis();
afterAll(() => server.stop());

const module = `${__dirname}/on-ioredis5.cjs`;

test('the adapter under test has loaded ioredis 5', async () => {
  const { connect, loadedVersions } = require(module);
  await (await connect(server.url)).close();
  expect(loadedVersions()).toEqual([expect.stringMatching(/^5\./)]);
});

runSuite(targetAt(server.url, { module, stored: storedOn([server.url]) }));
