import { execFile } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { conformanceTests, GUARANTEES } from '@anylock/conformance';
import * as testbed from '@anylock/testbed';
import { build } from 'esbuild';
import { publint } from 'publint';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

const root = join(import.meta.dirname, '..');
const PNPM = ['npx', '--yes', 'pnpm@10.34.9'];
const DRIVERS = ['ioredis', 'node-zookeeper-client', 'etcd3', 'knex', 'pg', 'mysql2', 'libsql'];
const PUBLIC = [
  'core',
  'connect',
  'redis',
  'zookeeper',
  'etcd',
  'sql',
  'otel',
  'cron',
  'nestjs',
  'conformance',
  'cli',
];
/** The lines that the manual gives for esbuild's ESM output. */
const BANNER = "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);";

// As in a user's shell: the variables of the `npm test` around us would point npm back at this checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([key]) => !/^(npm_|NODE_PATH|INIT_CWD)/.test(key)),
);
Object.assign(env, { NO_COLOR: '1', DO_NOT_TRACK: '1', DENO_NO_UPDATE_CHECK: '1' });

async function run(cwd, file, ...args) {
  const done = promisify(execFile)(file, args, { cwd, env });
  return (await done.catch((error) => Promise.reject(new Error(error.message + error.stdout)))).stdout;
}

function project() {
  const folder = testbed.scratchFolder('install');
  writeFileSync(join(folder, 'package.json'), '{ "private": true }');
  return folder;
}

function installedDrivers(folder) {
  const paths = readdirSync(join(folder, 'node_modules'), { recursive: true }).map(
    (path) => `/node_modules/${path}`,
  );
  return DRIVERS.filter((driver) =>
    paths.some((path) => path.endsWith(`/node_modules/${driver}/package.json`)),
  );
}

const USE = `.then(async (locks) => {
  console.log(await locks.withLock('a', (lock) => lock.held));
  await locks.close();
})`;

const [redis, zookeeper, etcd, postgres] = await Promise.all(
  [testbed.startRedis, testbed.startZooKeeper, testbed.startEtcd, testbed.startPostgres].map((start) =>
    start(),
  ),
);
afterAll(() => Promise.all([redis, zookeeper, etcd, postgres].map((server) => server.stop())));

describe('packed packages', () => {
  const packs = testbed.scratchFolder('packs');
  const pack = (name) => join(packs, `anylock-${name}-0.1.0.tgz`);
  beforeAll(() => run(root, ...PNPM, '--filter', '@anylock/*', 'pack', '--pack-destination', packs));

  test.each(PUBLIC)('%s is clean under publint, with a README and a licence', async (name) => {
    const tarball = new Uint8Array(readFileSync(pack(name))).buffer;
    expect((await publint({ pack: { tarball }, level: 'suggestion' })).messages).toEqual([]);
    expect(await run(packs, 'tar', 'tf', pack(name))).toMatch(
      /(?=.*package\/README\.md)(?=.*package\/LICENSE)/s,
    );
  });

  describe.each([
    ['npm', ['npm', 'install', '--prefer-offline']],
    ['pnpm', [...PNPM, 'add', '--prefer-offline']],
  ])('with %s', (_, install) => {
    test.each([
      ['redis', 'createRedisLockProvider', redis.url, [], ['ioredis']],
      ['zookeeper', 'createZooKeeperLockProvider', zookeeper.url, [], ['node-zookeeper-client']],
      ['etcd', 'createEtcdLockProvider', etcd.url, [], ['etcd3']],
      ['sql', 'createSqlLockProvider', postgres.url, ['pg'], ['knex', 'pg']],
    ])('core and %s take a lock, and bring no other driver', async (name, create, url, extra, drivers) => {
      const folder = project();
      await run(folder, ...install, pack('core'), pack(name), ...extra);
      expect(installedDrivers(folder)).toEqual(drivers);
      expect(await run(folder, 'node', '-e', `require('@anylock/${name}').${create}('${url}')${USE}`)).toBe(
        'true\n',
      );
    });

    test('the command runs with one adapter, and names the one that is missing', async () => {
      const folder = project();
      await run(folder, ...install, ...['core', 'connect', 'conformance', 'cli', 'redis'].map(pack));
      const anylock = (url) =>
        run(folder, 'node_modules/.bin/anylock', 'run', 'a', '--url', url, '--', 'echo', 'ran');
      expect(await anylock(redis.url)).toBe('ran\n');
      await expect(anylock(etcd.url)).rejects.toThrow(/@anylock\/etcd/);
    });
  });
});

describe('the repository, installed by its git URL', () => {
  const folder = project();
  const anylock = (...args) => run(folder, 'node_modules/.bin/anylock', ...args);

  beforeAll(async () => {
    // A repository of the working tree as it stands, committed or not.
    const copy = testbed.scratchFolder('repository');
    const files = (
      await run(root, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard')
    ).split('\0');
    for (const file of files)
      if (file && existsSync(join(root, file))) cpSync(join(root, file), join(copy, file));
    await run(copy, 'git', 'init');
    await run(copy, 'git', 'add', '.');
    await run(copy, 'git', '-c', 'user.name=test', '-c', 'user.email=test@localhost', 'commit', '-m', 'Copy');
    await run(folder, 'npm', 'install', '--prefer-offline', '--allow-git=root', `git+file://${copy}`);
  }, 400_000);

  test('has no driver, says which to add, and needs none to compare or print the schema', async () => {
    const installed = readdirSync(join(folder, 'node_modules')).filter((name) => !name.startsWith('.'));
    expect(installed).toEqual(['anylock', 'commander', 'croner']);
    await expect(anylock('status', '--url', redis.url)).rejects.toThrow(/npm install ioredis/);
    await expect(anylock('status', '--url', postgres.url)).rejects.toThrow(/npm install .*pg/);
    expect(await anylock('compare')).toMatch(/ZooKeeper/);
    expect(await anylock('schema', 'postgres')).toMatch(/CREATE TABLE/i);
    const { messages } = await publint({
      pkgDir: join(folder, 'node_modules/anylock'),
      pack: false,
      level: 'suggestion',
    });
    expect(messages).toEqual([]);
  });

  test('runs a schedule with nothing else installed, which keeps the process alive until it ends', async () => {
    const source = `
      import { connect } from 'anylock';
      import { schedule } from 'anylock/cron';
      const locks = await connect('memory:');
      await schedule(locks, 'a', '* * * * * *', ({ tick }) => {
        console.log(tick.getMilliseconds());
        locks.close();
      });
      console.log('ended');`;
    expect(await run(folder, 'node', '--input-type=module', '-e', source)).toBe('0\nended\n');
  });

  describe('and given drivers', () => {
    beforeAll(
      () =>
        run(
          folder,
          'npm',
          'install',
          '--prefer-offline',
          '--allow-git=root',
          'ioredis',
          'knex',
          'pg',
          'libsql',
          'etcd3@1.1.2',
          '@types/node@20',
          // The package's own tests run the next major version.
          '@nestjs/common@11',
          '@nestjs/core@11',
          // The programs are inside the packages, and their scripts only link them.
          '--ignore-scripts',
          'bun@1.5',
          'deno@2.9',
        ),
      400_000,
    );

    test('takes a lock by require, by import and by the command, with one copy of core', async () => {
      expect(await run(folder, 'node', '-e', `require('anylock').connect('${redis.url}')${USE}`)).toBe(
        'true\n',
      );
      const source = `
        import { LockError, withLocks } from 'anylock';
        import { createRedisLockProvider } from 'anylock/redis';
        console.log(await createRedisLockProvider('').catch((error) => error instanceof LockError));
        createRedisLockProvider('${redis.url}')${USE}`;
      expect(await run(folder, 'node', '--input-type=module', '-e', source)).toBe('true\ntrue\n');
      expect(await anylock('run', 'a', '--url', redis.url, '--', 'echo', 'ran')).toBe('ran\n');
      await expect(run(folder, 'node', '-e', "require('anylock/dist/core/hold.js')")).rejects.toThrow(
        /NOT_EXPORTED/,
      );
    });

    test.each([
      ['nodenext', 'nodenext', 'use.mts'],
      ['nodenext', 'nodenext', 'use.cts'],
      ['preserve', 'bundler', 'use.ts'],
    ])('has types under module %s and resolution %s in %s', async (module, moduleResolution, file) => {
      writeFileSync(
        join(folder, file),
        `import { connect } from 'anylock';
        import type { LockStore } from 'anylock/core/adapter';
        import { createRedisLockProvider } from 'anylock/redis';
        export async function use(store: LockStore): Promise<number> {
          await using locks = store.partition ? await connect('') : await createRedisLockProvider('');
          // @ts-expect-error: this fails to compile only if the types are really there.
          await locks.acquire('a', { ttl: 1 });
          return locks.withLock('a', (lock) => lock.token);
        }`,
      );
      const compilerOptions = {
        module,
        moduleResolution,
        target: 'es2022',
        strict: true,
        noEmit: true,
        types: ['node'],
      };
      writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: [file] }));
      expect(await run(folder, join(root, 'node_modules/.bin/tsc'))).toBe('');
    });

    test('compiles and runs a Nest application', async () => {
      writeFileSync(
        join(folder, 'nest.cts'),
        `import { Injectable, Module } from '@nestjs/common';
        import { NestFactory } from '@nestjs/core';
        import type { LockProvider } from 'anylock';
        import type { Run } from 'anylock/cron';
        import { currentLock, InjectLocks, LockModule, Scheduled, WithLock } from 'anylock/nestjs';
        @Injectable()
        class Orders {
          constructor(@InjectLocks() readonly locks: LockProvider) {}
          @WithLock((id: number) => 'order:' + id)
          async refund(id: number) {
            console.log(id, currentLock().name, (await this.locks.inspect('order:7')).holders.length);
          }
          @Scheduled('refunds', '* * * * * *')
          async refundAll({ held }: Run) {
            if (held) await this.refund(7);
            (await app).close();
          }
        }
        class Wrong {
          // @ts-expect-error: a method that is not async cannot wait for a lock.
          @WithLock('a') now() { return 1; }
        }
        @Module({ imports: [LockModule.forRoot({ url: '${redis.url}', ttl: '10s' })], providers: [Orders] })
        class App {}
        const app = NestFactory.createApplicationContext(App, { logger: ['error'] });`,
      );
      const compilerOptions = {
        module: 'nodenext',
        target: 'es2022',
        strict: true,
        experimentalDecorators: true,
        emitDecoratorMetadata: true,
        types: ['node'],
      };
      writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: ['nest.cts'] }));
      expect(await run(folder, join(root, 'node_modules/.bin/tsc'))).toBe('');
      expect(await run(folder, 'node', 'nest.cjs')).toBe('7 order:7 1\n');
    });

    /** Prints, for each URL, whether the lock was held and kept a second call out, or else the error. */
    const APP = `
      import { connect } from 'anylock';
      const [mode, ...urls] = process.argv.slice(2);
      (async () => {
        for (const url of urls) {
          try {
            const locks = await connect(url, { thread: mode === 'thread' });
            console.log(await locks.withLock('a', async ({ held }) => held && !(await locks.tryAcquire('a'))));
            await locks.close();
          } catch (error) {
            console.log(error.code, error.message);
          }
        }
      })();`;
    const sqlite = `sqlite:${testbed.scratchFolder('sqlite')}/locks.db`;

    test.each([
      ['Bun', '@oven', 'bin/bun', []],
      ['Deno', '@deno', 'deno', ['run', '--allow-all']],
    ])('takes locks under %s, also with a thread', async (_, scope, program, args) => {
      const builds = join(folder, 'node_modules', scope);
      const platform = readdirSync(builds).find((name) => !/musl|android/.test(name));
      writeFileSync(join(folder, 'app.mjs'), APP);
      const urls = [redis.url, postgres.url, etcd.url, sqlite];
      for (const mode of ['plain', 'thread'])
        expect(await run(folder, join(builds, platform, program), ...args, 'app.mjs', mode, ...urls)).toBe(
          'true\n'.repeat(urls.length),
        );
    });

    describe.each([
      ['cjs', 'app.cjs', undefined],
      ['esm', 'app.mjs', { js: BANNER }],
    ])('as an esbuild bundle in %s', (format, file, banner) => {
      async function bundle(into, external = []) {
        const [outfile, stdin] = [join(into, `bundled-${file}`), { contents: APP, resolveDir: folder }];
        await build({
          stdin,
          outfile,
          format,
          banner,
          external,
          bundle: true,
          platform: 'node',
          logLevel: 'silent',
        });
        return (...args) => run('/', 'node', outfile, ...args);
      }

      test('runs away from node_modules, and says what to mark as external where it cannot', async () => {
        const app = await bundle(testbed.scratchFolder('bundle'));
        expect(await app('plain', redis.url, postgres.url)).toBe('true\ntrue\n');
        expect(await app('thread', redis.url)).toMatch(/^LOCK_UNSUPPORTED .*Mark anylock as external/);
        expect(await app('plain', etcd.url)).toMatch(/^LOCK_UNSUPPORTED .*Mark etcd3 as external/);
        expect(await app('plain', sqlite)).toMatch(/^LOCK_UNSUPPORTED .*libsql.* external/);
      });

      test('works once those are external', async () => {
        const withDrivers = await bundle(folder, ['etcd3', 'libsql']);
        expect(await withDrivers('plain', etcd.url, sqlite)).toBe('true\ntrue\n');
        expect(await (await bundle(folder, ['anylock']))('thread', redis.url)).toBe('true\n');
      });
    });

    describe('passes the conformance suite on Redis with thread: true', () => {
      const module = join(folder, 'node_modules/anylock');
      const target = { url: redis.url, module, guarantees: GUARANTEES.redis, thread: true };
      const installedSuite = () => createRequire(join(folder, 'app.js'))('anylock/conformance');
      for (const [index, { name }] of conformanceTests(target).entries())
        test.concurrent(name, () => installedSuite().conformanceTests(target)[index].run());
    });
  });
});
