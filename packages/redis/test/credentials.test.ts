import { readFileSync } from 'node:fs';
import { inspect } from 'node:util';
import { until } from '@anylock/conformance';
import { fencedCall, fencedSet } from '@anylock/redis';
import { certificateFor, freePort, makeCertificates } from '@anylock/testbed';
import ioredis from 'ioredis';
import iovalkey from 'iovalkey';
import * as redis6 from 'redis';
import * as redis4 from 'redis4';
import * as redis5 from 'redis5';
import { afterAll, describe, expect, test } from 'vitest';
import {
  expectHoldThroughReconnect,
  expectSameLocks,
  startNode,
  startSentinelOf,
  startSmallCluster,
} from './deployments.js';
import { openThrowAwayRedis as connect, failure, openThrowAwayRedlock } from './support.js';

const files = certificateFor('localhost', makeCertificates());
const ca = readFileSync(files.ca);
const [cluster, ...nodes] = await Promise.all([
  startSmallCluster(files),
  ...[1, 2, 3].map(() => startNode(files)),
]);
const [single] = nodes;
const sentinel = await startSentinelOf(single, files);
await sentinel.call('ACL', 'SETUSER', 'ask', 'on', '>sesame', '+@all', '&*');
afterAll(() => Promise.all([cluster, sentinel, ...nodes].map((node) => node.stop())));

const at = ({ tlsPort }) => ({ host: 'localhost', port: tlsPort });
const URLS = {
  single: `rediss://localhost:${single.tlsPort}/2?tls.ca=${files.ca}`,
  cluster: `rediss+cluster://localhost:${cluster.tlsPort}?tls.ca=${files.ca}`,
  sentinel: `rediss+sentinel://localhost:${sentinel.tlsPort}/main/2?tls.ca=${files.ca}`,
  redlock: `redlocks://${nodes.map((node) => `localhost:${node.tlsPort}`)}?tls.ca=${files.ca}`,
};
const SERVERS = { single: [single], cluster: [cluster], sentinel: [single], redlock: nodes };

/** A user of its own, with one valid password at a time. */
async function newUser(kind) {
  const user = {
    username: crypto.randomUUID(),
    password: '',
    async rotate() {
      const [old, next] = [user.password, crypto.randomUUID()];
      const set = (...rules) =>
        Promise.all(SERVERS[kind].map((node) => node.call('ACL', 'SETUSER', user.username, ...rules)));
      await set('on', `>${next}`, '~*', '&*', '+@all');
      user.password = next;
      user.onRotation?.();
      if (old) await set(`<${old}`);
    },
    onRotation: undefined,
  };
  await user.rotate();
  return user;
}

async function expectHoldThroughRotation(kind, user, locks) {
  const lock = await locks.acquire(user.username);
  await using rival = await (kind === 'redlock' ? openThrowAwayRedlock : connect)(URLS[kind], { ttl: 6000 });
  expect(await rival.tryAcquire(user.username)).toBeNull();
  await user.rotate();
  await expectHoldThroughReconnect(locks, lock, SERVERS[kind], user.username);
}

describe.concurrent('credentials', () => {
  test.for(Object.keys(URLS))('a hold outlives a rotation and a reconnect: %s', async (kind) => {
    const user = await newUser(kind);
    const open = kind === 'redlock' ? openThrowAwayRedlock : connect;
    await using locks = await open(URLS[kind], { ttl: 6000, credentials: async () => ({ ...user }) });
    await expectHoldThroughRotation(kind, user, locks);
  });

  test("the user name defaults to the URL's, and the URL's password is not used", async () => {
    const { username, password } = await newUser('single');
    const url = `redis://${username}:stale@${single.address}`;
    await using locks = await connect(url, { credentials: () => ({ password }) });
    expect(await locks.tryAcquire(username)).not.toBeNull();
  });

  test('a function that fails once is asked again', async () => {
    const user = await newUser('single');
    let calls = 0;
    const credentials = async () => (calls++ === 0 ? Promise.reject(new Error('throttled')) : { ...user });
    await using locks = await connect(single.url, { credentials, lazy: true });
    expect((await locks.acquire(user.username)).held).toBe(true);
  });

  test.for([
    [
      'throws',
      () => Promise.reject(new Error('no role')),
      /^refused: The credentials function failed: no role/,
    ],
    ['never answers', () => new Promise(() => {}), /^refused: .*credentials/],
    ['gives the wrong shape', () => 'hunter2', /^LOCK_INVALID: .*must return/],
    ['gives a wrong password', () => ({ username: 'nobody', password: 'hunter2' }), /^refused: .*log-in/],
  ])('a function that %s is no outage, and shows no password', async ([, credentials, message]) => {
    const error = await connect(single.url, { credentials, timeout: 2000 }).catch((thrown) => thrown);
    expect(await failure(Promise.reject(error))).toMatch(message);
    expect(inspect(error, { depth: null, showHidden: true })).not.toContain('hunter2');
  });
});

/** Each makes a client for a user, and follows that user's rotations in the way of its library. */
function ioClients({ Redis, Cluster }) {
  const follow = (user, client, options) => {
    user.onRotation = () => Object.assign(options, { password: user.password });
    return client;
  };
  const common = ({ username, password }) => ({ username, password, tls: { ca, servername: 'localhost' } });
  return {
    single(user, extra) {
      const client = new Redis({ ...at(single), ...common(user), db: 2, lazyConnect: true, ...extra });
      return follow(user, client, client.options);
    },
    cluster(user, extra) {
      const client = new Cluster([at(cluster)], { redisOptions: common(user), lazyConnect: true, ...extra });
      return follow(user, client, client.options.redisOptions);
    },
    sentinel(user, extra) {
      const sentinels = { sentinels: [at(sentinel)], name: 'main', sentinelTLS: { ca } };
      const login = { sentinelUsername: 'ask', sentinelPassword: 'sesame', enableTLSForSentinelMode: true };
      const client = new Redis({
        ...sentinels,
        ...login,
        ...common(user),
        db: 2,
        lazyConnect: true,
        ...extra,
      });
      return follow(user, client, client.options);
    },
  };
}

function nodeClients({ createClient, createCluster, createSentinel }) {
  const socket = () => ({ tls: true, ca, servername: 'localhost' });
  const login = (user) => {
    const credentials = async () => ({ username: user.username, password: user.password });
    if (createSentinel) return { credentialsProvider: { type: 'async-credentials-provider', credentials } };
    return { username: user.username, password: user.password };
  };
  const follow = (user, options) => {
    if (!createSentinel) user.onRotation = () => Object.assign(options, { password: user.password });
    return options;
  };
  const url = ({ tlsPort }) => `rediss://localhost:${tlsPort}`;
  return {
    single(user, extra) {
      const client = createClient({ url: `${url(single)}/2`, socket: socket(), ...login(user), ...extra });
      follow(user, client.options);
      return client;
    },
    cluster: (user, extra) =>
      createCluster({
        rootNodes: [{ url: url(cluster) }],
        defaults: follow(user, { socket: socket(), ...login(user) }),
        ...extra,
      }),
    ...(createSentinel && {
      sentinel: (user, extra) =>
        createSentinel({
          name: 'main',
          sentinelRootNodes: [at(sentinel)],
          sentinelClientOptions: { username: 'ask', password: 'sesame', socket: socket() },
          nodeClientOptions: { database: 2, socket: socket(), ...login(user) },
          ...extra,
        }),
    }),
  };
}

const LIBRARIES = {
  ioredis: ioClients(ioredis),
  iovalkey: ioClients(iovalkey),
  'node-redis 4': nodeClients(redis4),
  'node-redis 5': nodeClients(redis5),
  'node-redis 6': nodeClients(redis6),
};
const CLIENTS = Object.entries(LIBRARIES).flatMap(([library, kinds]) =>
  Object.keys(kinds).map((kind) => [library, kind]),
);

const HIDDEN = ['node-redis 5', 'sentinel'];
const READABLE = CLIENTS.filter((client) => String(client) !== String(HIDDEN));

async function connected(client) {
  await client.on('error', () => {}).connect();
  return { client, [Symbol.asyncDispose]: async () => (client.destroy ?? client.disconnect).call(client) };
}

describe.concurrent("the application's client", () => {
  test.for(READABLE)(
    'leads to the same locks as a URL, and is read afresh: %s, %s',
    async ([library, kind]) => {
      const user = await newUser(kind);
      const client = LIBRARIES[library][kind](user);
      await using locks = await connect(client, { ttl: 6000 });
      await expectHoldThroughRotation(kind, user, locks);
      expect(client.isOpen ?? client.status !== 'wait').toBe(false);
    },
  );

  test('clients of three libraries can be the nodes of Redlock', async () => {
    const clients = [
      redis6.createClient({ socket: { host: '127.0.0.1', port: nodes[0].port } }),
      new iovalkey.Redis(nodes[1].url, { lazyConnect: true }),
      new ioredis.Redis(nodes[2].url, { lazyConnect: true }),
    ];
    await expectSameLocks(clients, URLS.redlock, openThrowAwayRedlock);
  });

  test("a node-redis client's log-in may be in its URL, or come from a stream", async () => {
    const { username, password } = await newUser('single');
    await expectSameLocks(redis6.createClient({ url: `redis://${username}:${password}@${single.address}` }));
    const wrong = redis6.createClient({ url: `redis://${username}:wrong@${single.address}` });
    expect(await failure(connect(wrong))).toMatch(/^refused: .*log-in/);

    let [subscribed, disposed] = [0, 0];
    const subscribe = async () => {
      subscribed++;
      return [{ username, password }, { dispose: () => disposed++ }];
    };
    const credentialsProvider = { type: 'streaming-credentials-provider', subscribe };
    await using _ = await connect(redis6.createClient({ url: single.url, credentialsProvider }));
    expect(await single.call('CLIENT', 'KILL', 'USER', username)).toBeGreaterThan(0);
    await until('each subscription has ended', () => subscribed === disposed);
  });

  test("a client's TLS is verified as its own library would", async () => {
    const url = `rediss://localhost:${single.tlsPort}`;
    const clients = [
      redis6.createClient({ url }),
      redis6.createCluster({ rootNodes: [{ url }] }),
      new iovalkey.Redis(url, { lazyConnect: true }),
      new ioredis.Cluster([url], { lazyConnect: true, redisOptions: { tls: undefined } }),
    ];
    for (const client of clients) expect(await failure(connect(client))).toMatch(/^refused: The certificate/);
  });

  test.for([
    ['iovalkey', 'natMap'],
    ['node-redis 6', 'nodeAddressMap'],
  ])("%s's %s is obeyed", async ([library, option]) => {
    for (const [kind, node] of Object.entries({ cluster, sentinel: single })) {
      const map = { [node.secure]: { host: '127.0.0.1', port: await freePort() } };
      const client = LIBRARIES[library][kind](await newUser(kind), { [option]: map });
      expect(await failure(connect(client))).toContain(`ECONNREFUSED 127.0.0.1:${map[node.secure].port}`);
    }
  });

  test('one that hides its settings is invalid', async () => {
    const pool = redis6.createClientPool({ url: single.url });
    expect(await failure(connect(pool))).toMatch(/^LOCK_INVALID: .*pool/);
    const hidden = LIBRARIES[HIDDEN[0]][HIDDEN[1]]({});
    expect(await failure(connect(hidden))).toMatch(/^LOCK_INVALID: .*Pass the URL/);
  });
});

describe.concurrent('a fenced write', () => {
  const holder = (token) => ({ name: 'a', token });

  async function expectFenced(client, key = crypto.randomUUID()) {
    await fencedSet(client, holder(2), key, 40);
    expect(await fencedCall(client, holder(2), 'INCRBY', key, 2)).toBe(42);
    expect(await failure(fencedSet(client, holder(1), key, 'late'))).toMatch(/^LOCK_LOST: .*token 2 has/);
    await fencedCall(client, holder(3), 'APPEND', key, Buffer.from('!'));
    expect(await fencedCall(client, holder(3), 'GET', key)).toBe('42!');
  }

  test.for(CLIENTS)('refuses an earlier holder: %s, %s', async ([library, kind]) => {
    await using own = await connected(LIBRARIES[library][kind](await newUser(kind)));
    await expectFenced(own.client);
    if (kind === 'cluster')
      expect(await failure(fencedSet(own.client, holder(1), 'a{}b', 'x'))).toMatch(
        /^LOCK_INVALID: .*hash tag/,
      );
  });

  test('works through a node-redis pool, and in legacy mode', async () => {
    await using pool = await connected(redis6.createClientPool({ url: single.url }));
    await expectFenced(pool.client);
    await using legacy = await connected(redis4.createClient({ url: single.url, legacyMode: true }));
    await expectFenced(legacy.client);
  });

  test.for(['single', 'cluster', 'sentinel'])(
    "meets another library's fence, whichever has a key prefix: %s",
    async (kind) => {
      const user = await newUser(kind);
      await using prefixed = await connected(LIBRARIES['node-redis 6'][kind](user, { keyPrefix: 'app:' }));
      await using plain = await connected(LIBRARIES.iovalkey[kind](user));
      await fencedSet(plain.client, holder(2), `app:${kind}`, 'later');
      expect(await failure(fencedSet(prefixed.client, holder(1), kind, 'late'))).toMatch(/^LOCK_LOST/);
    },
  );

  test('is invalid with anything but a client, since a queued command would not be checked', async () => {
    const io = new ioredis.Redis(single.url, { lazyConnect: true });
    const node = redis6.createClient({ url: single.url });
    const wrong = [
      null,
      single.url,
      { eval() {} },
      Promise.resolve(node),
      io.pipeline(),
      io.multi(),
      node.multi(),
    ];
    for (const client of wrong)
      expect(await failure(fencedSet(client, holder(1), 'key', 'x'))).toMatch(
        /^LOCK_INVALID: .*first argument/,
      );
  });
});
