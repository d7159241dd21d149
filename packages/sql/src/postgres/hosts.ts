import { isIP } from 'node:net';
import { notNow, refused, type StoreHost, toError, within } from '@anylock/core/adapter';
import type { Client } from 'pg';
import type { Wire } from '../connection.js';
import { type DriverSettings, loadPg } from '../driver.js';
import { readOnly } from './errors.js';
import { SERVER } from './failover.js';
import { WAL_TIMELINE } from './functions.js';
import { routesOf } from './routes.js';
import { Session } from './session.js';

/** Once a primary has answered, the other hosts get as long again as it took, and at least this many ms. */
const MIN_GRACE = 100;

/** A host that takes writes. Its timeline is '' where the server does not show one. */
interface Primary {
  readonly session: Session;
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
 * 4. It does not wait long for a silent host. But a late answer, as from a distant one, counts for step 3.
 */
export class Hosts {
  readonly #host: StoreHost;
  readonly #hasWorked: () => boolean;
  /** By place in the list. */
  readonly #timelines: string[] = [];
  /** The sessions of step 4, and when each was dialled. */
  readonly #late = new Map<Session, number>();

  constructor(host: StoreHost, hasWorked: () => boolean) {
    loadPg();
    this.#host = host;
    this.#hasWorked = hasWorked;
  }

  dial(settings: DriverSettings, onEnd: (error: unknown) => void): Wire<Client> {
    this.hangUp(this.#host.now() - this.#host.timeout);
    const sessions = routesOf(settings).map((route) => new Session(route));
    const names = sessions.map(({ client }) => client.host).filter((host) => !host.startsWith('/'));
    let chosen = sessions[0] as Session;
    const found = sessions.length === 1 ? chosen.logIn().then(() => chosen) : this.#choose(sessions);
    const endAllBut = (kept?: Session): void => {
      for (const session of sessions) if (session !== kept && !this.#late.has(session)) session.end();
    };
    return {
      get client() {
        return chosen.client;
      },
      hostName: names.find((name) => !isIP(name)) ?? names[0],
      connected: found.then((session) => {
        chosen = session;
        chosen.onError = onEnd;
        endAllBut(chosen);
      }),
      query: (text) => chosen.query(text),
      end: () => endAllBut(),
    };
  }

  /** Stops waiting for late answers. */
  hangUp(dialledBefore = Infinity): void {
    for (const [session, dialledAt] of this.#late) {
      if (dialledAt < dialledBefore && this.#late.delete(session)) session.end();
    }
  }

  async #choose(sessions: Session[]): Promise<Session> {
    const { now, timeout } = this.#host;
    const dialledAt = now();
    const findings: Finding[] = sessions.map(() => undefined);
    const answers = sessions.map(async (session, index) => {
      const finding = await examine(session).catch(toError);
      findings[index] = finding;
      if (!(finding instanceof Error)) this.#timelines[index] = finding?.timeline ?? '';
      if (this.#late.delete(session)) session.end();
    });
    const all = Promise.all(answers);
    const newest = (): Primary[] =>
      findings
        .filter(isPrimary)
        .filter(({ timeline }) => this.#timelines.every((other) => other <= timeline));
    await new Promise((resolve) => {
      all.then(resolve);
      for (const answer of answers) answer.then(() => newest().length > 0 && resolve(undefined));
    });
    const took = now() - dialledAt;
    await within(Math.max(Math.min(took, (timeout - took) / 2), MIN_GRACE), all).catch(() => {});
    for (const [index, session] of sessions.entries())
      if (findings[index] === undefined) this.#late.set(session, dialledAt);

    const [best, ...others] = newest();
    if (best === undefined) throw this.#noPrimary(findings);
    if (others.some(({ server }) => server !== best.server))
      throw (this.#hasWorked() ? notNow : refused)(
        'Two hosts in the URL take writes, and neither has replaced the other. List one primary and its standbys.',
      );
    return best.session;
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

async function examine(session: Session): Promise<Primary | null> {
  await session.logIn();
  const ask = (timeline: string): Promise<unknown[][][]> =>
    session.query(
      `SELECT ${SERVER}, ${timeline} WHERE NOT current_setting('transaction_read_only')::boolean`,
    );
  const row = (await ask(WAL_TIMELINE).catch(() => ask(`''`)))[0]?.[0];
  return row ? { session, server: String(row[0]), timeline: String(row[1]) } : null;
}
