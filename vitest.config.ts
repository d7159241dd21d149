import { defineConfig } from 'vitest/config';
import projects from './vitest.workspace.ts';

export default defineConfig({
  resolve: {
    // Tests use the built packages, as users and child processes do, so only one copy of core is loaded.
    alias: [
      { find: '@anylock/core/adapter', replacement: `${import.meta.dirname}/packages/core/dist/adapter.js` },
      { find: /^@anylock\/(\w+)$/, replacement: `${import.meta.dirname}/packages/$1/dist/index.js` },
    ],
  },
  test: {
    projects,
    server: { deps: { external: [/\/dist\//] } },
    // Most of a lock test is spent waiting for a lease to run out, so more files than cores run at once.
    maxWorkers: 3,
    maxConcurrency: 4,
    testTimeout: 90_000,
    hookTimeout: 120_000,
  },
});
