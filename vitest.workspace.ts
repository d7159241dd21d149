import { readdirSync } from 'node:fs';

/** One project for each package, so that `npm test -- --project redis` runs that package alone. */
export default [
  ...readdirSync(`${import.meta.dirname}/packages`).map((name) => ({
    name,
    folder: `packages/${name}/test`,
  })),
  { name: 'repository', folder: 'test' },
].map(({ name, folder }) => ({
  extends: true as const,
  test: { name, include: [`${folder}/**/*.test.ts`] },
}));
