const { randomUUID } = require('node:crypto');
const { setTimeout: sleep } = require('node:timers/promises');
const { Redis } = require('ioredis');

/** `SET NX PX` and nothing more: no renewal, no deadline, no signal. */
exports.connect = async (url, { namespace, ttl }) => {
  const redis = new Redis(url);
  return {
    async acquire(name) {
      const key = `${namespace}:${name}`;
      while (!(await redis.set(key, randomUUID(), 'PX', ttl, 'NX'))) await sleep(10);
      const token = await redis.incr(`${namespace}:token`);
      return { name, token, held: true, signal: new AbortController().signal, release: () => redis.del(key) };
    },
    close: async () => redis.disconnect(),
    [Symbol.asyncDispose]: async () => redis.disconnect(),
  };
};
