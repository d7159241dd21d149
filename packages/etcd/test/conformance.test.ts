import { conformanceTests, startTogether, Trial } from '@anylock/conformance';
import { startEtcd } from '@anylock/testbed';
import { afterAll, test } from 'vitest';
import { targetOf } from './support.js';

const server = await startEtcd();
afterAll(() => server.stop());
const target = targetOf(server.url);

test('twenty processes that start at once on an empty server take turns', () =>
  Trial.run(target, (trial) => startTogether(trial, 20)));

for (const { name, run } of conformanceTests(target)) test.concurrent(name, run);
