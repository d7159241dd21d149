// Makes a fresh clone ready with only Node and npm: installs, builds and, with --servers, gets the test servers.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root, run } from './run.js';

const read = (path) => existsSync(join(root, path)) && readFileSync(join(root, path), 'utf8');

// pnpm keeps a copy of the lockfile that it last installed from.
if (read('node_modules/.pnpm/lock.yaml') !== read('pnpm-lock.yaml')) {
  console.error('Installing dependencies');
  const options = [
    '--frozen-lockfile',
    '--ignore-scripts',
    '--prod=false',
    '--config.confirmModulesPurge=false',
  ];
  run('npx', '--yes', 'pnpm@10.34.9', 'install', ...options);
}
run('node_modules/.bin/tsc', '-b');
await import('./assemble.js');

if (process.argv.includes('--servers')) {
  const { installPrograms } = await import('../packages/testbed/dist/programs.js');
  try {
    installPrograms();
  } catch (error) {
    console.error(error.message);
    process.exit(1);
  }
}
