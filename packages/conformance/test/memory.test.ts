import { conformanceTests, GUARANTEES } from '@anylock/conformance';
import { test } from 'vitest';

const target = {
  url: 'memory:',
  module: `${__dirname}/../../connect`,
  guarantees: GUARANTEES.memory,
  reach: 'process' as const,
};

for (const { name, run } of conformanceTests(target)) test.concurrent(name, run);
