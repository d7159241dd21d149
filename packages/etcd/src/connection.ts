import { formatAddress, SilenceTimer, singleFlight } from '@anylock/core/adapter';
import type { Endpoint, EtcdConfig } from './config.js';
import {
  type Grpc,
  type GrpcStream,
  type Method,
  openGrpc,
  type Params,
  type Reply,
  type StreamListener,
} from './driver.js';
import { fromGrpc, MemberFailure, Misfit, Silence } from './errors.js';
import { Probe } from './probe.js';

const UNIMPLEMENTED = 12;
const HUNG_UP = /^No connection established(?!.*ECONNREFUSED)|Protocol error|Connection dropped/s;

export interface Limits {
  /** For how long it may be silent. */
  silence(): number;
  /** For how much longer after that, unless a new connection is answered first. */
  grace?(): number;
}

/** One socket to one member. It ends at the first `MemberFailure`. */
export class Connection {
  /** Why it has ended. */
  failure: Error | undefined;
  /** The highest Raft term in its replies, and 0 before the first. */
  term = 0;
  readonly #name: string;
  readonly #closing = new AbortController();
  readonly #limits: Limits;
  readonly #probe: Probe;
  readonly #misfit = singleFlight(() => this.#probe.misfit());
  readonly #grpc: Promise<Grpc>;
  #silence: SilenceTimer;
  /** Set while a new connection races this silent one. */
  #racing = false;
  readonly #pending = new Set<(error: Error) => void>();

  constructor(endpoint: Endpoint, config: EtcdConfig, limits: Limits) {
    this.#name = formatAddress(endpoint);
    this.#limits = limits;
    this.#silence = new SilenceTimer(limits.silence, (ms) => this.#onSilence(ms));
    // gRPC cannot abandon a socket that is still connecting or shaking hands, and one to a silent address would
    // keep the process alive long after `close`. So it is given an address only once that has reacted to a
    // probe. A failure is left for gRPC to meet again and report.
    this.#probe = new Probe(endpoint, config, this.#closing.signal);
    this.#grpc = this.#probe.reach().then(() => openGrpc(this.#name, config.readTls(), config.grpcOptions));
  }

  get idle(): boolean {
    return this.#pending.size === 0;
  }

  call<M extends Method>(method: M, request: Params<M>, token: string | undefined): Promise<Reply<M>> {
    return new Promise((resolve, reject) => {
      if (this.failure) throw this.failure;
      this.#pending.add(reject);
      this.#silence.sent();
      const settle = (): void => {
        if (!this.#pending.delete(reject)) return;
        if (this.#racing) this.#watchSilence(this.#limits.silence, false);
        else this.#silence.answered();
      };
      this.#open()
        .then((grpc) => grpc.call(method, request, token))
        .then(
          (reply) => {
            settle();
            resolve(reply);
            this.#noteTerm(Number(reply.header?.raft_term ?? 0));
          },
          async (status) => {
            const error = await this.#classify(status);
            settle();
            reject(error);
            if (error instanceof MemberFailure) this.close(error);
          },
        );
    });
  }

  async watch(token: string | undefined, listener: StreamListener): Promise<GrpcStream> {
    return (await this.#open()).watch(token, listener);
  }

  giveUp(waited: number): void {
    this.close(new Silence(`${this.#name}: no answer within ${waited} ms`));
  }

  close(reason: Error): void {
    if (this.failure) return;
    this.failure = reason;
    this.#silence.stop();
    this.#closing.abort();
    for (const reject of this.#pending) reject(reason);
    this.#pending.clear();
    this.#grpc.then((grpc) => grpc.close()).catch(() => {});
  }

  async #open(): Promise<Grpc> {
    const grpc = await this.#grpc;
    if (this.failure) throw this.failure;
    return grpc;
  }

  /**
   * The connection is stale, or the way to the member has become slow. If it is slow, the answer that is owed
   * comes before that to a new connection, which would only have been slower.
   */
  #onSilence(waited: number): void {
    const grace = this.#racing ? 0 : (this.#limits.grace?.() ?? 0);
    if (grace <= 0) {
      this.giveUp(waited);
      return;
    }
    const timer = this.#watchSilence(() => grace, true);
    void this.#probe.roundTrip().then(() => this.#silence === timer && this.giveUp(waited));
  }

  #watchSilence(limit: () => number, racing: boolean): SilenceTimer {
    this.#silence.stop();
    this.#racing = racing;
    this.#silence = new SilenceTimer(limit, (ms) => this.#onSilence(ms));
    for (const _ of this.#pending) this.#silence.sent();
    return this.#silence;
  }

  /** A server of another kind hangs up just as one that is going down does, so it is asked in its own way. */
  async #classify(status: { code?: number; details?: string }): Promise<Error> {
    if (status.code === UNIMPLEMENTED && this.term === 0)
      return new Misfit(
        `${this.#name} speaks HTTP/2, and is not etcd. Use etcd's client port, usually 2379.`,
      );
    const suspect = this.term === 0 && HUNG_UP.test(status.details ?? '');
    const misfit = suspect && !this.failure ? await this.#misfit() : undefined;
    if (misfit) return new Misfit(`${this.#name} ${misfit}`);
    return fromGrpc(status, this.#name);
  }

  /** A write that went to the former leader may have died with it, and etcd would take 7 s to say so. */
  #noteTerm(term: number): void {
    if (term > this.term && this.term > 0 && this.#pending.size > 0)
      this.close(new MemberFailure(`${this.#name}: its leader changed`));
    this.term = Math.max(this.term, term);
  }
}
