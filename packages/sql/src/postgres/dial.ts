import { isIP } from 'node:net';
import { notNow, refused, type StoreHost, toError, within } from '@anylock/core/adapter';
import type { Client, QueryArrayResult } from 'pg';
import { hungUp, type Results, type Wire } from '../connection.js';
import { type DriverSettings, letProcessExit, loadPg, removeQueryTimeout, socketOf } from '../driver.js';
import { lacksTls, otherServer, readOnly } from './errors.js';
import { SERVER } from './failover.js';
import { WAL_TIMELINE } from './functions.js';
import { type Route, routesOf } from './routes.js';

const AS_TEXT = { getTypeParser: () => String };

/** Once a primary has answered, the other hosts get as long again as it took, and at least this many ms. */
const MIN_GRACE = 100;

/** A host that takes writes. Its timeline is '' where the server does not show one. */
interface Primary {
  readonly client: Client;
  readonly server: string;
  readonly timeline: string;
}

/** Null is a standby, and undefined a host that has not answered. */
type Finding = Primary | Error | null | undefined;

/**
 * Opens connections. A list of hosts counts as one address, which leads to the newest primary among them:
 *
 * 1. Each new connection asks all the hosts, since a replaced primary may run on and come first in the list.
 * 2. It takes the primary with the highest timeline, which is the one promoted last.
 * 3. It takes none with a lower timeline than a host had when that last answered. So a new primary that falls silent
 *    sends nobody back to the old one.
 */
export class Dialler {
  readonly #pg = loadPg();
  readonly #host: StoreHost;
  readonly #hasWorked: () => boolean;
  /** By place in the list. */
  readonly #timelines: string[] = [];

  constructor(host: StoreHost, hasWorked: () => boolean) {
    this.#host = host;
    this.#hasWorked = hasWorked;
  }

  dial(settings: DriverSettings, onEnd: (error: unknown) => void): Wire<Client> {
    const routes = routesOf(settings);
    const clients: Client[] = [];
    let chosen: Client | undefined;
    let over = false;
    const create = (settings: DriverSettings): Client => {
      if (over) throw hungUp();
      const client = new this.#pg.Client({
        fallback_application_name: 'anylock',
        ...settings,
        connectionTimeoutMillis: 0,
      });
      removeQueryTimeout(client);
      clients.push(client.on('error', (error) => client === chosen && onEnd(error)));
      return client;
    };
    const endAllBut = (kept?: Client): void => {
      over = true;
      for (const client of clients) if (client !== kept) end(client);
    };
    // Made here, so that settings which pg rejects throw at once.
    const logIns = routes
      .map((route) => [create(route[0]), route] as const)
      .map(([first, route]) => logIn(first, route, create));
    const found = logIns.length === 1 ? (logIns[0] as Promise<Client>) : this.#choose(logIns);
    const names = clients.map(({ host }) => host).filter((host) => !host.startsWith('/'));
    return {
      get client() {
        return chosen ?? (clients[0] as Client);
      },
      hostName: names.find((name) => !isIP(name)) ?? names[0],
      connected: found.then((client) => {
        chosen = client;
        endAllBut(client);
      }),
      query: (text) => query(chosen as Client, text),
      end: () => endAllBut(),
    };
  }

  async #choose(logIns: Promise<Client>[]): Promise<Client> {
    const { now, timeout } = this.#host;
    const startedAt = now();
    const findings: Finding[] = logIns.map(() => undefined);
    const answers = logIns.map(async (logIn, index) => {
      const finding = await logIn.then(examine).catch(toError);
      findings[index] = finding;
      if (!(finding instanceof Error)) this.#timelines[index] = finding?.timeline ?? '';
      return finding;
    });
    const all = Promise.all(answers);
    const newest = (): Primary[] =>
      findings
        .filter(isPrimary)
        .filter(({ timeline }) => this.#timelines.every((other) => other <= timeline));
    const first = new Promise<void>((resolve) => {
      for (const answer of answers) answer.then(() => newest().length > 0 && resolve());
    });
    await Promise.race([all, first]);
    const took = now() - startedAt;
    await within(Math.max(Math.min(took, (timeout - took) / 2), MIN_GRACE), all).catch(() => {});

    const [best, ...others] = newest();
    if (best === undefined) throw this.#noPrimary(findings);
    if (others.some(({ server }) => server !== best.server))
      throw (this.#hasWorked() ? notNow : refused)(
        'Two hosts in the URL take writes, and neither has replaced the other. List one primary and its standbys.',
      );
    return best.client;
  }

  #noPrimary(findings: Finding[]): Error {
    if (findings.some(isPrimary))
      return notNow(
        'The only host that takes writes is a primary that has been replaced. Its successor does not answer.',
      );
    const errors = findings.filter((finding) => finding instanceof Error);
    // What a server said is of more use than that another is down.
    return errors.find((error) => 'severity' in error) ?? errors[0] ?? readOnly(this.#hasWorked());
  }
}

const isPrimary = (finding: Finding): finding is Primary => Boolean(finding) && !(finding instanceof Error);

async function logIn(
  first: Client,
  [, second]: Route,
  create: (settings: DriverSettings) => Client,
): Promise<Client> {
  try {
    return await connect(first);
  } catch (cause) {
    const error = toError(cause);
    // A bad certificate or password is final.
    const turnedDown = lacksTls(error) || /pg_hba|SSL required|insecure/i.test(error.message);
    if (second === undefined || !turnedDown) throw error;
    end(first);
    return connect(create(second));
  }
}

function connect(client: Client): Promise<Client> {
  return new Promise((resolve, reject) => {
    socketOf(client).prependOnceListener('data', (data: Buffer) => {
      const error = otherServer(data);
      if (error === undefined) return;
      reject(error);
      // pg reads this next, and would throw where nobody can catch it if it passed for a request to log in.
      data[0] = 0;
    });
    client.connect().then(() => resolve(client), reject);
    letProcessExit(client);
  });
}

async function examine(client: Client): Promise<Primary | null> {
  const ask = async (timeline: string): Promise<unknown[] | undefined> =>
    (
      await query(
        client,
        `SELECT ${SERVER}, ${timeline} WHERE NOT current_setting('transaction_read_only')::boolean`,
      )
    )[0]?.[0];
  const row = await ask(WAL_TIMELINE).catch(() => ask(`''`));
  return row ? { client, server: String(row[0]), timeline: String(row[1]) } : null;
}

async function query(client: Client, text: string): Promise<Results> {
  const reply: QueryArrayResult | QueryArrayResult[] = await client.query({
    text,
    rowMode: 'array',
    types: AS_TEXT,
  });
  return Array.isArray(reply) ? reply.map(({ rows }) => rows) : [reply.rows];
}

function end(client: Client): void {
  client.end().catch(() => {});
  socketOf(client).destroy();
}
