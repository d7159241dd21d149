import { randomInt } from 'node:crypto';
import { LockError } from '@anylock/core';
import { type Address, type Lease, type StoreHost, unreachable, within } from '@anylock/core/adapter';
import type { Config } from './config.js';
import { Connection, type Ticket } from './connection.js';
import { LeaseProof } from './lease.js';

/** One session on the server. It outlives its connections, and its claims end with it. */
export interface Session {
  readonly id: Buffer;
  lease: Lease;
}

/** A session on one connection. */
export interface Link {
  readonly session: Session;
  readonly connection: Connection;
  readonly proof: LeaseProof;
}

export interface SessionListener {
  hasClaims(): boolean;
  /** A watched node has changed or is gone. */
  changed(path: string, deleted: boolean): void;
  /** The connection is lost, and its watches with it. */
  disconnected(): void;
}

/** How long `close` waits for the server to end the session. */
const GOODBYE = 1000;

/** Keeps a provider's session: moves it to another server when one fails, and replaces it when it is over. */
export class SessionKeeper {
  readonly #config: Config;
  readonly #host: StoreHost;
  readonly #path: string;
  readonly #listener: SessionListener;
  #nextServer: number;
  /** The latest, open or not. Undefined when there is no session to resume. */
  #link: Link | undefined;
  #lostAt = Infinity;
  /** Connections lost, and handshakes left unanswered, since the last prompt renewal. */
  #losses = 0;
  #connecting: Promise<Link> | undefined;
  #dialling: Connection | undefined;
  #closed = false;

  /** `path` is a node that the user may read, if it exists. */
  constructor(config: Config, host: StoreHost, path: string, listener: SessionListener) {
    this.#config = config;
    this.#host = host;
    this.#path = path;
    this.#listener = listener;
    this.#nextServer = randomInt(config.servers.length);
  }

  get current(): Link | undefined {
    return this.#link?.connection.isOpen ? this.#link : undefined;
  }

  /** Tries each server once if there is no connection. Core does the retrying. */
  async connect(): Promise<Link> {
    const { current } = this;
    if (current) return current;
    this.#connecting ??= this.#tryServers().finally(() => {
      this.#connecting = undefined;
    });
    return this.#connecting;
  }

  async renew(): Promise<Link> {
    const link = await this.connect();
    const sentAt = this.#host.now();
    link.session.lease = await link.proof.renew();
    if (this.#host.now() - sentAt < this.#host.renewTimeout) this.#losses = 0;
    return link;
  }

  async close(): Promise<void> {
    this.#closed = true;
    const connection = this.current?.connection;
    // If this fails, the session expires by itself.
    if (connection)
      await within(Math.min(GOODBYE, this.#host.timeout / 2), connection.endSession()).catch(() => {});
    this.#dialling?.drop(unreachable('the provider is closed'));
  }

  async #tryServers(): Promise<Link> {
    const { servers } = this.#config;
    const first = this.#nextServer;
    let failure: unknown;
    for (const address of [...servers.slice(first), ...servers.slice(0, first)]) {
      this.#nextServer = (this.#nextServer + 1) % servers.length;
      try {
        return (await this.#resume(address)) ?? (await this.#dial(address));
      } catch (error) {
        if (error instanceof LockError) throw error;
        failure = error;
      }
    }
    throw failure;
  }

  /** Undefined if it is time for a new session. */
  async #resume(address: Address): Promise<Link | undefined> {
    const last = this.#link;
    if (last === undefined || last.connection.expired) return undefined;
    try {
      return await this.#dial(address, last.session, last.connection.ticket);
    } catch (error) {
      if (this.#dialling?.expired) this.#link = undefined;
      // A server that has lost its data never says "expired": it hangs up. By now every hold has ended.
      else if (this.#host.now() - this.#lostAt < last.session.lease.ttl) throw error;
      return undefined;
    }
  }

  async #dial(address: Address, resumed?: Session, ticket?: Ticket): Promise<Link> {
    if (this.#closed) throw unreachable('the provider is closed');
    const host = this.#host;
    const { servers, credentials } = this.#config;
    // A silent server must leave a call the time to try the others.
    const share = host.timeout / servers.length;
    const patience = host.timeout / Math.min(servers.length, 2);
    // When every server has been given up in turn they may be just slow, and hanging up again would not help.
    const limit = (): number =>
      host.renewTimeout * 2 ** Math.floor(Math.max(0, this.#losses - 1) / servers.length);
    const dialledAt = host.now();
    const connection = new Connection({
      address,
      credentials,
      ticket,
      ttl: resumed?.lease.ttl ?? host.ttl,
      handshakeLimit: resumed ? Math.min(share, limit()) : share,
      silenceLimit: () => Math.min(patience, this.#listener.hasClaims() ? limit() : Infinity),
      onChange: (path, deleted) => this.#listener.changed(path, deleted),
    });
    this.#dialling = connection;
    await connection.opened.catch((error: unknown) => {
      if (host.now() - dialledAt >= host.renewTimeout) this.#losses++;
      throw error;
    });
    // Making a session is itself a write.
    const session = resumed ?? {
      id: connection.ticket.sessionId,
      lease: { from: dialledAt, ttl: connection.ttl },
    };
    this.#link = { session, connection, proof: new LeaseProof(connection, dialledAt, this.#path, host.now) };
    this.#lostAt = Infinity;
    void connection.closed.then(() => {
      this.#lostAt = host.now();
      this.#losses++;
      if (!this.#closed) this.#listener.disconnected();
    });
    return this.#link;
  }
}
