import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { describe, expect, test } from 'vitest';

const PACKAGES = join(import.meta.dirname, '../packages');

/** Core's folders. Each may import only from those of a lower rank, and the entry files from any. */
const RANKS = { util: 0, store: 1, kit: 2, engine: 3, thread: 4, api: 5, recipes: 6, memory: 6 };
const ENTRIES = ['index.ts', 'adapter.ts'];

const COMMENT = /^\s*(?:\/\/.*|\/\*[\s\S]*?\*\/)/gm;
/** `import … from`, `export … from`, a bare `import`, `import()` as a value or a type, and `require()`. */
const IMPORT = /(?:^(?:import|export|\})[^'\n]*\bfrom |^import |\b(?:import|require)\(\s*)'([^']+)'/gm;

/** A file of ours as `PACKAGE/src/PATH.ts`, and anything else as it was written. */
function resolve(file, specifier) {
  if (specifier.startsWith('.')) return posix.join(file, '..', specifier).replace(/\.js$/, '.ts');
  const [, name, entry = 'index'] = /^@anylock\/(\w+)(?:\/(\w+))?$/.exec(specifier) ?? [];
  return name ? `${name}/src/${entry}.ts` : specifier;
}

function graphOf(sources) {
  return new Map(
    Object.entries(sources).map(([file, text]) => [
      file,
      [...text.replace(COMMENT, '').matchAll(IMPORT)].map(([, specifier]) => resolve(file, specifier)),
    ]),
  );
}

function circles(graph) {
  const found = new Set();
  const visited = new Set();
  const visit = (file, path) => {
    if (path.includes(file)) found.add([...path.slice(path.indexOf(file)), file].join(' > '));
    if (visited.has(file)) return;
    visited.add(file);
    for (const next of graph.get(file) ?? []) visit(next, [...path, file]);
  };
  for (const file of graph.keys()) visit(file, []);
  return [...found];
}

const isCore = (file) => file.startsWith('core/src/');
const folderOf = (file) => file.split('/')[2];

function coreImports(graph, isWrong) {
  return [...graph]
    .filter(([file]) => isCore(file))
    .flatMap(([file, imports]) => imports.filter((to) => isWrong(to, file)).map((to) => `${file} > ${to}`));
}

const outsideCore = (graph) => coreImports(graph, (to) => !isCore(to) && !to.startsWith('node:'));

const againstOrder = (graph) =>
  coreImports(graph, (to, file) => {
    const [own, other] = [folderOf(file), folderOf(to)];
    return isCore(to) && !ENTRIES.includes(own) && own !== other && !(RANKS[other] < RANKS[own]);
  });

describe('the source', () => {
  const files = readdirSync(PACKAGES).flatMap((name) =>
    readdirSync(join(PACKAGES, name, 'src'), { recursive: true })
      .filter((path) => path.endsWith('.ts'))
      .map((path) => `${name}/src/${path}`),
  );
  const graph = graphOf(
    Object.fromEntries(files.map((file) => [file, readFileSync(join(PACKAGES, file), 'utf8')])),
  );

  test('is read whole: each import of ours leads to a file, and core has only its known parts', () => {
    const ours = [...graph.values()].flat().filter((to) => /^\w+\/src\//.test(to));
    expect(ours.length).toBeGreaterThan(files.length);
    expect(ours.filter((to) => !existsSync(join(PACKAGES, to)))).toEqual([]);
    expect(new Set(files.filter(isCore).map(folderOf))).toEqual(new Set([...Object.keys(RANKS), ...ENTRIES]));
  });

  test('has no import circle, type imports included', () => expect(circles(graph)).toEqual([]));

  test('of core imports no adapter and no driver', () => expect(outsideCore(graph)).toEqual([]));

  test("of core's folders imports in one direction", () => expect(againstOrder(graph)).toEqual([]));
});

describe('the check', () => {
  test.each([
    "import type { A } from './a.js';",
    "import {\n  type A,\n} from './a.js';",
    "export * from './a.js';",
    "import './a.js';",
    "type A = import('./a.js').A;",
    "const load = () => require('../src/a.js');",
  ])('finds a circle through %j', (text) => {
    const graph = graphOf({ 'x/src/a.ts': "import { b } from './b.js';", 'x/src/b.ts': text });
    expect(circles(graph)).toEqual(['x/src/a.ts > x/src/b.ts > x/src/a.ts']);
  });

  test.each([
    ['kit/a.ts', 'ioredis', outsideCore],
    ['index.ts', '@anylock/redis', outsideCore],
    ['engine/a.ts', '../api/b.js', againstOrder],
    ['memory/a.ts', '../recipes/b.js', againstOrder],
    ['recipes/a.ts', '../index.js', againstOrder],
  ])("refuses core's %s importing %s", (file, specifier, check) => {
    expect(check(graphOf({ [`core/src/${file}`]: `import type { B } from '${specifier}';` }))).toHaveLength(
      1,
    );
  });
});
