import { SentinelTopology } from '@anylock/testbed';
import { afterAll } from 'vitest';
import { runSuite, storedOn, targetAt, untilSettled } from './support.js';

// Slow to fail over, so that a busy machine is not taken for a dead master.
const topology = await SentinelTopology.start(30_000);
afterAll(() => topology.stop());
await untilSettled(...topology.nodes);

runSuite(
  targetAt(`${topology.url}?lock.strict=false`, { stored: storedOn(topology.nodes.map((node) => node.url)) }),
);
