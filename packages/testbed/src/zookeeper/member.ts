import { appendFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Daemon } from '../daemon.js';
import { program } from '../programs.js';
import { freePort, scratchFolder } from '../scratch.js';

/** A short tick, so that a short ttl is granted as asked. */
export const SETTINGS = {
  tickTime: 200,
  maxSessionTimeout: 120_000,
  maxClientCnxns: 0,
  'admin.enableServer': false,
  '4lw.commands.whitelist': 'srvr,mntr,conf',
};

export interface ZooKeeperMember {
  readonly port: number;
  readonly daemon: Daemon;
  readonly dataDir: string;
  /** `standalone`, `leader` or `follower`. Undefined while it serves no clients. */
  mode(): Promise<string | undefined>;
  /** Changes a line of `zoo.cfg`, from its next start. */
  configure(key: string, value: string | number): void;
  /** Deletes its data. Stop it first. */
  wipe(): void;
}

interface MemberSpec {
  readonly id?: number;
  readonly settings?: Record<string, string | number | boolean>;
  readonly javaOptions?: readonly string[];
}

/** Sends a four-letter command. */
export function askZooKeeper(port: number, command: 'srvr' | 'mntr'): Promise<string> {
  const socket = connect(port, '127.0.0.1');
  socket.setTimeout(2000, () => socket.destroy(new Error(`No answer to ${command}`))).write(command);
  return text(socket);
}

/** A server that is set up and not yet started. */
export async function createMember({
  id = 1,
  settings,
  javaOptions = [],
}: MemberSpec): Promise<ZooKeeperMember> {
  const port = await freePort();
  const folder = scratchFolder('zookeeper');
  const dataDir = join(folder, 'data');
  const config = join(folder, 'zoo.cfg');
  const all = { ...SETTINGS, dataDir, clientPortAddress: '127.0.0.1', clientPort: port, ...settings };
  const lines = Object.entries(all).map(([key, value]) => `${key}=${value}\n`);
  writeFileSync(config, lines.join(''));

  const wipe = (): void => {
    rmSync(dataDir, { recursive: true, force: true });
    mkdirSync(dataDir);
    writeFileSync(join(dataDir, 'myid'), String(id));
  };
  wipe();
  const mode = async (): Promise<string | undefined> =>
    /^Mode: (\w+)/m.exec(await askZooKeeper(port, 'srvr').catch(() => ''))?.[1];
  // Debian's jar does not name all that its TLS needs.
  const classPath = [program('zookeeper.jar'), program('netty-codec.jar')].join(delimiter);
  const daemon = new Daemon({
    command: program('java'),
    args: [
      ...[
        '-Xmx1g',
        '-XX:+UseSerialGC',
        '-XX:-UsePerfData',
        '-Dzookeeper.jmx.log4j.disable=true',
        ...javaOptions,
      ],
      ...['-cp', classPath, 'org.apache.zookeeper.server.quorum.QuorumPeerMain', config],
    ],
    ready: mode,
  });
  const configure: ZooKeeperMember['configure'] = (key, value) => appendFileSync(config, `${key}=${value}\n`);
  return { port, daemon, dataDir, mode, configure, wipe };
}
