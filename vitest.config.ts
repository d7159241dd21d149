import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';
import projects from './vitest.workspace.ts';

/** These take a minute or more. One that started last would keep the run going with the other workers idle. */
const LONGEST = /\/(install|simulation|faults|ensemble|released)\.test\.ts$/;

class LongestSpreadOut extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const sorted = await super.sort(files);
    const order = sorted.filter(({ moduleId }) => !LONGEST.test(moduleId));
    const longest = sorted.filter(({ moduleId }) => LONGEST.test(moduleId));
    // Not all at the start, since several of them keep the processor busy.
    const gap = Math.floor(sorted.length / (longest.length + 2));
    for (const [index, file] of longest.toReversed().entries()) order.splice(index * gap, 0, file);
    return order;
  }
}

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
    sequence: { sequencer: LongestSpreadOut },
    maxConcurrency: 4,
    testTimeout: 90_000,
    hookTimeout: 120_000,
  },
});
