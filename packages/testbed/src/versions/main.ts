// npm run test:versions: the conformance suite on versions that Debian does not ship, one after the other.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { conformanceTests, GUARANTEES } from '@anylock/conformance';
import { startRedis } from '../redis/single.js';
import { hasDocker, startContainer } from '../server.js';
import { EMULATED, installFromConda } from './conda.js';
import { SERVERS, type ServerVersion } from './servers.js';

const ROOT = join(__dirname, '../../../..');
/** The cases measure their time in ttls. Under an emulator, a new process or connection can take seconds. */
const SLOW_TTL = '8000';
const NODE_LTS = '26';
const NAMES = [...Object.keys(SERVERS), `node-${NODE_LTS}`];
const USAGE = `Usage: npm run test:versions -- [--smoke] [-t PATTERN] [NAME...]
  NAME        any of ${NAMES.join(', ')}, or its start. Default: all
  --smoke     only start each, and take one lock
  -t PATTERN  only the tests whose names match`;

const ONE_LOCK = `require(${JSON.stringify(join(ROOT, 'packages/connect'))})
  .connect(process.argv[1], { namespace: 'smoke', ttl: '10s', timeout: '2m' })
  .then((locks) => locks.withLock('one', ({ token }) => token).finally(() => locks.close()))
  .then((token) => console.log('Node', process.version, 'got a lock, with token', token))`;

interface Options {
  readonly smoke?: boolean;
  readonly test?: string;
}

async function run(what: string, command: string, args: string[], env?: NodeJS.ProcessEnv): Promise<void> {
  const child = spawn(command, args, { cwd: ROOT, stdio: 'inherit', env: { ...process.env, ...env } });
  const [code] = await once(child, 'exit');
  if (code !== 0) throw new Error(`${what} failed.`);
}

async function testServer(version: ServerVersion, { smoke, test }: Options): Promise<string> {
  const docker = hasDocker();
  const starting = docker
    ? startContainer(version.image)
    : installFromConda(version.conda).then(version.start);
  const server = await starting.catch((cause: Error) => {
    throw new Error(`The server could not be had or started. ${cause.message}`);
  });
  try {
    const found = await version.version(server.url);
    if (!found.startsWith(version.expected))
      throw new Error(`The server is ${found}, not ${version.expected}x.`);
    await run('Taking one lock', process.execPath, ['--no-warnings', '-e', ONE_LOCK, server.url]);
    if (smoke) return found;
    const slow = EMULATED && !docker;
    const gently = slow ? ['--maxConcurrency=2', '--testTimeout=600000', '--hideSkippedTests'] : [];
    const args = ['run', version.file, ...gently, ...(test ? ['-t', test] : [])];
    const env = { [version.variable]: server.url, ...(slow && { ANYLOCK_TEST_TTL: SLOW_TTL }) };
    await run('The suite', join(ROOT, 'node_modules/.bin/vitest'), args, env);
    return found;
  } finally {
    await server.stop();
  }
}

async function testNode({ smoke, test = '' }: Options): Promise<string> {
  const isThisOne = process.versions.node.startsWith(`${NODE_LTS}.`);
  const node = isThisOne
    ? process.execPath
    : join(await installFromConda({ spec: `nodejs=${NODE_LTS}`, programs: { node: 'node' } }), 'node');
  const slow = EMULATED && !isThisOne;
  const preload = `--require ${JSON.stringify(join(__dirname, 'node-preload.js'))}`;
  const env = slow ? { ANYLOCK_TEST_NODE: node, NODE_OPTIONS: preload } : {};
  const redis = await startRedis();
  try {
    await run('Taking one lock', node, ['-e', ONE_LOCK, redis.url], env);
    const [ttl, concurrency] = slow ? [SLOW_TTL, '2'] : ['2000', '4'];
    const args = ['--test-reporter=spec', join(__dirname, 'node-main.js'), redis.url, ttl, concurrency, test];
    if (!smoke) await run('The suite', node, args, env);
    return 'on Redis';
  } finally {
    await redis.stop();
  }
}

/** Vitest passes when it has skipped every test. */
function checkPattern(pattern: string): void {
  const module = join(ROOT, 'packages/connect');
  const cases = conformanceTests({ url: 'redis://unused', module, guarantees: GUARANTEES.redis });
  if (!cases.some(({ name }) => new RegExp(pattern).test(name)))
    throw new Error(`No test matches ${pattern}.`);
}

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { smoke: { type: 'boolean' }, test: { type: 'string', short: 't' } },
  });
  const unknown = positionals.find((start) => !NAMES.some((name) => name.startsWith(start)));
  if (unknown !== undefined) throw new Error(`There is no version called ${unknown}.`);
  if (values.test !== undefined) checkPattern(values.test);
  const part = values.test && !values.smoke ? `, only the tests that match ${values.test}` : '';

  const results: string[] = [];
  for (const name of NAMES) {
    if (positionals.length > 0 && !positionals.some((start) => name.startsWith(start))) continue;
    console.log(`\n== ${name}`);
    const server = SERVERS[name];
    try {
      const found = await (server ? testServer(server, values) : testNode(values));
      results.push(`${values.smoke ? 'started' : 'passed '} ${name} (${found})${part}`);
    } catch (error) {
      results.push(`FAILED  ${name}: ${(error as Error).message}`);
      process.exitCode = 1;
    }
    console.log(results.at(-1));
  }
  console.log(`\n${results.map((result) => result.split('\n')[0]).join('\n')}`);
}

main().catch((error: Error) => {
  console.error(`${error.message}\n${USAGE}`);
  process.exitCode = 64;
});
