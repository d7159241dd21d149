import { randomInt } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { LockError } from '@anylock/core';
import {
  type Address,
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
import { lacking } from './login.js';
import { explainHangUp, findStranger } from './probe.js';
import { readTiming, type Timing, timingFault } from './ticks.js';

export interface ConnectedSession {
  readonly session: Session;
  readonly connection: Connection;
  readonly proof: LeaseProof;
}

export interface ClusterListener {
  hasClaims(): boolean;
  /** The session may expire before the leases that were given out under it end. */
  abandoned(): void;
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
  /** Ends each look at other servers that is under way. */
  readonly #probing = new Set<AbortController>();
  #everConnected = false;
  #timings: Timing[] | undefined;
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
    const { servers, tls, login } = this.#config;
    if (servers.length === 1 || !isStandalone(connection)) return;
    const here = await connection.stat(this.#path);
    const credentials = await login();
    const differs = async (address: Address, signal: AbortSignal): Promise<boolean> => {
      const { ttl, timeout } = this.#host;
      const spec = { address, tls, credentials, ttl, ticket: undefined };
      const other = new Connection({ ...spec, silenceLimit: () => timeout, onChange() {} });
      signal.addEventListener('abort', () => other.drop(signal.reason));
      await other.opened;
      const there = await other.stat(this.#path);
      await other.endSession();
      return here !== undefined && !(there?.czxid === here.czxid && there.mtime === here.mtime);
    };
    if ((await this.#survey(servers, differs)).includes(true)) {
      throw refused(
        'The URL names standalone ZooKeeper servers, which share no locks. Join them into an ensemble, or name only one.',
      );
    }
  }

  /** Call after a request. The members are asked once, so that no later move waits for one that is down. */
  async refuseShortTtl(connection: Connection): Promise<void> {
    if (isStandalone(connection)) return;
    this.#timings ??= await this.timings();
    const fault = timingFault(this.#timings, connection.ttl);
    if (fault === undefined) return;
    this.#timings = undefined;
    throw refused(fault);
  }

  /** Of the members that tell. */
  timings(): Promise<Timing[]> {
    const { servers, tls } = this.#config;
    return this.#survey(servers, (address, signal) => readTiming(address, tls, signal));
  }

  /** Gives the session up, once `last` has settled. The next `connect` makes a new one, and does not wait. */
  async hangUp(last?: Promise<unknown>): Promise<void> {
    for (const probing of this.#probing) probing.abort();
    const connection = this.current?.connection;
    const reason = unreachable('the provider has hung up');
    this.#latest = undefined;
    if (this.#dialling !== connection) this.#dialling?.drop(reason);
    if (connection === undefined) return;
    if (last) await last;
    // If this fails, the session expires by itself.
    await within(Math.min(GOODBYE, this.#host.timeout / 2), connection.endSession()).catch(() => {});
    connection.drop(reason);
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.hangUp();
  }

  get #isQuiet(): boolean {
    return this.#closed || this.#host.resting;
  }

  async #tryServers(): Promise<ConnectedSession> {
    const hungUp: Address[] = [];
    let failure: unknown;
    for (let left = this.#config.servers.length; left > 0; left--) {
      this.#servers.moveOn();
      try {
        return (await this.#resume()) ?? (await this.#dial());
      } catch (error) {
        // With no dial, the fault is no server's.
        if (error instanceof LockError || this.#dialling === undefined) throw error;
        // A server that turns us away is up, so the others' failures do not make this an outage.
        if (!(failure instanceof TurnedAway)) failure = error;
        if (this.#dialling.ending !== 'silent') hungUp.push(this.#servers.current);
      }
    }
    if (failure instanceof TurnedAway) throw failure;
    const { tls } = this.#config;
    const [cause = failure] = await this.#survey(hungUp, (address, signal) =>
      explainHangUp(address, tls, signal),
    );
    throw cause;
  }

  /** Looks at the addresses side by side. One that gives no answer in time is passed over. */
  async #survey<T>(
    addresses: readonly Address[],
    look: (address: Address, signal: AbortSignal) => Promise<T | undefined>,
  ): Promise<T[]> {
    if (this.#isQuiet) return [];
    const probing = new AbortController();
    setMaxListeners(0, probing.signal);
    this.#probing.add(probing);
    const probes = Promise.all(
      addresses.map((address) => look(address, probing.signal).catch(() => undefined)),
    );
    await within(Math.max(this.#servers.limit, MIN_PROBE), probes).catch(() => {});
    probing.abort();
    this.#probing.delete(probing);
    return (await probes).filter((found) => found !== undefined);
  }

  /** Undefined if it is time for a new session. */
  async #resume(): Promise<ConnectedSession | undefined> {
    const last = this.#latest;
    if (last === undefined || last.connection.ending === 'expired') return undefined;
    try {
      const resumed = await this.#dial(last);
      if (resumed.connection.ttl >= last.session.lease.ttl) return resumed;
      // This server has lower limits, and has shortened the session. Left to expire, it gives holders time to stop.
      resumed.connection.drop(unreachable('the server has shortened the session'));
      this.#latest = undefined;
      this.#listener.abandoned();
      return undefined;
    } catch (error) {
      if (this.#dialling === undefined) throw error;
      if (this.#dialling.ending === 'expired') this.#latest = undefined;
      // A server that has lost its data never says "expired": it hangs up. After a ttl, every hold has ended.
      else if (this.#host.now() - this.#lostAt < last.session.lease.ttl) throw error;
      return undefined;
    }
  }

  async #dial(resumed?: ConnectedSession): Promise<ConnectedSession> {
    this.#dialling = undefined;
    const { tls, login } = this.#config;
    const fresh = this.#isQuiet ? [] : await login();
    if (this.#isQuiet || (resumed && resumed !== this.#latest)) throw unreachable('the provider has hung up');
    const host = this.#host;
    const servers = this.#servers;
    const ttl = resumed?.session.lease.ttl ?? host.ttl;
    const dialledAt = host.now();
    const credentials = [...fresh, ...lacking(fresh, resumed?.session.credentials ?? [])];
    const connection = new Connection({
      address: servers.current,
      tls,
      credentials,
      hasNewCredentials: async () => lacking(credentials, await login()).length > 0,
      ticket: resumed?.connection.ticket,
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
    const probe = this.#everConnected || tls ? undefined : this.#suspect(connection, limit / 2);
    await within(limit, connection.opened, () => connection.giveUp(limit)).finally(() => clearTimeout(probe));
    if (!connection.isOpen) throw await connection.closed;
    this.#everConnected = true;
    host.progress();

    // Making a session is itself a write, so its lease counts from the dial.
    const session = resumed?.session ?? {
      id: connection.ticket.sessionId.readBigInt64BE(),
      credentials,
      lease: { from: dialledAt, ttl: connection.ttl },
    };
    this.#latest = {
      session,
      connection,
      proof: new LeaseProof(connection, dialledAt, this.#path, host.now),
    };
    void connection.closed.then(() => {
      this.#lostAt = host.now();
      // Its watches are lost too. Each check waits for the next connection, and sets them there.
      if (!this.#isQuiet) host.wakeAll();
    });
    return this.#latest;
  }

  /** If a first handshake takes long, asks meanwhile whether the address is ZooKeeper's at all. */
  #suspect(connection: Connection, patience: number): NodeJS.Timeout {
    const look = async (): Promise<void> => {
      const [stranger] = await this.#survey([connection.address], findStranger);
      if (stranger) connection.drop(stranger);
    };
    return setTimeout(look, Math.min(patience, MIN_PROBE)).unref();
  }
}
