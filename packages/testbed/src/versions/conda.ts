import { execFile, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

/** conda-forge has these programs for Linux on x86-64, and almost none for Arm. */
export const EMULATED = process.arch !== 'x64';

const EMULATOR = 'qemu-x86_64';
const GLIBC = '2.28';
/** Root runs PostgreSQL as another user, who cannot enter root's home. */
const CACHE =
  process.env.ANYLOCK_TEST_CACHE ??
  (process.getuid?.() === 0 ? '/var/cache/anylock' : join(homedir(), '.cache/anylock'));

export interface CondaPackage {
  /** As micromamba takes it, such as `mysql-server=8.4`. */
  readonly spec: string;
  /** The name under which each program is wanted, and its name in the package. */
  readonly programs: Record<string, string>;
  /** The oldest major version of the emulator under which it works. */
  readonly emulator?: number;
}

/** Installs it unless it is in the cache. Returns a folder with a script for each program. */
export async function installFromConda({ spec, programs, emulator = 7 }: CondaPackage): Promise<string> {
  if (process.platform !== 'linux') throw new Error('It needs Docker, or Linux and micromamba.');
  if (EMULATED) checkEmulator(emulator);
  const prefix = join(CACHE, spec.replace(/[^\w.]+/g, '-'));
  const scripts = join(prefix, 'scripts');
  if (!existsSync(scripts)) {
    rmSync(prefix, { recursive: true, force: true });
    const from = ['--platform', 'linux-64', '--override-channels', '-c', 'conda-forge'];
    const args = ['create', '-q', '-y', '-p', prefix, ...from, spec, `sysroot_linux-64=${GLIBC}`];
    const env = { ...process.env, CONDA_OVERRIDE_GLIBC: GLIBC };
    await promisify(execFile)('micromamba', args, { env }).catch((error) => {
      throw error.code === 'ENOENT' ? new Error(`It needs micromamba, to install ${spec}.`) : error;
    });
    mkdirSync(scripts);
  }
  // Under the emulator a program cannot start another. With -0 it looks for that one among these scripts.
  // setarch keeps addresses below 2^47, as on x86-64. Redis's allocator crashes on higher ones.
  const sysroot = quoted(join(prefix, 'x86_64-conda-linux-gnu/sysroot'));
  const launcher = EMULATED ? `setarch -L ${EMULATOR} -L ${sysroot} -0 "$0" ` : '';
  for (const [name, file] of Object.entries(programs)) {
    const script = `#!/bin/sh\nexec ${launcher}${quoted(join(prefix, 'bin', file))} "$@"\n`;
    writeFileSync(join(scripts, name), script, { mode: 0o755 });
  }
  return scripts;
}

function checkEmulator(least: number): void {
  const { stdout } = spawnSync(EMULATOR, ['--version'], { encoding: 'utf8' });
  const major = Number(/version (\d+)/.exec(stdout ?? '')?.[1] ?? 0);
  if (major >= least) return;
  throw new Error(
    `On this processor it needs ${EMULATOR} ${least} or later on the PATH, and found ${major || 'none'}. On Debian 12, install qemu-user from bookworm-backports.`,
  );
}

function quoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
