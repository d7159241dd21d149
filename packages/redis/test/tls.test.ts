import { copyFileSync, readFileSync, rmSync } from 'node:fs';
import { connect as dial } from 'node:net';
import { createServer } from 'node:tls';
import { certificateFor, makeCertificates, scratchFolder } from '@anylock/testbed';
import { afterAll, describe, expect, test } from 'vitest';
import { anylock } from '../../cli/test/command.js';
import {
  expectHoldThroughReconnect,
  expectSameLocks,
  listening,
  startNode,
  startSentinelOf,
  startSmallCluster,
} from './deployments.js';
import { openThrowAwayRedis as connect, failure, openThrowAwayRedlock } from './support.js';

const files = makeCertificates();
const named = certificateFor('localhost', files);
const stranger = certificateFor('other.test', files);
const selfSigned = certificateFor('self.test');
const ca = `tls.ca=${files.ca}`;
const UNTRUSTED = /^refused: The certificate .* is not trusted.*tls\.ca/;

const [node, namedNode, strangeNode] = await Promise.all(
  [files, named, stranger].map((own) => startNode(own)),
);
afterAll(() => Promise.all([node, namedNode, strangeNode].map((each) => each.stop())));

describe.concurrent('one server', () => {
  test('a private authority is trusted only when it is given, and an unknown one is no outage', async () => {
    for (const url of [
      `rediss://${node.secure}`,
      `redis://${node.secure}?ssl=true`,
      `valkeys://${node.secure}`,
    ])
      expect(await failure(connect(url))).toMatch(UNTRUSTED);
    await expectSameLocks(`rediss://${node.secure}?${ca}`, node.url);
    await expectSameLocks(`"valkeys://${node.secure}?${ca}"`, `valkey://${node.address}`);
    await expectSameLocks({ host: 'localhost', port: node.tlsPort, tls: { ca: readFileSync(files.ca) } });
  });

  test.for([
    ['tls.ca', `?${ca}&`, {}],
    ['NODE_EXTRA_CA_CERTS', '?', { NODE_EXTRA_CA_CERTS: files.ca }],
  ])('the command takes the authority from %s', async ([name, query, env]) => {
    const url = `rediss://${node.secure}${query}lock.strict=false`;
    expect(await anylock(['run', name, '--', 'true'], { url, env })).toMatchObject({ status: 0, stderr: '' });
  });

  test('the certificate must list the host, or tls.servername', async () => {
    const url = `rediss://${strangeNode.secure}?${ca}`;
    expect(await failure(connect(url))).toMatch(UNTRUSTED);
    expect(await failure(connect(`rediss://${namedNode.secure}?${ca}`))).toMatch(UNTRUSTED);
    await expectSameLocks(`${url}&tls.servername=other.test`);
  });

  test('a self-signed certificate needs its file or an explicit opt-out, which no hint suggests', async () => {
    await using own = await startNode(selfSigned);
    const url = `rediss://${own.secure}`;
    for (const query of ['', '?ssl_cert_reqs=none', '?rejectUnauthorized=false', '?tls=false']) {
      const outcome = await failure(connect(url + query));
      expect(outcome).toMatch(UNTRUSTED);
      expect(outcome).not.toMatch(/rejectUnauthorized/);
    }
    await expectSameLocks(
      `${url}?tls.rejectUnauthorized=false`,
      `${url}?tls.ca=${selfSigned.cert}&tls.servername=self.test`,
    );
  });

  test('an endpoint that routes by name gets the name on every connection', async () => {
    const names = [];
    const router = createServer(
      { cert: readFileSync(files.cert), key: readFileSync(files.key) },
      (client) => {
        names.push(client.servername);
        if (client.servername !== 'localhost') return void client.destroy();
        const server = dial(node.port, '127.0.0.1').on('error', () => {});
        client
          .on('error', () => {})
          .pipe(server)
          .pipe(client);
      },
    );
    await using endpoint = await listening(router);
    await expectSameLocks(`rediss://localhost:${endpoint.port}?${ca}`, node.url);
    expect(new Set(names)).toEqual(new Set(['localhost']));
  });

  test('a client certificate is asked for by name, and its files are read again for each connection', async () => {
    await using own = await startNode(files, 'tls-auth-clients yes', 'user app on nopass ~* &* +@all');
    const folder = scratchFolder('client');
    const install = ({ cert, key }) => {
      copyFileSync(cert, `${folder}/cert.pem`);
      copyFileSync(key, `${folder}/key.pem`);
    };
    const bare = `rediss://app:x@${own.secure}?${ca}`;
    const url = `${bare}&tls.cert=${folder}/cert.pem&tls.key=${folder}/key.pem`;
    expect(await failure(connect(bare))).toMatch(/^refused: .*tls\.cert and tls\.key/);
    install(selfSigned);
    expect(await failure(connect(url))).toMatch(/^refused: .*tls\.cert and tls\.key/);

    await using locks = await connect(url, { lazy: true, ttl: 6000 });
    install(named);
    const lock = await locks.acquire('a');
    rmSync(`${folder}/key.pem`);
    await expectHoldThroughReconnect(locks, lock, [own], 'app');
  });

  test.for([
    [`redis://HOST?${ca}`, /needs TLS.*rediss:\/\//],
    [`redis+cluster://HOST?${ca}`, /rediss\+cluster:\/\//],
    ['redis://HOST?sslmode=require', /"sslmode".*rediss:\/\//],
    ['redis://HOST?ssl_cert_reqs=required', /rediss:\/\//],
    ['rediss://HOST?tls.authority=x', /Known: tls\.ca/],
    ['rediss://HOST?tls.ca=/no/such/file', /cannot be read/],
    [`rediss://HOST?tls.ca=${files.key}`, /no certificate/],
    [`rediss://HOST?tls.cert=${files.cert}&tls.key=${named.key}`, /not a certificate and its key/],
  ])('bad TLS settings are invalid: %#', async ([url, message]) => {
    expect(await failure(connect(url.replace('HOST', node.secure)))).toMatch(
      new RegExp(`^LOCK_INVALID: .*${message.source}`),
    );
  });
});

describe.concurrent('servers that are announced by address', () => {
  test("a Cluster's nodes may show the endpoint's certificate", async () => {
    await using cluster = await startSmallCluster(named);
    const rights = ['~*', '&*', '+@all', '-cluster', '+cluster|slots', '+cluster|info'];
    await cluster.call('ACL', 'SETUSER', 'app', 'on', '>secret', ...rights);
    await expectSameLocks(
      `rediss+cluster://app:secret@localhost:${cluster.tlsPort}?${ca}`,
      `valkeys+cluster://${cluster.secure}?${ca}&tls.servername=localhost`,
    );
  });

  test("a master may show its Sentinel's certificate or its own, and no other", async () => {
    const through = (sentinel, login = '') =>
      `rediss+sentinel://localhost:${sentinel.tlsPort}/main?${ca}${login}`;
    await using ofNamed = await startSentinelOf(namedNode, named);
    const rights = ['+sentinel|master', '+sentinel|get-master-addr-by-name', '+sentinel|ckquorum'];
    await ofNamed.call('ACL', 'SETUSER', 'ask', 'on', '>secret', ...rights);
    await expectSameLocks(through(ofNamed, '&sentinelUsername=ask&sentinelPassword=secret'), namedNode.url);

    await using ofOwn = await startSentinelOf(node, stranger);
    const tls = { ca: readFileSync(files.ca) };
    const sentinels = [{ host: 'localhost', port: ofOwn.tlsPort }];
    const sentinelTLS = { ...tls, servername: 'other.test' };
    await expectSameLocks(
      { sentinels, name: 'main', tls, sentinelTLS, enableTLSForSentinelMode: true },
      node.url,
    );

    await using ofStranger = await startSentinelOf(strangeNode, named);
    expect(await failure(connect(through(ofStranger)))).toMatch(UNTRUSTED);
  });
});

test.concurrent('redlocks:// reaches each node by TLS, and checks each certificate', async () => {
  await using first = await startNode(files);
  await using second = await startNode(files);
  await using third = await startNode(files);
  const url = `redlocks://${first.secure},${second.secure},${third.secure}`;
  expect(await failure(openThrowAwayRedlock(url))).toMatch(UNTRUSTED);
  const plain = [first.url, second.url, third.url];
  await expectSameLocks(`${url}?${ca}`, plain, openThrowAwayRedlock);
});
