import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, readFileSync, symlinkSync } from 'node:fs';
import http from 'node:http';
import http2 from 'node:http2';
import https from 'node:https';
import net from 'node:net';
import { join } from 'node:path';
import tls from 'node:tls';
import { promisify } from 'node:util';
import { FaultProxy, until } from '@anylock/conformance';
import { diagnose } from '@anylock/core/adapter';
import { makeCertificates, scratchFolder, startLocalEtcd } from '@anylock/testbed';
import { build } from 'esbuild';
import { afterAll, expect, type TestContext, test } from 'vitest';
import { failureOf, open, runAlone } from './support.js';

const server = await startLocalEtcd();
afterAll(() => server.stop());
const member = { host: '127.0.0.1', port: Number(new URL(server.url).port) };
const files = makeCertificates();
const identity = { cert: readFileSync(files.cert), key: readFileSync(files.key) };

async function listen(front: net.Server, { onTestFinished }: TestContext): Promise<number> {
  await once(front.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void front.close());
  return (front.address() as net.AddressInfo).port;
}

/** Ends TLS in front of the member, and notes each client. */
function tlsFront(options: tls.TlsOptions, note: (socket: tls.TLSSocket) => void): tls.Server {
  return tls.createServer({ ...identity, ALPNProtocols: ['h2', 'http/1.1'], ...options }, (socket) => {
    note(socket);
    const upstream = net.connect(member).on('error', () => socket.destroy());
    socket.on('error', () => {}).on('close', () => upstream.destroy());
    socket.pipe(upstream).pipe(socket);
  });
}

test.concurrent.for([
  ['the host', 'localhost:PORT?'],
  ['tls.servername', '127.0.0.1:PORT?tls.servername=localhost&'],
])('every TLS connection names %s, for an endpoint that routes by it', async ([, rest], context) => {
  const names = new Set<unknown>();
  const front = tlsFront({}, () => {}).on('connection', (socket) => socket.on('error', () => {}));
  const router = net.createServer((socket) =>
    socket
      .on('error', () => {})
      .once('data', (hello) => {
        names.add(hello.includes('localhost'));
        if (!hello.includes('localhost')) return;
        const upstream = net.connect(frontPort, '127.0.0.1').on('error', () => socket.destroy());
        upstream.write(hello);
        socket.pipe(upstream).pipe(socket);
      }),
  );
  const frontPort = await listen(front, context);
  const port = await listen(router, context);
  await using locks = await open(`etcds://${rest?.replace('PORT', `${port}`)}tls.ca=${files.ca}`, {
    timeout: 20_000,
  });
  const clocks = (await diagnose(locks)).findings.find(({ subject }) => subject === 'clocks');
  expect([clocks?.fix, [...names]]).toEqual([undefined, [true]]);
});

test.concurrent('a hold outlives the renewal of its client certificate', async (context) => {
  const [renewed, folder] = [makeCertificates(), scratchFolder('renewal')];
  const install = (from: typeof files): void => {
    for (const name of ['cert', 'key'] as const) copyFileSync(from[name], join(folder, name));
  };
  const sockets: tls.TLSSocket[] = [];
  const front = tlsFront({ requestCert: true, ca: readFileSync(files.ca) }, (socket) => sockets.push(socket));
  const port = await listen(front, context);
  install(files);
  await using locks = await open(
    `etcds://127.0.0.1:${port}?cacert=${files.ca}&cert=${folder}/cert&key=${folder}/key`,
  );
  const lock = await locks.acquire('renewal');
  install(renewed);
  front.setSecureContext({ ...identity, ca: readFileSync(renewed.ca) });
  for (const socket of sockets) socket.destroy();
  await until('it is served again', () => locks.inspect('renewal'));
  await lock.release();
});

const speak = (greeting: string) => () =>
  net.createServer((socket) => socket.on('error', () => {}).once('data', () => socket.end(greeting)));

test.concurrent.for([
  ['an HTTP/1 server', 'etcd', () => http.createServer(), /speaks HTTP\/1.*client port/],
  ['an HTTP/1 server with TLS', 'etcds', () => https.createServer(identity), /speaks HTTP\/1.*client port/],
  [
    'an HTTP/2 server',
    'etcd',
    () => http2.createServer((_, reply) => reply.writeHead(404).end()),
    /is not etcd/,
  ],
  ['a Redis', 'etcd', speak("-ERR unknown command 'PRI'\r\n"), /another kind of server/],
] as const)('%s is refused with the fix, and is no outage', async ([, scheme, create, fix], context) => {
  const port = await listen(create(), context);
  const url = `${scheme}://127.0.0.1:${port}${scheme === 'etcds' ? `?cacert=${files.ca}` : ''}`;
  const error = await failureOf(open(url, { timeout: 20_000 }));
  expect([error.outage, error.message]).toEqual([false, expect.stringMatching(fix)]);
});

test.concurrent("etcd's own port for metrics is refused with the fix", async () => {
  const error = await failureOf(open(`etcd://${server.metricsAddress}`, { timeout: 20_000 }));
  expect([error.outage, error.message]).toEqual([false, expect.stringMatching(/client port/)]);
});

test.concurrent('a load balancer that has no member to offer is an outage', async (context) => {
  const port = await listen(speak('HTTP/1.1 503 Service Unavailable\r\n\r\n')(), context);
  expect(await failureOf(open(`etcd://127.0.0.1:${port}`))).toMatchObject({ outage: true });
});

test.concurrent('a process that never closes its provider exits before the provider rests', async () => {
  const { stdout } = await runAlone(
    server.url,
    `const { EtcdStore } = require(process.argv[1] + '/dist/store.js');
    EtcdStore.prototype.rest = () => console.log('rested');
    create(url).then((locks) => locks.withLock('exit', () => new Promise((done) => setTimeout(done, 300)))).then(() => console.log('done'))`,
  );
  expect(stdout).toBe('done\n');
});

test.concurrent('with a lone member, no call fails when the link turns slow', async ({ onTestFinished }) => {
  const proxy = await FaultProxy.start(member);
  onTestFinished(() => proxy.close());
  await using locks = await open(`etcd://127.0.0.1:${proxy.port}`);
  await locks.withLock('slow', () => {});
  proxy.delay(1100);
  expect(await locks.withLock('slow', (lock) => lock.held)).toBe(true);
});

const REQUIRE =
  "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);";

test.concurrent.for([
  ['cjs', 'app.cjs'],
  ['esm', 'app.mjs'],
] as const)(
  'a bundle (%s) with etcd3 in it says to mark that as external, which works',
  async ([format, file]) => {
    const run = async (external: string[]): Promise<string> => {
      const folder = scratchFolder('bundle');
      const outfile = join(folder, file);
      if (external.length > 0) symlinkSync(join(__dirname, '../node_modules'), join(folder, 'node_modules'));
      const contents = `const attempt = () => require('../dist/index.js').createEtcdLockProvider(process.argv[2])
      .then((locks) => locks.close()).then(() => console.log('works'), (error) => console.log(error.code, error.message));
      attempt().then(attempt);`;
      const banner = { js: format === 'esm' ? REQUIRE : '' };
      await build({
        stdin: { contents, resolveDir: __dirname },
        outfile,
        bundle: true,
        platform: 'node',
        format,
        banner,
        external,
        logLevel: 'silent',
      });
      return (await promisify(execFile)(process.execPath, [outfile, `${server.url}?lock.timeout=30s`]))
        .stdout;
    };
    expect(await run([])).toMatch(/^(LOCK_UNSUPPORTED .*--external:etcd3.*\n){2}$/);
    expect(await run(['etcd3'])).toBe('works\nworks\n');
  },
);
