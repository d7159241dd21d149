import { type LockStore, type StoredMark, twice, unreachable } from '@anylock/core/adapter';
import { type Kind, nameOf, namespacePattern, patternOf } from './layout.js';
import type { Server } from './server.js';

/** A listing that keeps having to start over would never end. It gives up after so many times with nothing new. */
const MAX_FRUITLESS = 20;

type FindServers = () => Promise<Iterable<Server>>;

/** A SCAN that has not ended. */
interface Scan {
  readonly pattern: string;
  cursor: string;
}

/**
 * The names that have a key of this kind on one of the servers, each once. A page may be empty. The provider may rest
 * or lose a connection between two pages, so the servers are then found again. A cursor holds for one process only.
 */
async function* scanNames(
  findServers: FindServers,
  namespace: string,
  kind: Kind,
  prefix: string,
): AsyncIterable<string[]> {
  const seen = new Set<string>();
  const scansByProcess = new Map<string | Server, Scan[]>();
  const scansOn = (server: Server): Scan[] => {
    const key = server.info?.runId || server;
    const scans =
      scansByProcess.get(key) ??
      (server.escapesBraces ? [false, true] : [false]).map((escaped) => ({
        pattern: patternOf(namespace, kind, prefix, escaped),
        cursor: '0',
      }));
    scansByProcess.set(key, scans);
    return scans;
  };
  /** How many processes had been scanned when a name was last found. */
  let fruitful = 0;
  let servers = [...(await findServers())];
  const nextPage = async (): Promise<string[] | undefined> => {
    for (const server of servers) {
      const scans = scansOn(server);
      const [scan] = scans;
      if (scan === undefined) continue;
      const [cursor, keys] = await server.main.scanPage(scan.pattern, scan.cursor);
      scan.cursor = cursor;
      if (cursor === '0') scans.shift();
      return keys;
    }
  };
  const nextPageAfresh = async (): Promise<string[] | undefined> => {
    const restarts = scansByProcess.size - fruitful - servers.length;
    if (restarts >= MAX_FRUITLESS) throw unreachable('a listing keeps having to start over');
    servers = [...(await findServers())];
    return nextPage();
  };
  for (;;) {
    const usable = servers.every((server) => server.isUsable());
    const keys = await (usable ? nextPage() : nextPageAfresh()).catch(nextPageAfresh);
    if (keys === undefined) return;
    const names = keys.map(nameOf).filter((name) => !seen.has(name) && seen.add(name));
    if (names.length > 0) fruitful = scansByProcess.size;
    yield names;
  }
}

/** Reads from `store` each lock whose key is on one of the servers. */
export async function* listLocks(
  store: Pick<LockStore, 'read'>,
  findServers: FindServers,
  namespace: string,
  prefix: string,
): ReturnType<LockStore['list']> {
  for await (const names of scanNames(findServers, namespace, 'lock', prefix)) {
    // Core skips this, and takes it as a sign of life during a long scan that finds little.
    yield { name: '', claims: [] };
    yield* await Promise.all(
      names.map(async (name) => ({ name, claims: await twice(() => store.read(name)) })),
    );
  }
}

/** `remainingOf` gives the ms that a done-mark has left, and 0 or less if it has ended. */
export async function* listMarks(
  remainingOf: (name: string) => Promise<number>,
  findServers: FindServers,
  namespace: string,
  prefix: string,
): AsyncIterable<StoredMark[]> {
  for await (const names of scanNames(findServers, namespace, 'done', prefix)) {
    const marks = await Promise.all(
      names.map(async (name) => ({ name, remaining: await twice(() => remainingOf(name)) })),
    );
    yield marks.filter(({ remaining }) => remaining > 0);
  }
}

export async function purgeKeys(servers: Iterable<Server>, namespace: string): Promise<void> {
  for (const { main } of servers) {
    // One by one, since the keys of a Cluster node lie in several slots.
    for await (const keys of main.scan(namespacePattern(namespace)))
      await Promise.all(keys.map((key) => main.call('del', key)));
  }
}
