import { startRedis } from '@anylock/testbed';
import { afterAll } from 'vitest';
import { runSuite, storedOn, targetAt } from './support.js';

const server = await startRedis();
afterAll(() => server.stop());

runSuite(targetAt(server.url, { stored: storedOn([server.url]) }));
