import { createServer as createHttpServer } from 'node:http';
import { createServer, connect as dial } from 'node:net';
import { until } from '@anylock/conformance';
import { makeCertificates, startReplica } from '@anylock/testbed';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { expectSameLocks, listening, startNode, startSentinelOf, startSmallCluster } from './deployments.js';
import { openThrowAwayRedis as connect, failure, openThrowAwayRedlock, proxyTo, scoped } from './support.js';

const files = makeCertificates();
const ca = `tls.ca=${files.ca}`;
const [single, cluster] = await Promise.all([startNode(files), startSmallCluster(files)]);
const sentinel = await startSentinelOf(single, files);
afterAll(() => Promise.all([single, cluster, sentinel].map((node) => node.stop())));

/** The real server behind a proxy that may answer a request itself, and keeps all that it was sent. */
async function behind(node, answer = (_request: string): string | undefined => undefined) {
  const requests = [];
  const proxy = createServer((client) => {
    const server = dial(node.port, '127.0.0.1').on('error', () => {});
    server.pipe(client).on('close', () => server.destroy());
    client.on('data', (data) => {
      requests.push(String(data));
      const reply = answer(String(data));
      if (reply) client.write(`${reply}\r\n`);
      else server.write(data);
    });
  });
  return Object.assign(await listening(proxy), { requests });
}

describe.concurrent('the wrong kind of endpoint gets the fix', () => {
  const servers = { single, cluster, sentinel };
  test.for([
    ['', 'cluster', '', '+cluster'],
    ['', 'cluster', '/1', '+cluster'],
    ['', 'sentinel', '', '+sentinel'],
    ['', 'sentinel', '/1', '+sentinel'],
    ['+cluster', 'single', '', ''],
    ['+cluster', 'sentinel', '', '+sentinel'],
    ['+sentinel', 'single', '/main', ''],
    ['+sentinel', 'cluster', '/main', '+cluster'],
  ])('redis%s://%s%s, with TLS kept', async ([kind, server, path, fix]) => {
    const { address, secure } = servers[server];
    const plain = await failure(connect(`redis${kind}://${address}${path}`));
    expect(plain).toMatch(/^refused/);
    expect(plain.match(/\S+:\/\//g)).toEqual([`redis${fix}://`]);
    const overTls = await failure(connect(`rediss${kind}://${secure}${path}?${ca}`));
    expect(overTls.match(/\S+:\/\//g)).toEqual([`rediss${fix}://`]);
  });

  test('a Cluster node that refuses INFO, and sends the keys elsewhere', async () => {
    await using proxy = await behind(single, (request) => {
      if (request.includes('\r\ninfo\r\n')) return "-ERR unknown command 'info'";
      return request.includes('\r\neval') ? `-MOVED 1 ${cluster.address}` : undefined;
    });
    expect(await failure(connect(`redis://${proxy.address}`))).toMatch(/^refused: .*redis\+cluster:\/\//);
  });

  test('no refusal of a URL with TLS suggests one without', async () => {
    const outcomes = await Promise.all([
      failure(connect(`rediss://${single.secure},${sentinel.secure}`)),
      failure(connect(`redis://${single.secure}?tls=true&cluster=true`)),
      failure(connect(`valkeys://${single.secure}?sentinels=${sentinel.secure}`)),
      failure(openThrowAwayRedlock(`redlocks://${single.secure}`)),
      failure(openThrowAwayRedlock(`rediss://${single.secure}`)),
    ]);
    for (const outcome of outcomes) {
      expect(outcome).toMatch(/^LOCK_INVALID: .*s(\+\w+)?:\/\//);
      expect(outcome).not.toMatch(/\b(redis|redlock)(\+\w+)?:\/\//);
    }
  });

  test('a TLS port behind a URL without TLS', async () => {
    expect(await failure(connect(`redis://${single.secure}`))).toMatch(/^refused: .*only TLS.*rediss:\/\//);
    expect(await failure(connect(`redis+cluster://:secret@${cluster.secure}`))).toMatch(
      /^refused: .*only TLS.*rediss\+cluster:\/\//,
    );
  });

  test('a plain port behind a URL with TLS, which never sees the password', async () => {
    await using proxy = await behind(single);
    const outcome = await failure(connect(`rediss://:hunter2@${proxy.address}`));
    expect(outcome).toMatch(/^refused: .*without TLS\. Use the server's TLS port/);
    expect(proxy.requests.join()).not.toContain('hunter2');
  });

  test('a web server', async () => {
    await using web = await listening(createHttpServer());
    expect(await failure(connect(`redis://${web.address}`))).toMatch(/^refused: .*not as Redis/);
  });

  test('a reader endpoint', async () => {
    await using master = await startNode(undefined, 'repl-diskless-sync-delay 0');
    await using replica = scoped(await startReplica(master));
    expect(await failure(connect(replica.url))).toMatch(/^refused: .*is a replica.*primary endpoint/);
  });

  test.for(['redis', 'rediss'])(
    'but a %s:// address that is silent or hangs up is an outage',
    async (scheme) => {
      await using proxy = await proxyTo(single);
      for (const fault of ['silence', 'refuse']) {
        proxy[fault]();
        expect(await failure(connect(`${scheme}://127.0.0.1:${proxy.port}`, { timeout: 500 }))).toMatch(
          /^outage/,
        );
      }
    },
  );
});

describe.concurrent('a parameter that would change where locks live', () => {
  test('is obeyed where it is ours, or agrees with the URL', async () => {
    await expectSameLocks(
      `${single.url}?db=3`,
      `${single.url}/3?db=3&database=3&cluster=false&sslmode=disable`,
    );
    await expectSameLocks(`${single.url}?connectTimeout=1&name=web&maxRetriesPerRequest=3`, single.url);
  });

  test.for([
    'redis://H/1?db=2',
    'redis://H?db=1&db=2',
    'redis://H?DB=2',
    'redis://H?database=2',
    'redis://H?keyPrefix=app:',
    'redis://H?host=127.0.0.2',
    'redis://H?port=2',
    'redis://H?sentinels[0][host]=127.0.0.1',
    'redis://H?sentinelMasterId=main',
    'redis://H?cluster=true',
    'redis+sentinel://H/main?name=other',
    'redis+sentinel://H/main?master_name=other',
    'redis+cluster://H?addr=127.0.0.1:2',
    'redis+cluster://H?path=/no/such.sock',
    'redis+cluster://H?db=1',
  ])('is refused in %s', async (url) => {
    expect(await failure(connect(url.replace('H', single.address)))).toMatch(/^LOCK_INVALID/);
  });

  test('is refused for Redlock too', async () => {
    const url = `redlock://${single.address},${cluster.address},${sentinel.address}?database=2`;
    expect(await failure(openThrowAwayRedlock(url))).toMatch(/^LOCK_INVALID: .*"database"/);
  });

  test('any URL is either read with its TLS, database and password, or invalid with no password in the message', () => {
    const { readTarget } = require('../dist/config.js');
    const key = fc.oneof(
      fc.constantFrom('db', 'tls', 'ssl', 'name', 'family', 'tls.servername'),
      fc.string(),
    );
    const params = fc.array(fc.tuple(key, fc.oneof(fc.constantFrom('0', '2', 'false', 'true'), fc.string())));
    const scheme = fc.constantFrom('rediss', 'valkeys', 'rediss+sentinel');
    let read = 0;
    const property = fc.property(scheme, fc.string(), params, (scheme, suffix, params) => {
      const password = `hunter2${suffix}`;
      const path = scheme.includes('+') ? '/main/2' : '/2';
      const url = `${scheme}://:${encodeURIComponent(password)}@127.0.0.1${path}?${new URLSearchParams(params)}`;
      let target;
      try {
        target = readTarget(url);
      } catch (error) {
        expect(error).toMatchObject({
          code: 'LOCK_INVALID',
          message: expect.not.stringContaining('hunter2'),
        });
        return;
      }
      const endpoint = target.endpoint ?? target.login;
      expect({ db: endpoint.db, ...endpoint.login() }).toMatchObject({ db: 2, password, tls: {} });
      expect(endpoint.login().tls.rejectUnauthorized).toBeUndefined();
      read++;
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
    expect(read).toBeGreaterThan(50);
  });
});

describe.concurrent('what a service says in its own words', () => {
  const { Connection, patienceOf } = require('../dist/connection.js');
  const { readTarget } = require('../dist/config.js');
  const host = { timeout: 5000, renewTimeout: 5000 };

  test.for([
    "ERR command 'NAME' is not allowed",
    "ERR unknown subcommand 'NAME'",
    "ERR Unsupported command 'NAME'",
    "ERR Command is not available: 'NAME'",
    "ERR unknown command 'NAME', with args beginning with:",
  ])('an optional command that is refused with "%s" is done without', async (wording) => {
    await using proxy = await behind(single, (request) => {
      const [, name] = /^\*\d+\r\n\$\d+\r\n(info|subscribe|ping)\r\n/.exec(request) ?? [];
      return name && `-${wording.replace('NAME', name)}`;
    });
    await using locks = await connect(`redis://${proxy.address}`);
    expect(locks.guarantees).toMatchObject({ failover: 'none', wake: 'poll' });
    await expectSameLocks(`redis://${proxy.address}`, single.url);
  });

  test('so is WAIT in any wording, but an unknown error never costs the guarantee that INFO gives', async () => {
    await using proxy = await behind(single, () => '-ERR no upstream host');
    const connection = new Connection(readTarget(`redis://${proxy.address}`).endpoint, patienceOf(host));
    await connection.ready;
    expect(await connection.callIfAllowed('wait', 1, 1)).toBeUndefined();
    await expect(connection.callIfAllowed('info')).rejects.toThrow('no upstream host');
    connection.close();
  });

  test('a log-in that expires under an open connection is made again, and the call goes through', async () => {
    await single.call('ACL', 'SETUSER', 'token', 'on', 'nopass', '~*', '&*', '+@all');
    let expired = false;
    await using proxy = await behind(single, (request) => {
      if (request.includes('\r\nauth\r\n')) expired = false;
      return expired && request.includes('\r\nevalsha\r\n') ? '-NOAUTH Authentication required.' : undefined;
    });
    await using locks = await connect(`redis://token:x@${proxy.address}`);
    await locks.withLock('expiry', () => {});
    expired = true;
    await locks.withLock('expiry', () => {});
    await until('it has logged in again', () => !expired);
  });
});
