/* global jest */
require('./cases.cjs')(globalThis, jest, () => require('../../dist/index.js'));
