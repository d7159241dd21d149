import { RedisNode } from '@anylock/testbed';
import { afterAll, expect, test } from 'vitest';
import { scoped } from './support.js';

const node = await RedisNode.start();
afterAll(() => node.stop());

const { onSocket, sendStrings, startupNodesOf } = require('../dist/driver.js');

test.for(['ioredis', 'ioredis5'])("%s still keeps a Cluster client's nodes in startupNodes", (driver) => {
  const nodes = ['127.0.0.1:7000', 7001, { host: '127.0.0.1', port: 7002 }];
  expect(startupNodesOf(new (require(driver).Cluster)(nodes, { lazyConnect: true }))).toEqual(nodes);
});

test.for(['ioredis', 'ioredis5'])('%s still settles what is put in its commandQueue', async (driver) => {
  const redis = new (require(driver).Redis)(node.url, { lazyConnect: true, retryStrategy: null });
  await using _ = scoped({ stop: async () => redis.disconnect() });
  await redis.connect();
  const lengths = [0, 1, 255, 256, 70_000].map((length) => 'x'.repeat(length));
  for (const text of ['ü ß', '🔒', '\r\n$4\r\nPING\r\n', ...lengths])
    expect(await sendStrings(redis, 'echo', [text])).toBe(text);
  expect(await sendStrings(redis, 'eval', ["return { 1, { 'a', false } }", '0'])).toEqual([1, ['a', null]]);
  await expect(sendStrings(redis, 'evalsha', ['0'.repeat(40), '0'])).rejects.toThrow(/^NOSCRIPT/);
  const refusals = [];
  const ping = { reject: (error) => refusals.push(error.message) };
  expect([await sendStrings(redis, 'echo', ['a'], ping), await redis.echo('b')]).toEqual(['a', 'b']);
  await node.call('ACL', 'SETUSER', 'default', '-ping');
  expect([await sendStrings(redis, 'echo', ['c'], ping), await redis.echo('d')]).toEqual(['c', 'd']);
  await node.call('ACL', 'SETUSER', 'default', '+ping');
  expect(refusals).toEqual([expect.stringMatching(/^NOPERM/)]);
  const unanswered = sendStrings(redis, 'blpop', ['empty', '0']);
  redis.stream.destroy();
  await expect(unanswered).rejects.toThrow('closed');
  await expect(sendStrings(redis, 'echo', ['late'])).rejects.toThrow('closed');
});

test.for(['ioredis', 'ioredis5'])('%s still gets its socket from its connector', async (driver) => {
  const redis = new (require(driver).Redis)(node.url, { lazyConnect: true });
  await using _ = scoped({ stop: async () => redis.disconnect() });
  const sockets = [];
  onSocket(redis, (socket) => sockets.push(socket));
  await redis.connect();
  expect(sockets).toHaveLength(1);
  expect(sockets[0]).toBe(redis.stream);
});
