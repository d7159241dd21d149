import fc from 'fast-check';
import { ACL, createClient } from 'node-zookeeper-client';
import { describe, expect, test } from 'vitest';
import { Writer } from '../dist/bytes.js';
import { check, enqueue, FOR_ANYONE, remove, set } from '../dist/operations.js';
import { OP, writeOperations } from '../dist/records.js';

describe('node-zookeeper-client still has the private parts that src/driver.ts uses', () => {
  const sessionId = Buffer.alloc(8, 1);
  const sessionPassword = Buffer.alloc(16, 2);
  const options = { sessionTimeout: 1234, sessionId, sessionPassword };
  const manager = Reflect.get(createClient('127.0.0.1:1/app', options), 'connectionManager');

  test('the version is the one that was read', () => {
    expect(require('node-zookeeper-client/package.json').version).toBe('1.1.3');
  });

  test("the connection manager shows the session and the client's settings", () => {
    expect(manager).toMatchObject({
      ...options,
      zxid: Buffer.alloc(8),
      credentials: [],
      connectionStringParser: { connectionString: '127.0.0.1:1/app' },
    });
  });

  test.each([
    ['onSocketConnected', /this\.zxid.*this\.socket\.write.*this\.credentials/s],
    ['onSocketData', /STATES\.CONNECTING.*socket\.setTimeout/s],
    ['setState', /emit\('state'/],
  ])('%s goes through the parts that are replaced', (method, source) => {
    expect(String(manager[method])).toMatch(source);
  });
});

test("a write has the bytes that the driver's own records give it, however the buffer grows", () => {
  const jute = require('node-zookeeper-client/lib/jute/index.js');
  const text = fc.tuple(fc.string({ unit: 'grapheme', minLength: 1 }), fc.constantFrom(1, 3000));
  const steps = fc.array(
    text.map(([part, count]) => part.repeat(count)),
    { minLength: 1 },
  );
  const out = new Writer();
  fc.assert(
    fc.property(steps, (texts) => {
      writeOperations(
        out,
        texts.flatMap((it) => [enqueue(it, FOR_ANYONE, it), set(it, it, 7), remove(it), check(it, 3)]),
      );
      const theirs = texts.flatMap((path) => [
        { type: OP.CREATE, path, data: Buffer.from(path), acls: ACL.OPEN_ACL_UNSAFE, mode: 3 },
        { type: OP.SET_DATA, path, data: Buffer.from(path), version: 7 },
        { type: OP.DELETE, path, version: -1 },
        { type: OP.CHECK, path, version: 3 },
      ]);
      return out
        .take()
        .equals(new jute.Request(null, new jute.TransactionRequest(theirs)).toBuffer().subarray(4));
    }),
    { seed: 1, numRuns: 40 },
  );
});
