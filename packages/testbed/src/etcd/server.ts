import { Daemon } from '../daemon.js';
import { program } from '../programs.js';
import { freePort, scratchFolder } from '../scratch.js';
import { type Image, type Server, startServer } from '../server.js';

const IMAGE: Image = {
  name: 'quay.io/coreos/etcd:v3.5.21',
  port: 2379,
  command: [
    'etcd',
    '--listen-client-urls=http://0.0.0.0:2379',
    '--advertise-client-urls=http://127.0.0.1:2379',
  ],
  readyLog: /ready to serve client requests/,
  url: (address) => `etcd://${address}`,
};

export interface LocalEtcd extends Server {
  /** `host:port` for clients. */
  readonly address: string;
  readonly metricsAddress: string;
  readonly daemon: Daemon;
  /** The value of one of the server's metrics. */
  metric(name: string): Promise<number>;
}

export function startEtcd(): Promise<Server> {
  return startServer('ANYLOCK_TEST_ETCD_URL', IMAGE, startLocalEtcd);
}

/** A cluster of one. It serves TLS if `flags` name a `--cert-file`. */
export async function startLocalEtcd(flags: readonly string[] = []): Promise<LocalEtcd> {
  const peer = `http://127.0.0.1:${await freePort()}`;
  const etcd = await prepareMember([
    '--name=only',
    `--listen-peer-urls=${peer}`,
    `--initial-advertise-peer-urls=${peer}`,
    `--initial-cluster=only=${peer}`,
    ...flags,
  ]);
  await etcd.daemon.start();
  return etcd;
}

/** One etcd process, not yet started. */
export async function prepareMember(flags: readonly string[]): Promise<LocalEtcd> {
  const tls = flags.some((flag) => flag.startsWith('--cert-file'));
  const address = `127.0.0.1:${await freePort()}`;
  const clientUrl = `${tls ? 'https' : 'http'}://${address}`;
  // A port of its own, which needs neither a certificate nor a password.
  const metricsUrl = `http://127.0.0.1:${await freePort()}`;
  const get = (path: string): Promise<Response> =>
    fetch(metricsUrl + path, { signal: AbortSignal.timeout(3000) });
  const daemon = new Daemon({
    command: program('etcd'),
    args: [
      `--data-dir=${scratchFolder('etcd')}`,
      `--listen-client-urls=${clientUrl}`,
      `--advertise-client-urls=${clientUrl}`,
      `--listen-metrics-urls=${metricsUrl}`,
      ...flags,
    ],
    // etcd 3.4 starts on Arm only when told that it may.
    env: { ...process.env, ETCD_UNSUPPORTED_ARCH: 'arm64' },
    // A member whose quota is full still serves.
    ready: async () => (await get('/health?exclude=NOSPACE')).ok,
    // Less than a test's limit, so that a failure shows the server's log.
    patience: 60_000,
  });
  return {
    url: `${tls ? 'etcds' : 'etcd'}://${address}`,
    address,
    metricsAddress: new URL(metricsUrl).host,
    daemon,
    async metric(name) {
      const lines = (await (await get('/metrics')).text()).split('\n');
      const line = lines.find((candidate) => candidate.startsWith(`${name} `));
      if (line === undefined) throw new Error(`etcd has no metric ${name}`);
      return Number(line.slice(name.length));
    },
    stop: () => daemon.stop(),
  };
}
