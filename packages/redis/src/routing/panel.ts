import { type StoreHost, unreachable } from '@anylock/core/adapter';
import { addressOf, Connection, type Endpoint } from '../connection.js';
import { gather, isAnswer } from '../gather.js';
import { type Dated, Recent } from '../recent.js';

/** How long the rest of a panel get once one member has answered, in ms. */
const GRACE = 200;
/** How old a poll may be when it only serves to find a server. */
const RECENT_ENOUGH = 50;

type Question<T> = (connection: Connection, endpoint: Endpoint) => Promise<T>;

/** Servers that are all asked the same question, since any one of them may be silent or out of date. */
export class Panel<T> {
  readonly #host: StoreHost;
  readonly #members: () => readonly Endpoint[];
  readonly #question: Question<T>;
  readonly #polls: Recent<T[]>;
  #connections = new Map<string, Connection>();
  #closed = false;

  constructor(host: StoreHost, members: () => readonly Endpoint[], question: Question<T>) {
    this.#host = host;
    this.#members = members;
    this.#question = question;
    this.#polls = new Recent(host.now, () => this.#askAll());
  }

  /** Rejects if no member answers. */
  poll(notBefore: number = this.#host.now() - RECENT_ENOUGH): Promise<Dated<T[]>> {
    return this.#polls.get(notBefore);
  }

  close(): void {
    this.#closed = true;
    for (const connection of this.#connections.values()) connection.close();
  }

  async #askAll(): Promise<T[]> {
    if (this.#closed) throw unreachable('the provider is closed');
    const members = new Map(this.#members().map((endpoint) => [addressOf(endpoint), endpoint]));
    const earlier = this.#connections;
    for (const [address, connection] of earlier) if (!members.has(address)) connection.close();
    this.#connections = new Map();
    const replies = [...members].map(([address, endpoint]) => {
      const kept = earlier.get(address);
      const connection = kept && !kept.closed ? kept : new Connection(endpoint);
      this.#connections.set(address, connection);
      const reply = connection.ready.then(() => this.#question(connection, endpoint));
      return connection.expect(this.#host.timeout, reply);
    });
    return (await gather(replies, { quorum: 1, grace: GRACE })).filter(isAnswer);
  }
}
