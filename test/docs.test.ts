import { spawnSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { scratchFolder } from '@anylock/testbed';
import { buildSync } from 'esbuild';
import { afterAll, describe, expect, test } from 'vitest';
import { conformanceTests, GUARANTEES } from '../dist/conformance/index.js';

const root = join(import.meta.dirname, '..');
const read = (page) => readFileSync(join(root, page), 'utf8');
const blocksOf = (page) => [...read(page).matchAll(/^```(?:ts|js)\n(.*?)^```/gms)].map(([, code]) => code);
const pages = [
  'README.md',
  ...readdirSync(join(root, 'docs')).map((file) => `docs/${file}`),
  ...readdirSync(join(root, 'packages')).map((name) => `packages/${name}/README.md`),
].filter((page) => page.endsWith('.md') && existsSync(join(root, page)));

// Inside the repository, where `anylock` resolves as it does for users: through the exports of its manifest.
const folder = join(root, 'test/.extracted');
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder);
// What only the docs import belongs to the testbed, since every install from git fetches the root's packages.
symlinkSync(join(root, 'packages/testbed/node_modules'), join(folder, 'node_modules'));
afterAll(() => rmSync(folder, { recursive: true }));

test('the code in the docs type-checks', () => {
  const files = pages.flatMap((page) =>
    blocksOf(page).map((code, index) => {
      const file = `${page.replaceAll('/', '-')}-${index + 1}.ts`;
      writeFileSync(join(folder, file), code.replaceAll("from '@anylock/", "from 'anylock/"));
      return file;
    }),
  );
  const compilerOptions = {
    module: 'nodenext',
    target: 'esnext',
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    experimentalDecorators: true,
    types: ['node'],
  };
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions, files }));
  expect(files.length).toBeGreaterThan(20);
  expect(spawnSync(join(root, 'node_modules/.bin/tsc'), { cwd: folder, encoding: 'utf8' })).toMatchObject({
    stdout: '',
    status: 0,
  });
});

test('every link in the docs leads somewhere, in the installed package too', () => {
  const shipped = ['README.md', 'LICENSE', ...JSON.parse(read('package.json')).files];
  const anchorsOf = (page) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return shipped.includes(target.split('/')[0]) &&
        existsSync(join(root, target)) &&
        (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test('the table of guarantees is the one that the suite checks', () => {
  const yesNo = (value) => (value ? 'yes' : 'no');
  for (const { backend, failover, fifo, permits, wake, transfer } of Object.values(GUARANTEES)) {
    if (backend === 'memory') continue;
    const row = read('docs/guarantees.md')
      .split('\n')
      .find((line) => line.includes(`(${backend}.md)`));
    expect(row).toContain(
      `| \`${failover}\` | ${yesNo(fifo)} | ${yesNo(permits)} | \`${wake}\` | ${yesNo(transfer)} |`,
    );
  }
});

test("the README's chaos figures are the totals of the chaos page", () => {
  const [, grants, pairs, violations] = /^(\S+) grants, .* (\S+) fault pairs, (\S+) violations/m.exec(
    read('docs/chaos.md'),
  );
  expect(read('README.md')).toMatch(
    new RegExp(` ${grants} grants\\b.* ${pairs} pairs\\b.* ${violations} violations`, 's'),
  );
});

test("the README's ratios are those of the performance page", () => {
  const ratiosIn = (page) =>
    Array.from(
      read(page).matchAll(/^\| ([^|]+) \| [a-z@][^|]+((?:\| [\d.]+×[^|]*){4})\|/gm),
      ([, backend, cells]) => [backend, ...cells.match(/[\d.]+/g)],
    );
  expect(ratiosIn('README.md')).toHaveLength(6);
  expect(ratiosIn('README.md')).toEqual(ratiosIn('docs/performance.md'));
});

describe('the adapter in the manual passes the suite', () => {
  const module = join(folder, 'json-store.cjs');
  const [contents] = blocksOf('docs/writing-an-adapter.md');
  buildSync({
    stdin: { contents, loader: 'ts' },
    outfile: module,
    format: 'cjs',
    platform: 'node',
    target: 'node20',
  });
  test('a stream of calls leaves the event loop free to renew holds', async () => {
    await using locks = await require(module).connect(`sqlite:${scratchFolder('manual')}/json.db`);
    let turned = false;
    setImmediate(() => {
      turned = true;
    });
    for (let call = 0; call < 10; call++) await locks.withLock('a', () => {});
    expect(turned).toBe(true);
  });

  const guarantees = { backend: 'json', fifo: true, permits: true, wake: 'poll', failover: 'none' };
  for (const [index, { name }] of conformanceTests({
    url: '',
    module,
    guarantees,
    reach: 'host',
  }).entries()) {
    // A file for each test, since a frozen worker would stall the others.
    const target = { url: `sqlite:${scratchFolder('manual')}/json.db`, module, guarantees, reach: 'host' };
    test.concurrent(name, conformanceTests(target)[index].run);
  }
});
