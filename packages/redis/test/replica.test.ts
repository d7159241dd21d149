import { setTimeout as sleep } from 'node:timers/promises';
import { FaultProxy, until } from '@anylock/conformance';
import type { Lock, LockProvider } from '@anylock/core';
import { diagnose } from '@anylock/core/adapter';
import { MovableAddress, MovableRedis, RedisNode, releasedModule, startReplica } from '@anylock/testbed';
import { expect, test, vi } from 'vitest';
import {
  openThrowAwayRedis as connect,
  expectToldFirst,
  failure,
  holdOffsOf,
  openThrowAwayRedlock,
  proxyTo,
  scoped,
  settledNode,
  untilSettled,
} from './support.js';

// These tests do little but wait.
vi.setConfig({ maxConcurrency: 12 });

const released = require(await releasedModule()).connect;

const PROMPT_SYNC = 'repl-diskless-sync-delay 0';
const MARKER = 'anylock:{db}:marker';
/** Well above every fixed time in the adapter. */
const TTL = 10_000;

async function startPair() {
  const pair = scoped(await MovableRedis.start());
  await untilSettled(pair.master, pair.replica);
  return pair;
}

async function untilReplicated({ replica }: MovableRedis, { name }: Lock): Promise<void> {
  await until('the replica has the claim', () => replica.call('EXISTS', `anylock:{db}:lock:${name}`));
}

/** Fails as soon as the holder has lost its lock. */
async function holdThrough(rounds: number, locks: LockProvider, holder: Lock): Promise<void> {
  let renewals = 0;
  locks.on('renewed', () => renewals++);
  await until('it is renewed or lost', () => renewals >= rounds || !holder.held, 60_000);
  expect(holder.signal.reason).toBeUndefined();
}

/** Each provider takes one name again and again. Notes overlaps, tokens out of order, and the longest pause. */
function takeTurns(providers: readonly LockProvider[], name = 'turns') {
  const stop = new AbortController();
  const seen = { faults: [] as string[], longestPause: 0, grants: providers.map(() => 0) };
  const inside = new Set<Lock>();
  // Counted in ticks, so that time in which this process did not run is left out.
  let awake = 0;
  const clock = setInterval(() => {
    awake += 100;
  }, 100);
  let last = { at: awake, token: 0 };
  const loops = providers.map(async (locks, index) => {
    const turn = async (lock: Lock): Promise<void> => {
      if ([...inside].some((other) => other.held)) seen.faults.push('two holders');
      if (lock.token <= last.token) seen.faults.push('a token fell');
      seen.longestPause = Math.max(seen.longestPause, awake - last.at);
      last = { at: awake, token: lock.token };
      seen.grants[index]++;
      inside.add(lock);
      await sleep(30);
      inside.delete(lock);
    };
    while (!stop.signal.aborted)
      await locks.withLock(name, turn, { signal: stop.signal }).catch(() => sleep(10));
  });
  return Object.assign(seen, {
    async untilEachHasTurns(): Promise<void> {
      const before = [...seen.grants];
      await until('each has had turns', () => seen.grants.every((n, at) => n > before[at] + 2), 40_000);
    },
    async [Symbol.asyncDispose](): Promise<void> {
      stop.abort();
      clearInterval(clock);
      await Promise.all(loops);
    },
  });
}

test.concurrent.for<[string, (pair: MovableRedis) => Promise<unknown>]>([
  ['is shut down', (pair) => pair.replica.daemon.stop('SIGTERM')],
  ['stalls', async (pair) => pair.replica.daemon.freeze()],
  [
    'is replaced',
    (pair) =>
      pair.replica
        .stop()
        .then(() => sleep(3000))
        .then(pair.faults['replaced replica']),
  ],
  ['stops acknowledging', async (pair) => pair.stallReplication()],
])('a master whose replica %s loses no lock, and grants on', async ([, strike]) => {
  await using pair = await startPair();
  await using locks = await connect(pair.url, { ttl: TTL });
  await using other = await connect(pair.url);
  const holdOffs = [holdOffsOf(locks), holdOffsOf(other)];
  const holder = await locks.acquire('a');
  await using turns = takeTurns([locks, other]);
  await turns.untilEachHasTurns();
  await strike(pair);
  await using newcomer = await connect(pair.url);
  expect(await newcomer.tryAcquire('b')).not.toBeNull();
  await holdThrough(4, locks, holder);
  await holder.release();
  await turns.untilEachHasTurns();
  expect(holdOffs.flat()).toEqual([]);
  expect(turns.faults).toEqual([]);
  expect(turns.longestPause).toBeLessThan(2000);
});

test.concurrent.for([
  ['equal ttls', '127.0.0.1', [TTL, TTL, TTL]],
  ['mixed ttls', '127.0.0.1', [3000, 6000, TTL]],
  ['a host name', 'localhost', [TTL, 6000, TTL]],
] as const)('all providers leave a replaced master that runs on, with %s', async ([, host, ttls]) => {
  await using pair = await startPair();
  const url = `redis://${host}:${pair.address.port}?family=4`;
  await using first = await connect(url, { ttl: ttls[0] });
  await using second = await connect(url, { ttl: ttls[1] });
  await using third = await connect(url, { ttl: ttls[2] });
  await using _idle = await connect(url, { ttl: 86_400_000 });
  await using turns = takeTurns([first, second, third]);
  await turns.untilEachHasTurns();
  const old = pair.master;
  await pair.promote();
  await using newcomer = await connect(url, { ttl: 3000 });
  await newcomer.withLock('turns', () => {});
  await turns.untilEachHasTurns();
  expect(turns.faults).toEqual([]);
  expect(pair.address.connectionsTo(old.port)).toBe(0);
  expect(turns.longestPause).toBeLessThan(TTL + 3000);
});

test.concurrent('the hold-off counts from when the address moves, however long after the promotion', async () => {
  await using pair = await startPair();
  await using route = await proxyTo(pair.master);
  await using locks = await connect(route.url, { ttl: 6000 });
  await pair.promote();
  await using _follower = scoped(await startReplica(pair.master));
  const holder = await locks.acquire('a');
  await holdThrough(4, locks, holder);
  route.refuse();
  await using rival = await connect(pair.url, { ttl: 2000 });
  await expectToldFirst(holder, rival);
});

test.concurrent("a replica that takes the promoted one's place is no evidence", async () => {
  await using pair = await startPair();
  await using locks = await connect(pair.url, { ttl: 60_000 });
  await locks.withLock('a', () => {});
  const old = pair.master;
  await pair.promote();
  await using _standIn = scoped(await startReplica(old));
  await until(
    'it has moved',
    async () => /promoted/.test(await failure(locks.tryAcquire('a').then((lock) => lock?.release()))),
    5000,
  );
});

test.concurrent('a replica that is promoted before any client has seen it is no surprise', async () => {
  await using master = await settledNode(PROMPT_SYNC);
  await using replica = scoped(await startReplica(master));
  await replica.call('REPLICAOF', 'NO', 'ONE');
  const address = await MovableAddress.start(master.port);
  await using _ = scoped({ stop: () => address.close() });
  await using locks = await connect(`redis://127.0.0.1:${address.port}`, { ttl: TTL });
  const holder = await locks.acquire('a');
  address.moveTo(replica.port);
  await using rival = await connect(replica.url, { ttl: TTL });
  await expectToldFirst(holder, rival);
});

test.concurrent('a holder that reaches neither the new master nor a replica of the old one is told first', async () => {
  await using pair = await startPair();
  await using locks = await connect(pair.url, { ttl: TTL });
  await until('the replica has the ttl', async () =>
    String(await pair.replica.call('HKEYS', MARKER)).includes('ttl:'),
  );
  pair.stallReplication();
  const holder = await locks.acquire('a');
  await using nowhere = await proxyTo(pair.master);
  nowhere.silence();
  await pair.promote();
  pair.address.moveTo(nowhere.port);
  await using rival = await connect(pair.master.url, { ttl: 2000 });
  await expectToldFirst(holder, rival);
});

test.concurrent('a replaced master gives a waiter with a long ttl no lock whose holder has moved on', async () => {
  await using pair = await startPair();
  const old = pair.master;
  const lagging = await MovableAddress.start(old.port);
  await using _ = scoped({ stop: () => lagging.close() });
  await using nowhere = await proxyTo(old);
  nowhere.refuse();
  await using patient = await connect(`redis://127.0.0.1:${lagging.port}`, { ttl: 600_000, timeout: 2000 });
  await patient.acquire('warm');
  await using locks = await connect(pair.url, { ttl: 5000 });
  const holder = await locks.acquire('a');
  await untilReplicated(pair, holder);
  lagging.moveTo(nowhere.port);
  await pair.promote();
  pair.address.dropConnections();
  await until(
    'it has lapsed on the old master',
    async () => !(await old.call('EXISTS', 'anylock:{db}:lock:a')),
  );
  expect(await failure(patient.tryAcquire('a'))).toMatch(/^outage/);
  expect(holder.held).toBe(true);
});

test.concurrent('a holder whose claim reached the replica keeps its hold through the move', async () => {
  await using pair = await startPair();
  await using locks = await connect(pair.url, { ttl: 6000 });
  const holder = await locks.acquire('a');
  await untilReplicated(pair, holder);
  const old = pair.master;
  await pair.promote();
  await holdThrough(4, locks, holder);
  expect(pair.address.connectionsTo(old.port)).toBe(0);
  await holder.release();
});

test.concurrent('an old master that the address comes back to holds off, even for a newcomer', async () => {
  await using pair = await startPair();
  const old = pair.master;
  let { port } = old;
  const route = await FaultProxy.start(async () => ({ host: '127.0.0.1', port }));
  await using _ = scoped({ stop: () => route.close() });
  await using locks = await connect(`redis://127.0.0.1:${route.port}`, { ttl: 6000 });
  await pair.promote();
  port = pair.master.port;
  await until('it has moved', async () => {
    // A provider that has gone to rest has no connection on which to mark the old master.
    await locks.inspect('a');
    return (await pair.master.info('pubsub_channels')) === '1';
  });
  const holder = await locks.acquire('a');
  route.refuse();
  await using rival = await connect(old.url, { ttl: 6000 });
  expect(await failure(rival.tryAcquire('a'))).toMatch(/^refused: .*in use again/);
  await expectToldFirst(holder, rival);
});

test.concurrent('providers follow an address to a server that never was a replica, and hold it off', async () => {
  await using blue = await settledNode();
  await using green = await settledNode();
  const address = await MovableAddress.start(blue.port);
  await using _ = scoped({ stop: () => address.close() });
  await using locks = await connect(`redis://127.0.0.1:${address.port}`, { ttl: TTL });
  await locks.acquire('b');
  address.moveTo(green.port);
  await until('it has moved', () => green.call('EXISTS', MARKER));
  await using rival = await connect(green.url, { ttl: 2000 });
  expect(await failure(rival.tryAcquire('a'))).toMatch(/^refused: .*place of another server/);
});

test.concurrent('a Redlock provider leaves a replaced node', async () => {
  await using pair = await startPair();
  await using second = await settledNode();
  await using dead = await proxyTo(second);
  dead.refuse();
  await using locks = await openThrowAwayRedlock([pair.url, second.url, dead.url], { ttl: TTL });
  await locks.withLock('a', () => {});
  const old = pair.master;
  await pair.promote();
  await until('it has moved', () => pair.address.connectionsTo(old.port) === 0);
  await until('it says why it waits', async () =>
    /node that has been promoted/.test(await failure(locks.tryAcquire('a'))),
  );
  await locks.withLock('a', () => {});
});

test.concurrent('a provider that has worked waits while its address leads to a replica', async () => {
  await using pair = await startPair();
  await using locks = await connect(pair.url, { timeout: 2000 });
  await locks.withLock('a', () => {});
  pair.address.moveTo(pair.replica.port);
  pair.address.dropConnections();
  const call = failure(locks.withLock('a', () => {}));
  await sleep(3000);
  pair.address.moveTo(pair.master.port);
  expect(await call).toBe('no failure');
});

test.concurrent('a master whose replicas all acknowledge needs no new connection', async () => {
  await using pair = await startPair();
  await using locks = await connect(pair.url, { ttl: TTL, timeout: 20_000 });
  const holder = await locks.acquire('a');
  await holdThrough(1, locks, holder);
  await pair.master.call('ACL', 'SETUSER', 'default', 'resetpass', '>changed');
  await holdThrough(4, locks, holder);
  await holder.release();
});

test.concurrent('a replica that has long been gone is written off', async () => {
  await using pair = await startPair();
  await pair.replica.stop();
  await until('the master is alone', async () => (await pair.master.info('connected_slaves')) === '0');
  await (await connect(pair.url)).close();
  await pair.master.call('HINCRBY', MARKER, 'steadySince', -3_600_000);
  await using locks = await connect(pair.url, { ttl: TTL, timeout: 20_000 });
  const holder = await locks.acquire('a');
  await pair.master.call('ACL', 'SETUSER', 'default', 'resetpass', '>changed');
  await holdThrough(4, locks, holder);
  await holder.release();
});

test.concurrent('the released version holds off for the ttls that this one records, and the other way round', async () => {
  const meet = async (hold: typeof connect, ask: typeof connect): Promise<void> => {
    await using pair = await startPair();
    await using route = await proxyTo(pair.master);
    await using locks = await hold(route.url, { ttl: 8000 });
    await untilReplicated(pair, await locks.acquire('b'));
    const holder = await locks.acquire('a');
    route.refuse();
    await pair.promote();
    await pair.master.call('DEL', 'anylock:{db}:lock:a');
    await using rival = await ask(pair.url, { ttl: 2000 });
    await expectToldFirst(holder, rival);
  };
  await Promise.all([meet(connect, released), meet(released, connect)]);
});

test.concurrent('a promoted replica that missed the grant holds off until the holder is told', async () => {
  await using pair = await startPair();
  await using locks = await connect(pair.master.url, { ttl: TTL, replicaAck: false });
  await until('the replica has the marker', () => pair.replica.call('EXISTS', MARKER));
  pair.stallReplication();
  const holder = await locks.acquire('a');
  await pair.master.stop();
  await pair.promote();
  await using rival = await connect(pair.url, { ttl: 2000 });
  expect(await failure(rival.tryAcquire('a'))).toMatch(/^refused: .*promoted from a replica/);
  await expectToldFirst(holder, rival);
});

test.concurrent('a promoted replica that missed the marker too holds off', async () => {
  await using pair = await startPair();
  pair.stallReplication();
  await using locks = await connect(pair.master.url, { ttl: TTL });
  const holder = await locks.acquire('a');
  await pair.master.stop();
  await pair.promote();
  await using rival = await connect(pair.url, { ttl: TTL });
  await expectToldFirst(holder, rival);
});

test.concurrent('with replicaAck off, a hold needs no evidence, and verify says so', async () => {
  await using pair = await startPair();
  await using locks = await connect(`${pair.url}?lock.replicaAck=false`, { ttl: 3000 });
  expect((await diagnose(locks)).findings.map(({ fix }) => fix)).toContain('Remove lock.replicaAck=false.');
  const holder = await locks.acquire('a');
  await pair.replica.stop();
  pair.address.moveTo(pair.replica.port);
  await holdThrough(4, locks, holder);
  await holder.release();
});

test.concurrent('a done-mark has reached the replica when runOnce returns', async () => {
  await using master = await settledNode(PROMPT_SYNC);
  await using link = await proxyTo(master);
  await using replica = scoped(await RedisNode.start({ config: [`replicaof 127.0.0.1 ${link.port}`] }));
  await until('the replica is in step', async () => (await master.info('slave0'))?.includes('online'));
  await using locks = await connect(master.url);
  await until('the replica has the marker', () => replica.call('EXISTS', MARKER));
  link.delay(100);
  await locks.runOnce('job', () => {}, { remember: 60_000 });
  expect(await replica.call('EXISTS', 'anylock:{db}:done:job')).toBe(1);
});

test.concurrent('without strict, a new namespace does not hold off on a master that was promoted long ago', async () => {
  await using first = await settledNode(PROMPT_SYNC);
  await using promoted = scoped(await startReplica(first));
  await promoted.call('REPLICAOF', 'NO', 'ONE');
  await using _replica = scoped(await startReplica(promoted));
  await until('that is a ttl ago', async () =>
    /age=[3-9]/.test(await promoted.call('CLIENT', 'LIST', 'TYPE', 'replica')),
  );
  await using locks = await connect(promoted.url, { ttl: 2000 });
  const holdOffs = holdOffsOf(locks);
  await locks.withLock('a', () => {});
  expect(holdOffs).toEqual([]);
});

test.concurrent('a replica that missed the whole namespace holds off, however long ago it was promoted', async () => {
  await using first = await settledNode(PROMPT_SYNC);
  await using promoted = scoped(await startReplica(first));
  await promoted.call('REPLICAOF', 'NO', 'ONE');
  await using _replica = scoped(await startReplica(promoted));
  await until('that is a ttl ago', async () =>
    /age=[6-9]/.test(await promoted.call('CLIENT', 'LIST', 'TYPE', 'replica')),
  );
  await using route = await proxyTo(first);
  await using locks = await connect(route.url, { ttl: 4000 });
  const holder = await locks.acquire('a');
  route.refuse();
  await using rival = await connect(promoted.url, { ttl: 4000, strict: true });
  await expectToldFirst(holder, rival);
});

test.concurrent('a replica that missed the waking of a resting provider holds off for its ttl', async () => {
  await using pair = await startPair();
  await using route = await proxyTo(pair.master);
  await using locks = await connect(route.url, { ttl: 4000, timeout: 2000 });
  await using busy = await connect(pair.master.url, { ttl: 1000 });
  await until(
    'the record of the resting provider has lapsed',
    async () => {
      await busy.check();
      const fields = String(await pair.replica.call('HKEYS', MARKER));
      return fields.includes('ttl:1000') && !fields.includes('ttl:4000');
    },
    40_000,
  );
  pair.stallReplication();
  const holder = await locks.acquire('a');
  route.refuse();
  await pair.promote();
  await using rival = await connect(pair.url, { ttl: 1000 });
  await expectToldFirst(holder, rival);
});

test.concurrent('a replica that missed an adoption allows no second one, but honours a later ticket', async () => {
  await using pair = await startPair();
  await using locks = await connect(pair.master.url, { ttl: 4000, timeout: 2000 });
  const survivor = await locks.acquire('b');
  const ticket = await (await locks.acquire('a')).detach({ ttl: '1h' });
  await until('the replica has the detached claim', async () =>
    String(await pair.replica.call('HKEYS', 'anylock:{db}:lock:a')).includes('detached'),
  );
  pair.stallReplication();
  const adopted = await locks.adopt(ticket);
  await pair.master.stop();
  await pair.promote();
  await using other = await connect(pair.url, { ttl: 4000 });
  await other.withLock(survivor.name, () => {});
  await expect(other.adopt(ticket)).rejects.toMatchObject({ code: 'LOCK_LOST' });
  await expectToldFirst(adopted, other);
  await (await other.adopt(await (await other.acquire('a')).detach({ ttl: '1h' }))).release();
});

test.concurrent('a URL that leads to a replica is refused, and is no outage', async () => {
  await using master = scoped(await RedisNode.start({ config: [PROMPT_SYNC] }));
  await using replica = scoped(await startReplica(master));
  expect(await failure(connect(replica.url))).toMatch(/^refused: .*is a replica/);
});
