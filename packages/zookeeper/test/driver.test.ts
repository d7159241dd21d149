import { createClient } from 'node-zookeeper-client';
import { describe, expect, test } from 'vitest';

describe('node-zookeeper-client still has the private parts that src/driver.ts uses', () => {
  const sessionId = Buffer.alloc(8, 1);
  const sessionPassword = Buffer.alloc(16, 2);
  const options = { sessionTimeout: 1234, sessionId, sessionPassword };
  const manager = Reflect.get(createClient('127.0.0.1:1/app', options), 'connectionManager');
  const jute = require('node-zookeeper-client/lib/jute/index.js');

  test('the version is the one that was read', () => {
    expect(require('node-zookeeper-client/package.json').version).toBe('1.1.3');
  });

  test("the connection manager shows the session, its counters and the client's settings", () => {
    expect(manager).toMatchObject({
      ...options,
      xid: 0,
      zxid: Buffer.alloc(8),
      credentials: [],
      connectTimeoutHandler: null,
      connectionStringParser: { connectionString: '127.0.0.1:1/app' },
    });
  });

  test.each([
    ['connect', /findNextServer.*\.socket = net\.connect.*connectTimeoutHandler.*'data'.*onSocketData/s],
    ['onSocketClosed', /this\.connect\(\)/],
    ['onSocketData', /watcherManager\.emit\(/],
    ['queue', /packetQueue\.push/],
  ])('%s goes through the parts that are replaced', (method, source) => {
    expect(String(manager[method])).toMatch(source);
  });

  test('requests can be made from their records', () => {
    const records = [
      'RequestHeader',
      'ExistsRequest',
      'GetDataRequest',
      'GetACLRequest',
      'GetChildren2Request',
    ];
    for (const record of records) expect(jute.protocol[record], record).toBeTypeOf('function');
    expect(jute).toMatchObject({ Request: expect.any(Function), TransactionRequest: expect.any(Function) });
    expect(jute.OP_CODES).toMatchObject({
      ...{ CREATE: 1, DELETE: 2, EXISTS: 3, GET_DATA: 4, SET_DATA: 5, GET_ACL: 6 },
      ...{ GET_CHILDREN2: 12, CHECK: 13, MULTI: 14, CLOSE_SESSION: -11 },
    });
  });
});
