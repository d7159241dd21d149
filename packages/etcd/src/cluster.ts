import { LockError } from '@anylock/core';
import { Rotation, type StoreHost, within } from '@anylock/core/adapter';
import type { IRequestOp, ITxnRequest } from 'etcd3';
import type { Endpoint, EtcdConfig, Login } from './config.js';
import { Connection } from './connection.js';
import type { GrpcStream, Method, Params, Reply, StreamListener } from './driver.js';
import { explain, isAuthOff, MemberFailure, needsNewToken, Silence } from './errors.js';

/** Which member to talk to: one at a time, the next when that one fails, and with a current auth token. */
export class Cluster {
  readonly #config: EtcdConfig;
  readonly #host: StoreHost;
  readonly #members: Rotation<Endpoint>;
  #connection: Connection | undefined;
  /** Open for one question each. */
  readonly #others = new Set<Connection>();
  #token: Promise<string | undefined> | undefined;
  #lastWriteAnswered = true;
  #closed = false;

  constructor(config: EtcdConfig, host: StoreHost) {
    this.#config = config;
    this.#host = host;
    this.#members = new Rotation(host, config.endpoints);
  }

  get connected(): boolean {
    return this.#connection !== undefined && this.#connection.failure === undefined;
  }

  /** No later than the present Raft term. */
  get term(): number {
    return this.#connection?.term ?? 0;
  }

  /** Takes effect at most once. */
  call<M extends Method>(method: M, request: Params<M>): Promise<Reply<M>> {
    return this.#sendSigned(method, request).catch((error: unknown) => {
      throw explain(error, this.#host.namespace);
    });
  }

  /**
   * For a request that is safe to repeat. After the present connection, which may be stale, it tries a new one
   * to each member, and goes on while they are silent and may be given longer.
   */
  async callAny<M extends Method>(method: M, request: Params<M>): Promise<Reply<M>> {
    let failure: Error | undefined;
    for (let tried = 0; ; tried++) {
      try {
        return await this.#sendSigned(method, request);
      } catch (error) {
        // A member that refuses is up, so the others' silence does not make this an outage.
        if (!(failure instanceof LockError)) failure = explain(error, this.#host.namespace);
        const untried = error instanceof MemberFailure && tried < this.#config.endpoints.length;
        const slow = error instanceof Silence && this.#members.limit < this.#host.timeout;
        if (!untried && !slow) throw failure;
      }
    }
  }

  /** Whether every voting member says for itself that it has reached this Raft term. `key` is any that may be read. */
  async allHaveReached(term: number, key: Buffer): Promise<boolean> {
    const { members } = await this.callAny('memberList', {});
    const token = await this.#token;
    const reached = new Set<string>();
    const ask = async (endpoint: Endpoint): Promise<void> => {
      if (this.#closed || this.#host.resting) return;
      const connection = new Connection(endpoint, this.#config, { silence: () => this.#members.limit });
      this.#others.add(connection);
      const reply = await connection.call('range', { key, serializable: true }, token).catch(() => undefined);
      if (reply && connection.term >= term) reached.add(reply.header.member_id);
      this.#others.delete(connection);
      connection.close(new Error('it has answered'));
    };
    await Promise.all(this.#config.endpoints.map(ask));
    return members.every(({ ID, isLearner }) => isLearner || reached.has(ID));
  }

  /** A stream keeps the token that it was opened with, so a call should come first to refresh that. */
  async watch(listener: StreamListener): Promise<GrpcStream> {
    const token = await this.#token;
    return this.#connect().watch(token, listener);
  }

  close(): void {
    this.#closed = true;
    this.hangUp();
  }

  /** The next call connects again, to the same member. */
  hangUp(): void {
    for (const connection of [this.#connection, ...this.#others]) connection?.close(this.#ended);
    this.#connection = undefined;
  }

  get #ended(): Error {
    return new Error(`the provider is ${this.#closed ? 'closed' : 'idle'}`);
  }

  async #sendSigned<M extends Method>(method: M, request: Params<M>): Promise<Reply<M>> {
    const { login } = this.#config;
    if (login === undefined) return this.#send(method, request, undefined);
    for (let attempt = 0; ; attempt++) {
      // First, since a new connection may need a new log-in.
      this.#connect();
      this.#token ??= this.#signIn(login);
      const token = this.#token;
      try {
        return await this.#send(method, request, await token);
      } catch (error) {
        // etcd turns a stale token away before it acts, so this repeats nothing.
        if (!needsNewToken(error) || attempt === 2) throw error;
        if (this.#token === token) this.#token = undefined;
      }
    }
  }

  #signIn(login: Login): Promise<string | undefined> {
    const ask = async (): Promise<string | undefined> => {
      const user = await within(this.#host.timeout, login.read());
      if (user === undefined) return undefined;
      return (await this.#send('authenticate', { name: user.username, password: user.password })).token;
    };
    const token = ask().catch((error: unknown) => {
      // Clients get their passwords before authentication is switched on.
      if (isAuthOff(error)) return undefined;
      if (this.#token === token) this.#token = undefined;
      throw error;
    });
    return token;
  }

  async #send<M extends Method>(method: M, request: Params<M>, token?: string): Promise<Reply<M>> {
    const connection = this.#connect();
    const { timeout, now } = this.#host;
    const sentAt = now();
    const writes = isWrite(method, request as ITxnRequest);
    if (writes) this.#lastWriteAnswered = false;
    // One call can hang on a connection that answers others.
    const reply = await within(timeout, connection.call(method, request, token), () =>
      connection.giveUp(timeout),
    );
    this.#host.progress();
    if (writes) this.#lastWriteAnswered = true;
    // A member with a slow disk still reads promptly, so a read shows recovery only when nothing else is owed.
    if (writes || (this.#lastWriteAnswered && connection.idle)) this.#members.answered(now() - sentAt);
    return reply;
  }

  #connect(): Connection {
    if (this.#closed || this.#host.resting) throw this.#ended;
    const failure = this.#connection?.failure;
    if (this.#connection && !failure) return this.#connection;
    if (failure) this.#members.moveOn();
    if (failure instanceof Silence) this.#members.silent();
    if (this.#config.login?.rotates) this.#token = undefined;
    // With no other member to go to, hurry gains nothing unless the connection is stale, which a new one is not.
    const patience = (): number =>
      Math.max(this.#members.limit, this.#config.endpoints.length === 1 ? this.#host.renewTimeout : 0);
    const silence = (): number => (this.term === 0 ? patience() : this.#members.limit);
    const grace = (): number => patience() - silence();
    this.#connection = new Connection(this.#members.current, this.#config, { silence, grace });
    return this.#connection;
  }
}

/** A transaction of conditions and reads is answered without the member's disk, however slow that is. */
function isWrite(method: Method, { success, failure }: ITxnRequest): boolean {
  const writes = (operation: IRequestOp): boolean => !operation.request_range;
  if (method === 'txn') return Boolean(success?.some(writes) || failure?.some(writes));
  return method === 'put' || method === 'leaseGrant';
}
