import { conformanceTests } from '@anylock/conformance';
import { startZooKeeper } from '@anylock/testbed';
import { afterAll, test } from 'vitest';
import { Admin, targetOf } from './support.js';

const server = await startZooKeeper();
afterAll(() => server.stop());

async function stored(namespace: string): Promise<string[]> {
  await using admin = await Admin.connect(server.url);
  return await admin.stored(namespace);
}

for (const { name, run } of conformanceTests({ ...targetOf(server.url), stored })) test.concurrent(name, run);
