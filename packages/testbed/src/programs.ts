import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** Each program that the tests need, and the Debian package that has it. */
const PACKAGES = {
  'redis-server': 'redis-server',
  java: 'default-jre-headless',
  'zookeeper.jar': 'zookeeper',
  'netty-codec.jar': 'libnetty-java',
  etcd: 'etcd-server',
  postgres: 'postgresql',
  initdb: 'postgresql',
  pg_basebackup: 'postgresql',
  pg_dump: 'postgresql',
  psql: 'postgresql',
  mariadb: 'mariadb-server',
  pgbouncer: 'pgbouncer',
  mariadbd: 'mariadb-server',
  'mariadb-dump': 'mariadb-server',
  'mariadb-install-db': 'mariadb-server',
  'lua5.4': 'lua5.4',
  openssl: 'openssl',
  ps: 'procps',
  script: 'bsdutils',
};

export type Program = keyof typeof PACKAGES;

const POSTGRES_ROOT = '/usr/lib/postgresql';

function find(name: string): string | undefined {
  const versions = existsSync(POSTGRES_ROOT)
    ? readdirSync(POSTGRES_ROOT).sort((a, b) => Number(b) - Number(a))
    : [];
  const folders = [
    ...(process.env.PATH ?? '').split(delimiter),
    ...versions.map((version) => join(POSTGRES_ROOT, version, 'bin')),
    '/usr/sbin',
    '/usr/share/java',
  ];
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

function installCommand(packages: string[]): string[] {
  return ['apt-get', 'install', '-y', '--no-install-recommends', ...packages];
}

/** The program's path. A missing one fails the run. */
export function program(name: Program): string {
  const path = find(name);
  if (path) return path;
  throw new Error(`${name} is missing. On Debian, run: sudo ${installCommand([PACKAGES[name]]).join(' ')}`);
}

/** Installs the missing programs if it may do so without asking for a password. Otherwise it throws the command to run. */
export function installPrograms(): void {
  const missing = [
    ...new Set(Object.entries(PACKAGES).flatMap(([name, source]) => (find(name) ? [] : source))),
  ];
  if (missing.length === 0) return;
  const sudo = process.getuid?.() === 0 ? [] : ['sudo', '-n'];
  const run = (command: string[]): void => {
    const [file = '', ...args] = [...sudo, 'env', 'DEBIAN_FRONTEND=noninteractive', ...command];
    execFileSync(file, args, { stdio: ['ignore', 'ignore', 'inherit'] });
  };
  if (!find('apt-get') || (sudo.length > 0 && spawnSync('sudo', ['-n', 'true']).status !== 0)) {
    const command = `sudo apt-get update && sudo ${installCommand(missing).join(' ')}`;
    throw new Error(
      `The tests need server programs that are missing. On Debian or Ubuntu, run:\n  ${command}`,
    );
  }
  console.log(`Installing Debian packages for the test servers: ${missing.join(', ')}`);
  run(['apt-get', 'update']);
  run(installCommand(missing));
}
