import { join } from 'node:path';
import { conformanceTests } from '@anylock/conformance';
import { scratchFolder } from '@anylock/testbed';
import { afterAll, test } from 'vitest';
import { knexFor, targetFor } from './support.js';

const url = `sqlite:${join(scratchFolder('sqlite'), 'locks.db')}`;
const knex = knexFor(url);
afterAll(() => knex.destroy());

for (const { name, run } of conformanceTests(targetFor(url, knex))) test.concurrent(name, run);
