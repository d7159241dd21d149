import { startRedlock } from '@anylock/testbed';
import { afterAll } from 'vitest';
import { runSuite, storedOn, targetAt, untilSettled } from './support.js';

const topology = await startRedlock();
afterAll(() => topology.stop());
await untilSettled(...topology.nodes);

runSuite(
  targetAt(`${topology.url}?lock.strict=false`, { stored: storedOn(topology.nodes.map((node) => node.url)) }),
);
