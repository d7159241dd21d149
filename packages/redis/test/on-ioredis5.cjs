// A target for the suite that runs the adapter on ioredis 5, in the test's process and in its workers.
const Module = require('node:module');

const resolve = Module._resolveFilename;
Module._resolveFilename = (request, ...rest) =>
  resolve(request === 'ioredis' ? 'ioredis5' : request, ...rest);

exports.connect = require('..').createRedisLockProvider;

/** The version of each copy of the driver that this process's adapter has loaded. */
exports.loadedVersions = () =>
  require.cache[require.resolve('../dist/driver.js')].children
    .filter((child) => child.exports.Redis)
    .map((child) => require(`${child.path}/../package.json`).version);
