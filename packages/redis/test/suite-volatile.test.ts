import { conformanceTests } from '@anylock/conformance';
import { afterAll, test } from 'vitest';
import { settledNode, storedOn, targetAt } from './support.js';

const node = await settledNode('maxmemory 256mb', 'maxmemory-policy volatile-lru');
afterAll(() => node.stop());

/** These take long, and are about connections and threads, which are the same whatever the policy. */
const ABOUT_THE_CLIENT = /long freeze|any stage of connecting|with a thread/;

const target = targetAt(`${node.url}?lock.strict=false`, { stored: storedOn([node.url]) });
for (const { name, run } of conformanceTests(target))
  if (!ABOUT_THE_CLIENT.test(name)) test.concurrent(name, run);
