import { randomInt } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { LockError } from '@anylock/core';
import {
  type Address,
  formatAddress,
  Rotation,
  refused,
  type StoreHost,
  singleFlight,
  unreachable,
  within,
} from '@anylock/core/adapter';
import type { Config } from './config.js';
import { Connection } from './connection.js';
import { TurnedAway } from './errors.js';
import { isStandalone, LeaseProof, type Session } from './lease.js';
import { isFull } from './probe.js';

export interface ConnectedSession {
  readonly session: Session;
  readonly connection: Connection;
  readonly proof: LeaseProof;
}

export interface ClusterListener {
  hasClaims(): boolean;
  /** A watched node has changed or is gone. */
  changed(path: string, deleted: boolean): void;
}

/** How long `close` waits for the server to end the session. */
const GOODBYE = 1000;
/** A look at other servers takes a few round trips, however short the ttl is. */
const MIN_PROBE = 500;
/** A lease that is this share of the ttl old after a renewal is nearly too old for core to deliver a grant. */
const STALE = 0.6;

/** Which server to talk to. Moves the session when its server fails, and replaces it when it is over. */
export class Cluster {
  /** Tries each server once if there is no connection. */
  readonly connect = singleFlight(async () => this.current ?? this.#tryServers());
  readonly #config: Config;
  readonly #host: StoreHost;
  readonly #path: string;
  readonly #listener: ClusterListener;
  readonly #servers: Rotation<Address>;
  /** Open or not. Undefined when there is no session to resume. */
  #latest: ConnectedSession | undefined;
  #lostAt = Infinity;
  #dialling: Connection | undefined;
  /** Ends the look at other servers that is under way. */
  #probing: AbortController | undefined;
  #closed = false;

  /** `path` is a node that the user may read, if it exists. */
  constructor(config: Config, host: StoreHost, path: string, listener: ClusterListener) {
    this.#config = config;
    this.#host = host;
    this.#path = path;
    this.#listener = listener;
    this.#servers = new Rotation(host, config.servers, randomInt(config.servers.length));
  }

  get current(): ConnectedSession | undefined {
    return this.#latest?.connection.isOpen ? this.#latest : undefined;
  }

  async renew(): Promise<Session> {
    const { session, connection, proof } = await this.connect();
    const sentAt = this.#host.now();
    session.lease = await proof.renew();
    // Only a renewal shows that a slow server has recovered: one with a slow disk still reads promptly.
    this.#servers.answered(this.#host.now() - sentAt);
    if (sentAt - session.lease.from < session.lease.ttl * STALE) return session;
    // After a pause of this process, an ensemble needs a ping period to prove a new touch. A handshake is quicker.
    connection.drop(new Error('the connection was replaced, to renew the session'));
    const again = await this.connect();
    again.session.lease = await again.proof.renew();
    return again.session;
  }

  /**
   * Standalone servers share nothing, so providers that start at different ones would each hold the same lock.
   * Call once the node at `path` exists here. Addresses that all lead to this one server are no fault.
   */
  async refuseSeparateServers(connection: Connection): Promise<void> {
    const { servers, credentials } = this.#config;
    if (servers.length === 1 || !isStandalone(connection)) return;
    const here = await connection.stat(this.#path);
    const differs = async (address: Address, signal: AbortSignal): Promise<boolean> => {
      const { ttl, timeout } = this.#host;
      const spec = {
        address,
        credentials,
        ttl,
        ticket: undefined,
        silenceLimit: () => timeout,
        onChange() {},
      };
      const other = new Connection(spec);
      signal.addEventListener('abort', () => other.drop(signal.reason));
      await other.opened;
      const there = await other.stat(this.#path);
      await other.endSession();
      return here !== undefined && !(there?.czxid.equals(here.czxid) && there.mtime.equals(here.mtime));
    };
    if (await this.#find(servers, differs)) {
      throw refused(
        'The URL names standalone ZooKeeper servers, which share no locks. Join them into an ensemble, or name only one.',
      );
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#probing?.abort();
    const goodbye = this.current?.connection.endSession();
    // If this fails, the session expires by itself.
    if (goodbye) await within(Math.min(GOODBYE, this.#host.timeout / 2), goodbye).catch(() => {});
    this.#dialling?.drop(unreachable('the provider is closed'));
  }

  async #tryServers(): Promise<ConnectedSession> {
    const hungUp: Address[] = [];
    let failure: unknown;
    for (let left = this.#config.servers.length; left > 0; left--) {
      this.#servers.moveOn();
      try {
        return (await this.#resume()) ?? (await this.#dial());
      } catch (error) {
        if (error instanceof LockError) throw error;
        // A server that turns us away is up, so the others' failures do not make this an outage.
        if (!(failure instanceof TurnedAway)) failure = error;
        if (this.#dialling?.ending !== 'silent') hungUp.push(this.#servers.current);
      }
    }
    const full = failure instanceof TurnedAway ? undefined : await this.#find(hungUp, isFull);
    if (full === undefined) throw failure;
    throw new TurnedAway(
      `${formatAddress(full)} resets each new connection, as ZooKeeper does when a host has maxClientCnxns of them. Share one provider, or raise that limit`,
    );
  }

  /** Looks at the addresses side by side. One that gives no answer in time is passed over. */
  async #find(
    addresses: readonly Address[],
    test: (address: Address, signal: AbortSignal) => Promise<boolean>,
  ): Promise<Address | undefined> {
    if (this.#closed) return undefined;
    const probing = new AbortController();
    setMaxListeners(0, probing.signal);
    this.#probing = probing;
    const probes = Promise.all(addresses.map((address) => test(address, probing.signal).catch(() => false)));
    await within(Math.max(this.#servers.limit, MIN_PROBE), probes).catch(() => {});
    probing.abort();
    return addresses[(await probes).indexOf(true)];
  }

  /** Undefined if it is time for a new session. */
  async #resume(): Promise<ConnectedSession | undefined> {
    const last = this.#latest;
    if (last === undefined || last.connection.ending === 'expired') return undefined;
    try {
      return await this.#dial(last);
    } catch (error) {
      if (this.#dialling?.ending === 'expired') this.#latest = undefined;
      // A server that has lost its data never says "expired": it hangs up. After a ttl, every hold has ended.
      else if (this.#host.now() - this.#lostAt < last.session.lease.ttl) throw error;
      return undefined;
    }
  }

  async #dial(resumed?: ConnectedSession): Promise<ConnectedSession> {
    if (this.#closed) throw unreachable('the provider is closed');
    const host = this.#host;
    const servers = this.#servers;
    const ttl = resumed?.session.lease.ttl ?? host.ttl;
    const dialledAt = host.now();
    const connection = new Connection({
      address: servers.current,
      credentials: this.#config.credentials,
      ticket: resumed?.connection.state,
      ttl,
      // With no claim to renew, it is enough that a call has time left for a new connection.
      silenceLimit: () =>
        Math.max(servers.limit, this.#listener.hasClaims() ? 0 : Math.min(ttl, host.timeout / 2)),
      onChange: this.#listener.changed,
    });
    this.#dialling = connection;
    void connection.closed.then(() => connection.ending === 'silent' && servers.silent());
    // A silent server must leave a call the time to try the others.
    const limit = Math.min(host.timeout / this.#config.servers.length, resumed ? servers.limit : Infinity);
    await within(limit, connection.opened, () => connection.giveUp(limit));

    const { sessionId: id, sessionTimeout } = connection.state;
    // Making a session is itself a write, so its lease counts from the dial.
    const session = resumed?.session ?? { id, lease: { from: dialledAt, ttl: sessionTimeout } };
    this.#latest = {
      session,
      connection,
      proof: new LeaseProof(connection, dialledAt, this.#path, host.now),
    };
    void connection.closed.then(() => {
      this.#lostAt = host.now();
      // Its watches are lost too. Each check waits for the next connection, and sets them there.
      if (!this.#closed) host.wakeAll();
    });
    return this.#latest;
  }
}
