import { setImmediate as nextTurn } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { Failover } from '../src/failover.js';

function setUp(dialled = () => {}) {
  const host = { ttl: 30_000, renewTimeout: 5000, time: 0, now: () => host.time, proven() {} };
  const failover = new Failover(host, async () => dialled(), String);
  const connect = (server) => {
    const connection = { dialledAt: host.time, alive: true, end() {} };
    failover.met(connection, server, 0).reached(host.time);
  };
  connect('first');
  return { host, failover, connect };
}

test.for([
  ['grows up to its request with a later proof', 'first', false, 1000],
  ['does not grow with a proof of another server', 'second', false, 0],
  ['does not grow with a proof that found a hold-off', 'first', true, 0],
])('a lease %s', async ([, server, holdOff, from]) => {
  const { host, failover, connect } = setUp();
  host.time = 1000;
  const [, lease] = await failover.leased(async () => {});
  host.time = 2000;
  if (holdOff) failover.foundHoldOff();
  connect(server);
  expect([lease.from, lease.fromNow()]).toEqual([0, from]);
});

test('a round of renewals fails if its proof finds another server, so that it is repeated at once', async () => {
  const { host, failover, connect } = setUp(() => Promise.resolve().then(() => connect('second')));
  host.time = 10_000;
  await expect(failover.proveForRound()).rejects.toThrow('another server');
});

test('a renewal late in a long round asks for a newer proof, and does not wait for it', () => {
  const dialled = vi.fn();
  const { host, failover } = setUp(dialled);
  host.time = 4000;
  expect([failover.proveForRenewal(), dialled.mock.calls.length]).toEqual([undefined, 1]);
});

test('a dial that failed is not repeated for each request of a round', async () => {
  const dialled = vi.fn(() => Promise.reject(new Error('too many connections')));
  const { host, failover } = setUp(dialled);
  for (host.time of [4000, 4100, 6900, 7100]) {
    failover.proveForRenewal();
    await nextTurn();
  }
  expect(dialled).toHaveBeenCalledTimes(2);
});

/** Three idle connections to a server that refuses more. `meanwhile` runs during each refused dial. */
function onFullServer(meanwhile, message = 'too many connections') {
  const connections = [];
  const host = { ttl: 30_000, renewTimeout: 5000, time: 0, now: () => host.time, proven() {} };
  const refused = async () => {
    meanwhile(connections, connect);
    throw new Error(message);
  };
  const failover = new Failover(host, refused, String);
  const connect = () => {
    const connection = { dialledAt: 0, alive: true, idle: true, end: () => (connection.alive = false) };
    connections.push(connection);
    failover.met(connection, 'first', 0);
  };
  for (let count = 0; count < 3; count++) connect();
  return async () => {
    host.time += 10_000;
    await expect(failover.prove(0)).rejects.toThrow(message);
    return connections.map(({ alive }) => alive);
  };
}

describe('on a full server, a provider gives up', () => {
  test('a connection to PgBouncer too', async () => {
    const openAfterRefusal = onFullServer(() => {}, 'no more connections allowed (max_client_conn)');
    expect(await openAfterRefusal()).toEqual([false, true, true]);
  });

  test('its oldest idle connection, but never its last', async () => {
    const openAfterRefusal = onFullServer(() => {});
    expect(await openAfterRefusal()).toEqual([false, true, true]);
    expect(await openAfterRefusal()).toEqual([false, false, true]);
    expect(await openAfterRefusal()).toEqual([false, false, true]);
  });

  test('no connection that is in use', async () => {
    const openAfterRefusal = onFullServer((connections) => (connections[0].idle = false));
    expect(await openAfterRefusal()).toEqual([true, false, true]);
  });

  test('no second connection beside a spare one that has just ended, until it is refused again', async () => {
    const openAfterRefusal = onFullServer((connections) => connections[2].end());
    expect(await openAfterRefusal()).toEqual([true, true, false]);
    expect(await openAfterRefusal()).toEqual([false, true, false]);
  });

  test('a connection if a new one of its own has taken the room that another left', async () => {
    const openAfterRefusal = onFullServer((connections, connect) => {
      connections[2].end();
      connect();
    });
    expect(await openAfterRefusal()).toEqual([false, true, false, true]);
  });
});
