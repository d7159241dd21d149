import { type Lease, ServerProof, type StoreHost, unreachable } from '@anylock/core/adapter';
import type { Connection } from './connection.js';

/** The oldest proof on which a claim is added or renewed, in ms, however long the ttl. */
export const MAX_PROOF_AGE = 30_000;

/**
 * Ages of the proof, as shares of the ttl. Past `fresh`, adds and renewals ask for a new one. Past `usable`,
 * adds wait for it, and a round is not over without it. On a slow link a proof is old as it arrives, so they accept one
 * that is older by up to `slowDial`. A renewal is held back only past `stale`, and its lease grows with the new proof.
 */
const PROOF_AGE = { fresh: 1 / 10, usable: 1 / 5, slowDial: 1 / 3, stale: 2 / 3 };

/** How MySQL, PostgreSQL and PgBouncer refuse a connection for want of room. */
const FULL = /too many (connections|clients)|max_user_connections|connection slots|max_client_conn/i;

interface Server {
  readonly id: string;
  readonly proof: ServerProof;
  /** The server's clock less `host.now()`, or a little under. */
  clockOffset: number;
}

/**
 * Keeps a provider on the server that its address leads to. Say that the address moves from an old server to a
 * new one at time T, and that the old one runs on with its open connections.
 *
 * 1. Each new connection says which server it reached. If that is another one, all other connections end, and
 *    replies that were on their way are discarded.
 * 2. Claims are added and renewed only on a recent connection's proof, so each provider soon notices the move, and
 *    the claims of one that cannot connect lapse. If a connection finds a new hold-off, the address may have been
 *    away and come back, so replies that were on their way are discarded then too.
 * 3. A lease counts from that proof. So every lease from the old server ends within one ttl of T, and the new
 *    server's hold-off, which starts with its first client, outlasts them all. A later proof lengthens a lease, up to a
 *    ttl from its request, unless it finds another server or a new hold-off.
 * 4. A holder that moves keeps its hold if the new server has its row. On the old server that row lapses, but
 *    only after T. A lapsed row blocks until it is deleted, and only rows that lapsed before the deleter's proof
 *    are deleted. So the old server admits nobody in that holder's place.
 */
export class Failover {
  readonly #host: StoreHost;
  readonly #probe: () => Promise<unknown>;
  readonly #farewell: (id: string) => string;
  #connections: Connection<unknown>[] = [];
  #server: Server | undefined;
  #elsewhereAt = -Infinity;
  /** How many ms the latest probe took. */
  #dialTime = 0;
  #holdOffsFound = 0;
  #failedAheadAt = -Infinity;

  /**
   * `probe` opens a connection, has it call `reached`, and closes it. `farewell` gives a statement for a server that
   * has been replaced. Nothing waits for it, so it may be lost.
   */
  constructor(host: StoreHost, probe: () => Promise<unknown>, farewell: (id: string) => string) {
    this.#host = host;
    this.#probe = probe;
    this.#farewell = farewell;
  }

  /** Only claims that lapsed by this time may be deleted. In ms since the epoch, on the server's clock. */
  get lapsedBefore(): number {
    return this.#server ? Math.floor(this.#server.proof.provenAt + this.#server.clockOffset) : 0;
  }

  /** For how many ms a lapsed claim must stay, since a cached host name proves only an earlier time. */
  get allowance(): number {
    return this.#server?.proof.allowance ?? 0;
  }

  /** When the address last surely led to another server than the present one, on `host.now()`. */
  get elsewhereAt(): number {
    return this.#elsewhereAt;
  }

  /**
   * Step 1, for each new connection to a writable server, as soon as a reply has given that server's id and clock.
   * The caller tells the proof of this connection once any hold-off that is due has begun.
   */
  met(connection: Connection<unknown>, id: string, clock: number): ServerProof {
    const former = this.#server;
    const server = former?.id === id ? former : this.#moveTo(id, connection);
    server.clockOffset = clock - this.#host.now();
    this.#connections = [...this.#open(), connection];
    return server.proof;
  }

  /** Step 2, for a connection that finds a new hold-off, before it counts as proof. */
  foundHoldOff(): void {
    this.#holdOffsFound++;
  }

  /** Gets a proof that is at most `age` ms old. Gives no promise if there is one already. */
  prove(age: number): Promise<void> | undefined {
    const notBefore = this.#host.now() - Math.min(age, MAX_PROOF_AGE);
    const proof = this.#server?.proof;
    return proof && proof.checkedAt < notBefore ? proof.refresh(notBefore) : undefined;
  }

  /** Step 2, for an add. Gives no promise if it need not wait. */
  proveForLease(): Promise<void> | undefined {
    const { ttl } = this.#host;
    this.prove(ttl * PROOF_AGE.fresh)?.catch(() => {});
    return this.prove(ttl * PROOF_AGE.usable + Math.min(this.#dialTime, ttl * PROOF_AGE.slowDial));
  }

  /** Step 2, beside a round of renewals. Rejects if their answers turn out to count for nothing. */
  proveForRound(): Promise<void> | undefined {
    const proof = this.proveForLease();
    return proof && this.leased(() => proof).then(() => {});
  }

  /** Step 2, before a renewal is sent. Late in a long round, the proof from its start would give a short lease. */
  proveForRenewal(): Promise<void> | undefined {
    this.#proveAhead();
    return this.prove(this.#host.ttl * PROOF_AGE.stale);
  }

  /**
   * Runs requests, and gives the lease that they earn. Rejects if it is unclear which server answered, which they
   * can ask along the way.
   */
  async leased<T>(requests: (isSame: () => boolean) => Promise<T>): Promise<[T, Lease]> {
    const server = this.#server;
    const holdOffsFound = this.#holdOffsFound;
    const sentAt = this.#host.now();
    const isSame = (): boolean => server === this.#server && holdOffsFound === this.#holdOffsFound;
    const result = await requests(isSame);
    if (server === undefined || !isSame()) throw moved();
    const { from, ttl } = server.proof.lease(sentAt);
    return [result, { from, ttl, fromNow: () => (isSame() ? server.proof.lease(sentAt).from : from) }];
  }

  /** After a failure it pauses, or each request of a round would dial again. */
  #proveAhead(): void {
    const age = this.#host.ttl * PROOF_AGE.fresh;
    if (this.#host.now() - this.#failedAheadAt < age) return;
    this.prove(age)?.catch(() => {
      this.#failedAheadAt = this.#host.now();
    });
  }

  #moveTo(id: string, { dialledAt, hostName }: Connection<unknown>): Server {
    const former = this.#server?.proof;
    // A slow connection must not lead back to a server that a later one has shown to be replaced.
    if (former && dialledAt < former.checkedAt) throw moved();
    this.#elsewhereAt = former?.provenAt ?? -Infinity;
    for (const connection of this.#connections) {
      if (this.#server && connection.idle) connection.query(this.#farewell(this.#server.id)).catch(() => {});
      connection.end(moved());
    }
    const proof: ServerProof = new ServerProof(this.#host, hostName, async () => {
      const startedAt = this.#host.now();
      const wereOpen = this.#open().length;
      await this.#probe().catch((error: unknown) => this.#makeRoom(error, wereOpen));
      this.#dialTime = this.#host.now() - startedAt;
      this.#host.proven();
      return this.#server?.proof === proof;
    });
    proof.reached(dialledAt);
    this.#server = { id, proof, clockOffset: 0 };
    return this.#server;
  }

  /** Holds end without a proof, so on a full server we give up a connection of our own for the next attempt. */
  #makeRoom(error: unknown, wereOpen: number): never {
    const open = this.#open();
    const hasMadeRoom = open.length < wereOpen;
    if (isFull(error) && open.length > 1 && !hasMadeRoom) open.find(({ idle }) => idle)?.end();
    throw error;
  }

  #open(): Connection<unknown>[] {
    return this.#connections.filter(({ alive }) => alive);
  }
}

export const isFull = (error: unknown): boolean => FULL.test(String(error));

export const moved = (): Error => unreachable('the address now leads to another server');
