import type { Certificates } from '../certificates.js';
import { type Image, type Server, startServer, type Topology } from '../server.js';
import { MAX_CONNECTIONS, MariaDbNode, mariaDbUrl, PASSWORD } from './node.js';

const IMAGE: Image = {
  name: 'mariadb:11.4',
  port: 3306,
  command: [MAX_CONNECTIONS],
  environment: { MARIADB_ROOT_PASSWORD: PASSWORD, MARIADB_DATABASE: 'anylock' },
  readyLog: /port: 3306/,
  url: mariaDbUrl,
};

export function startMariaDb(): Promise<Server> {
  return startServer('ANYLOCK_TEST_MARIADB_URL', IMAGE, startLocalMariaDb);
}

/** Its URL is a superuser's. `timeZone` is the server's TZ variable. */
export async function startLocalMariaDb({
  tls,
  timeZone,
}: {
  tls?: Certificates;
  timeZone?: string;
} = {}): Promise<Topology> {
  const node = await MariaDbNode.start(
    tls ? [`--ssl-cert=${tls.cert}`, `--ssl-key=${tls.key}`] : [],
    timeZone,
  );
  return {
    url: node.url,
    stop: () => node.daemon.stop(),
    faults: {
      'crash and restart': () => node.restart('SIGKILL'),
      'clean restart': () => node.restart('SIGTERM'),
      'killed connections': () => node.killConnections(),
    },
  };
}
