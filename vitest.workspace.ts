import { readdirSync } from 'node:fs';

/**
 * Chaos fills the processors with processes that each have a session of their own, and Linux shares them out by session.
 * A test beside it can be starved for longer than its ttl, so these files run last, one at a time.
 */
const ALONE = { sequence: { groupOrder: 1 }, maxWorkers: 1 };

/** One project for each package, so that `npm test -- --project redis` runs that package alone. */
export default [
  ...readdirSync(`${import.meta.dirname}/packages`).map((name) => ({
    name,
    folder: `packages/${name}/test`,
  })),
  { name: 'repository', folder: 'test' },
].map(({ name, folder }) => ({
  extends: true as const,
  test: { name, include: [`${folder}/**/*.test.ts`], ...(name === 'chaos' && ALONE) },
}));
