import { once } from 'node:events';
import { createServer } from 'node:net';
import { until } from '@anylock/conformance';
import { diagnose } from '@anylock/core/adapter';
import { createSqlLockProvider } from '@anylock/sql';
import { MariaDbNode, makeCertificates } from '@anylock/testbed';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { readTarget } from '../src/config.js';
import { connectingOnly } from '../src/mysql/config.js';
import { explain } from '../src/mysql/errors.js';
import { emptyDatabase, failure, knexIn, run, withParts } from './support.js';

const tls = makeCertificates('IP:127.0.0.1');
const server = await MariaDbNode.start([
  `--ssl-cert=${tls.cert}`,
  `--ssl-key=${tls.key}`,
  `--ssl-ca=${tls.ca}`,
]);
afterAll(() => server.daemon.stop());
const { url } = server;
const REFUSED = { code: 'LOCK_UNAVAILABLE', outage: false };

/** A knex config whose packets go through `rewrite`, as they would through a proxy that reads SQL. */
function through(connection, rewrite) {
  const afterCreate = (client, done) => {
    const query = client.query.bind(client);
    client.query = (options, callback) => query({ ...options, sql: rewrite(options.sql) }, callback);
    done();
  };
  return { client: 'mysql2', connection, pool: { afterCreate } };
}

test('a certificate is checked against the IP address in the URL, not against localhost', async (context) => {
  await using locks = await createSqlLockProvider(`${url}?ssl-mode=VERIFY_IDENTITY&ssl-ca=${tls.ca}`);
  await locks.withLock('a', () => {});

  const wrong = makeCertificates('DNS:localhost');
  const other = await MariaDbNode.start([`--ssl-cert=${wrong.cert}`, `--ssl-key=${wrong.key}`]);
  context.onTestFinished(() => other.daemon.stop());
  const error = await failure(
    createSqlLockProvider(`${other.url}?ssl-mode=VERIFY_IDENTITY&ssl-ca=${wrong.ca}`),
  );
  expect(error).toMatchObject({ ...REFUSED, message: expect.stringContaining('127.0.0.1') });
});

test('a client certificate logs in, and JDBC can ask for the server to be verified', async () => {
  await run(url, "CREATE USER x509 IDENTIFIED BY 'hunter2' REQUIRE X509", 'GRANT ALL ON anylock.* TO x509');
  const base = `${withParts(url, { username: 'x509', password: 'hunter2' })}?ssl-ca=${tls.ca}`;
  expect(await failure(createSqlLockProvider(base))).toMatchObject(REFUSED);
  await (await createSqlLockProvider(`${base}&ssl-cert=${tls.cert}&ssl-key=${tls.key}`)).close();
  const unverifiable = `${url}?useSSL=true&verifyServerCertificate=true`;
  expect(await failure(createSqlLockProvider(unverifiable))).toMatchObject(REFUSED);
});

test.for([
  'sslMode=VERIFY_IDENTITY&useSSL=true',
  'sslMode=VERIFY_IDENTITY&useSSL=false',
  'useSSL=true&sslMode=VERIFY_IDENTITY',
  'ssl=true&useSSL=true',
  'verifyServerCertificate=true',
])('%s accepts no certificate that cannot be verified', async (query) => {
  expect(await failure(createSqlLockProvider(`${url}?${query}`))).toMatchObject(REFUSED);
});

test('verifyServerCertificate does not turn on TLS that was turned off', () => {
  for (const off of ['useSSL=false', 'sslMode=DISABLED', 'ssl=false'])
    expect(connectingOnly({ uri: `${url}?${off}&verifyServerCertificate=true` }).ssl).toBeFalsy();
});

test('a password goes as it is only to a server that has proved its name', () => {
  const sendsIt = (query) => connectingOnly({ uri: `${url}?${query}` }).enableCleartextPlugin === true;
  const queries = ['', 'ssl-mode=REQUIRED', 'ssl-mode=VERIFY_CA', 'ssl=true&enableCleartextPlugin=false'];
  expect([...queries, 'ssl-mode=VERIFY_IDENTITY'].map(sendsIt)).toEqual([false, false, false, false, true]);
});

test("mysql2's refusal of a first caching_sha2_password log-in gets the fix", () => {
  const refusal = Object.assign(new Error('Public key retrieval is not allowed'), {
    code: 'AUTH_SWITCH_PLUGIN_ERROR',
  });
  expect(explain(refusal, false)).toMatchObject({
    ...REFUSED,
    message: expect.stringMatching(/allowPublicKeyRetrieval/),
  });
});

test.for([
  ['Vitess', '8.0.40-Vitess', /INTO @|RETURNING|sql_select_limit = \d{20}/],
  ["Oracle's MySQL", '9.1.0', /RETURNING/],
])('a server that calls itself %s is sent nothing that it lacks', async ([, version, lacks]) => {
  const rewrite = (sql) => (lacks.test(sql) ? 'UNSUPPORTED' : sql.replace('@@version', `'${version}'`));
  await using locks = await createSqlLockProvider(through(await emptyDatabase(url), rewrite));
  const names = Array.from({ length: 40 }, (_, index) => `name-${index % 20}`);
  const tries = await Promise.all(names.map((name) => locks.tryAcquire(name)));
  expect(tries.map(Boolean)).toEqual(names.map((_, index) => index < 20));
  await Promise.all(tries.map((lock) => lock?.release()));
  expect(await locks.tryAcquire('name-0').then((lock) => lock?.release().then(() => 'free'))).toBe('free');
});

test("Aurora's reader endpoint, where only InnoDB is read-only, gets the fix", async () => {
  const reader = through(url, (sql) => sql.replace('@@innodb_read_only', '1'));
  const message = expect.stringMatching(/read-only.*writer endpoint/);
  expect(await failure(createSqlLockProvider(reader))).toMatchObject({ ...REFUSED, message });
});

test.concurrent("an idle provider's one connection lasts for as long as the server lets any other", async (context) => {
  const clients = new Set();
  const afterCreate = (client, done) => {
    clients.add(client);
    client.stream.once('close', () => clients.delete(client));
    done();
  };
  const config = { client: 'mysql2', connection: await emptyDatabase(url), pool: { afterCreate } };
  await using _locks = await createSqlLockProvider(config, { ttl: 2000 });
  const admin = knexIn(context, config.connection);
  const dayLong = () => admin('anylock_marks').whereRaw('expires > (UNIX_TIMESTAMP() + 3600) * 1e6');
  await until('it rests', async () => (await dayLong()).length > 0 && clients.size === 1);
  const [kept] = clients;
  const [rows] = await kept.promise().query('SELECT @@SESSION.wait_timeout AS seconds');
  expect(rows).toEqual([{ seconds: 28_800 }]);
});

test.concurrent('Aurora can pause, since an idle provider ends every session', async (context) => {
  const empty = await emptyDatabase(url);
  const aurora = through(empty, (sql) => sql.replace("'aurora_version'", "'version'"));
  await using _locks = await createSqlLockProvider(aurora, { ttl: 2000 });
  const admin = knexIn(context, empty, { pool: { min: 0, max: 1 } });
  const others = () =>
    admin('information_schema.processlist').whereRaw('db = DATABASE() AND id <> CONNECTION_ID()');
  await until('it has hung up', async () => (await others()).length === 0);
});

test('a server that hides its settings is not called durable', async () => {
  await using locks = await createSqlLockProvider(
    through(url, (sql) => sql.replace("'innodb_flush_log", "'hidden")),
  );
  expect((await diagnose(locks)).findings.filter(({ unseen }) => unseen)).toMatchObject([
    { subject: 'durability' },
  ]);
});

test.for([
  ["MySQL's X Protocol", Buffer.from('050000000b08051a00', 'hex'), /classic port/],
  ['a server of another kind', '-ERR unknown command\r\n', /does not speak MySQL/],
  ['a server that waits to be spoken to', '', /postgres:\/\/ or redis:\/\//],
])('a port with %s gets the fix', async ([, greeting, fix], { onTestFinished }) => {
  const other = createServer((socket) => socket.on('error', () => {}).write(greeting)).listen(0, '127.0.0.1');
  onTestFinished(() => void other.close());
  await once(other, 'listening');
  const wrong = withParts(url, { port: String(other.address().port), password: 'hunter2' });
  expect((await failure(createSqlLockProvider(wrong, { timeout: 2000 }))).message).toMatch(fix);
});

test('a parameter that says where the locks are is obeyed or refused', async () => {
  const keys = [
    'database',
    'Database',
    'db',
    'dbname',
    'schema',
    'currentSchema',
    'host',
    'Server',
    'socket',
    'unix_socket',
  ];
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...keys), fc.string({ minLength: 1 }), async (key, value) => {
      const reading = (async () =>
        readTarget(`mysql://db/shop?${new URLSearchParams({ [key]: value })}`).settings())();
      const outcome = await reading.then(Object.values, (error) => [error.code === 'LOCK_INVALID' && value]);
      expect(outcome).toContain(value);
    }),
    { seed: 1 },
  );
  expect(await readTarget('mysql://db/shop?schema=public&db=shop').settings()).toMatchObject({
    database: 'shop',
  });
});
