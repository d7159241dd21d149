// A target for the suite that runs the adapter on ioredis 5, in the test's process and in its workers.
const Module = require('node:module');
const { dirname } = require('node:path');

const resolve = Module._resolveFilename;
Module._resolveFilename = (request, ...rest) =>
  resolve(request === 'ioredis' ? 'ioredis5' : request, ...rest);

const { createRedisLockProvider } = require('..');
const connection = require.cache[require.resolve('../dist/connection.js')];
const driver = connection.children.find((child) => child.exports.Redis);

exports.connect = createRedisLockProvider;
exports.driverVersion = require(`${dirname(driver.filename)}/../package.json`).version;
