import type { StoreHost } from '@anylock/core/adapter';
import type { Endpoint, EtcdConfig } from './config.js';
import { explain, isAuthOff, MemberFailure, needsNewToken, Silence } from './failures.js';
import { Member, type Method, type Methods, type Reply, type WatchStream } from './member.js';

/** The way to the cluster: one member at a time, the next when that one fails, and a current auth token. */
export class Connection {
  readonly #config: EtcdConfig;
  readonly #host: StoreHost;
  readonly #root: string;
  #member: Member | undefined;
  #failovers = 0;
  /** Members given up for silence since the last answer. */
  #silences = 0;
  #token: Promise<string | undefined> | undefined;
  #closed = false;

  constructor(config: EtcdConfig, host: StoreHost, root: string) {
    this.#config = config;
    this.#host = host;
    this.#root = root;
  }

  get connected(): boolean {
    return this.#member !== undefined;
  }

  /** Takes effect at most once. */
  async call<M extends Method>(method: M, request: Methods[M][0]): Promise<Reply<M>> {
    try {
      return await this.#sendSigned(method, request);
    } catch (error) {
      throw explain(error, this.#root);
    }
  }

  /** For a request that is safe to repeat: tries every member, and goes on while they are merely slow. */
  async callAny<M extends Method>(method: M, request: Methods[M][0]): Promise<Reply<M>> {
    const until = this.#host.now() + this.#host.timeout;
    for (let tried = 1; ; tried++) {
      try {
        return await this.#sendSigned(method, request);
      } catch (error) {
        const again = error instanceof (tried < this.#config.endpoints.length ? MemberFailure : Silence);
        if (!again || this.#host.now() >= until) throw explain(error, this.#root);
      }
    }
  }

  /** A stream keeps the token that it was opened with, so a call should come first to refresh that. */
  async watch(): Promise<WatchStream> {
    const token = await this.#token;
    return this.#current().watch(token);
  }

  close(): void {
    this.#closed = true;
    this.#member?.close(new Error('the provider is closed'));
    this.#member = undefined;
  }

  async #sendSigned<M extends Method>(method: M, request: Methods[M][0]): Promise<Reply<M>> {
    const { auth } = this.#config;
    if (auth === undefined) return this.#send(method, request, undefined);
    for (let attempt = 0; ; attempt++) {
      this.#token ??= this.#signIn(auth);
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

  #signIn({ username, password }: NonNullable<EtcdConfig['auth']>): Promise<string | undefined> {
    return this.#send('authenticate', { name: username, password }, undefined).then(
      ({ token }) => token,
      (error: unknown) => {
        // Clients get their passwords before authentication is switched on.
        if (isAuthOff(error)) return undefined;
        this.#token = undefined;
        throw error;
      },
    );
  }

  async #send<M extends Method>(
    method: M,
    request: Methods[M][0],
    token: string | undefined,
  ): Promise<Reply<M>> {
    const member = this.#current();
    try {
      const reply = await member.call(method, request, token, this.#patience, this.#host.timeout);
      this.#silences = 0;
      return reply;
    } catch (error) {
      if (error instanceof MemberFailure && member === this.#member) {
        this.#member = undefined;
        this.#failovers++;
        if (error instanceof Silence) this.#silences++;
        member.close(error);
      }
      throw error;
    }
  }

  /** Short enough to try another member within one call. It doubles when all are silent: they may be just slow. */
  get #patience(): number {
    const { renewTimeout, timeout } = this.#host;
    const members = this.#config.endpoints.length;
    const least = members > 1 ? Math.min(renewTimeout, timeout / 4) : renewTimeout;
    return Math.min(timeout, least * 2 ** Math.floor(this.#silences / members));
  }

  #current(): Member {
    if (this.#closed) throw new Error('the provider is closed');
    const { endpoints } = this.#config;
    this.#member ??= new Member(endpoints[this.#failovers % endpoints.length] as Endpoint, this.#config);
    return this.#member;
  }
}
