import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';

export interface Release {
  readonly version: string;
  readonly commit: string;
  /** The stored format that it writes. */
  readonly format: number;
}

/** The first release of each stored format, oldest first. Today's code is tested beside every one. */
export const RELEASES = [
  { version: '0.1.0', commit: 'f6959a8b71dcfe9aacbe343d5f55112ba187bac9', format: 1 },
] as const satisfies readonly Release[];

const ROOT = join(__dirname, '../../..');
/** Git ignores it, and a build inside it finds the drivers that this repository has installed. */
const CACHE = join(__dirname, 'releases');

const run = promisify(execFile);

/**
 * The path of a release's `@anylock/connect`, for `require` or a `Target`. Its other packages lie beside it.
 * The first call builds it from this repository's history.
 */
export async function releasedModule(release: Release = RELEASES[0]): Promise<string> {
  const folder = join(CACHE, release.commit);
  if (!existsSync(folder)) {
    await mkdir(CACHE, { recursive: true });
    // Each process builds in a folder of its own, and the first to finish puts it in place whole.
    const draft = await mkdtemp(`${folder}-`);
    try {
      await build(release, draft);
      await rename(draft, folder).catch((error) => existsSync(folder) || Promise.reject(error));
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
  }
  return join(folder, 'packages/connect');
}

async function build({ version, commit }: Release, folder: string): Promise<void> {
  await run('git', ['cat-file', '-e', commit], { cwd: ROOT }).catch((cause) => {
    const message = `Release ${version} (${commit}) is not in this clone's history. In a shallow clone, run: git fetch --unshallow`;
    throw new Error(message, { cause });
  });
  const archive = join(folder, 'source.tar');
  await run('git', ['archive', '--output', archive, commit, 'packages', 'tsconfig*.json'], { cwd: ROOT });
  await run('tar', ['-xf', archive], { cwd: folder });
  await rm(archive);
  // Unchecked, since the types of today's drivers need not suit old source.
  await run(join(ROOT, 'node_modules/.bin/tsc'), ['-b', '--noCheck'], { cwd: folder });
  const scope = join(folder, 'node_modules/@anylock');
  await mkdir(scope, { recursive: true });
  for (const name of await readdir(join(folder, 'packages')))
    await symlink(`../../packages/${name}`, join(scope, name));
}
