// Builds the public packages and joins them into dist/, which is what installs as `anylock`. It needs only the
// root's own dev dependencies, since that is all that npm installs for a git URL.
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { root, run } from './run.js';

const manifest = (folder) => JSON.parse(readFileSync(join(root, folder, 'package.json'), 'utf8'));
const names = readdirSync(join(root, 'packages')).filter((name) => !manifest(`packages/${name}`).private);
const dist = join(root, 'dist');
const SIBLING = /(require\(|require\.resolve\(|import\(|from )(["'])@anylock\/(\w+)(?:\/(\w+))?\2/g;

run('node_modules/.bin/tsc', '-b', ...names.map((name) => `packages/${name}`));
rmSync(dist, { recursive: true, force: true });

for (const name of names) {
  const built = join(root, 'packages', name, 'dist');
  for (const file of readdirSync(built, { recursive: true }).filter((path) => /\.(js|d\.ts)$/.test(path))) {
    const target = join(dist, name, file);
    const toRelative = (_, lead, quote, sibling, entry = 'index') =>
      `${lead}${quote}${relative(dirname(target), join(dist, sibling, `${entry}.js`))}${quote}`;
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, readFileSync(join(built, file), 'utf8').replace(SIBLING, toRelative));
  }
}
writeFileSync(
  join(dist, 'package.json'),
  JSON.stringify({ type: 'commonjs', version: manifest('.').version }),
);
chmodSync(join(dist, 'cli/main.js'), 0o755);
