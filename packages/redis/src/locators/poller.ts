import { type Patience, type StoreHost, unreachable } from '@anylock/core/adapter';
import { addressOf, Connection, type Endpoint, patienceOf } from '../connection.js';
import { gather, isAnswer } from '../gather.js';

/** How long the other servers get once one has answered, in ms. */
const GRACE = 200;
/** How old a poll may be when it only serves to find a server. */
const RECENT_ENOUGH = 50;
/** A connection that has not been used for this many ms may have been dropped silently. */
const IDLE = 1000;

/** Asks several servers the same question, since any one of them may be silent or out of date. */
export abstract class Poller<T> {
  readonly #host: StoreHost;
  #last: { readonly askedAt: number; readonly answers: Promise<T[]> } | undefined;
  #members = new Map<string, { connection: Connection; patience: Patience }>();
  #heardAt = Infinity;
  #closed = false;

  constructor(host: StoreHost) {
    this.#host = host;
  }

  /** Whatever cut the connection to a master may have cut these too. */
  dropIdleConnections(): void {
    if (this.#host.now() - this.#heardAt < IDLE) return;
    this.#heardAt = Infinity;
    this.#hangUp();
  }

  rest(): void {
    this.#last = undefined;
    this.#hangUp();
  }

  close(): void {
    this.#closed = true;
    this.#hangUp();
  }

  protected abstract endpoints(): readonly Endpoint[];
  protected abstract ask(connection: Connection, endpoint: Endpoint): Promise<T>;

  /** Shares one poll among all callers for whom it is recent enough. Rejects if no server answers. */
  protected async poll(
    notBefore = this.#host.now() - RECENT_ENOUGH,
  ): Promise<{ askedAt: number; value: T[] }> {
    if (!this.#last || this.#last.askedAt < notBefore)
      this.#last = { askedAt: this.#host.now(), answers: this.#askAll() };
    const poll = this.#last;
    try {
      return { askedAt: poll.askedAt, value: await poll.answers };
    } catch (error) {
      if (this.#last === poll) this.#last = undefined;
      throw error;
    }
  }

  #hangUp(): void {
    for (const { connection } of this.#members.values()) connection.close();
  }

  async #askAll(): Promise<T[]> {
    if (this.#closed) throw unreachable('the provider is closed');
    if (this.#host.resting) throw unreachable('the provider is resting');
    const endpoints = new Map(this.endpoints().map((endpoint) => [addressOf(endpoint), endpoint]));
    const earlier = this.#members;
    for (const [address, { connection }] of earlier) if (!endpoints.has(address)) connection.close();
    this.#members = new Map();
    const replies = [...endpoints].map(async ([address, endpoint]) => {
      const { connection: kept, patience = patienceOf(this.#host) } = earlier.get(address) ?? {};
      const connection = kept?.closed === false ? kept : new Connection(endpoint, patience);
      this.#members.set(address, { connection, patience });
      await connection.ready;
      const askedAt = this.#host.now();
      const answer = await this.ask(connection, endpoint);
      this.#heardAt = this.#host.now();
      patience.answered(this.#heardAt - askedAt);
      return answer;
    });
    return (await gather(replies, { quorum: 1, grace: GRACE })).filter(isAnswer);
  }
}
