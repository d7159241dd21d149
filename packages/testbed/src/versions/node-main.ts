// The conformance suite on Redis, under the Node that runs this file. Vitest would need native modules for it.
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { conformanceTests, GUARANTEES } from '@anylock/conformance';

const [url = '', ttl, concurrency, only = ''] = process.argv.slice(2);
const connect = join(__dirname, '../../../connect');
const cases = conformanceTests({ url, ttl: Number(ttl), module: connect, guarantees: GUARANTEES.redis });
const chosen = cases.filter(({ name }) => new RegExp(only).test(name));

describe(`Node ${process.version}`, { concurrency: Number(concurrency) }, () => {
  for (const { name, run } of chosen) test(name, { timeout: 900_000 }, run);
});
