import { formatAddress, SilenceTimer, singleFlight } from '@anylock/core/adapter';
import type { Endpoint, EtcdConfig } from './config.js';
import { type Grpc, type GrpcStream, type Method, openGrpc, type Params, type Reply } from './driver.js';
import { fromGrpc, MemberFailure, Silence, WrongScheme } from './errors.js';
import { reach, speaksPlainGrpc, speaksTls } from './probe.js';

/** One socket to one member. It ends at the first `MemberFailure`. */
export class Connection {
  /** Why it has ended. */
  failure: Error | undefined;
  /** The highest Raft term in its replies, and 0 before the first. */
  term = 0;
  readonly #name: string;
  readonly #closing = new AbortController();
  readonly #speaksOtherScheme: () => Promise<boolean>;
  readonly #grpc: Promise<Grpc>;
  readonly #silence: SilenceTimer;
  readonly #pending = new Set<(error: Error) => void>();

  constructor(endpoint: Endpoint, config: EtcdConfig, silenceLimit: () => number) {
    this.#name = formatAddress(endpoint);
    this.#silence = new SilenceTimer(silenceLimit, (ms) => this.giveUp(ms));
    // gRPC cannot abandon a socket that is still connecting or shaking hands, and one to a silent address would
    // keep the process alive long after `close`. So it is given an address only once that has reacted to a
    // probe. A failure is left for gRPC to meet again and report.
    const { signal } = this.#closing;
    this.#grpc = reach(endpoint, config.tls, signal).then(() =>
      openGrpc(this.#name, config.tls, config.grpcOptions),
    );
    this.#speaksOtherScheme = singleFlight(() =>
      (config.tls ? speaksPlainGrpc : speaksTls)(endpoint, signal),
    );
  }

  get idle(): boolean {
    return this.#pending.size === 0;
  }

  call<M extends Method>(method: M, request: Params<M>, token: string | undefined): Promise<Reply<M>> {
    return new Promise((resolve, reject) => {
      if (this.failure) throw this.failure;
      this.#pending.add(reject);
      this.#silence.sent();
      const settle = (): void => void (this.#pending.delete(reject) && this.#silence.answered());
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

  async watch(token: string | undefined): Promise<GrpcStream> {
    return (await this.#open()).watch(token);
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

  /** A server of the other scheme hangs up just as one that is going down does, so it is asked in its own way. */
  async #classify(status: { code?: number; details?: string }): Promise<Error> {
    const hungUp = /^No connection established(?!.*ECONNREFUSED)/s.test(status.details ?? '');
    if (hungUp && !this.failure && (await this.#speaksOtherScheme())) return new WrongScheme(this.#name);
    return fromGrpc(status, this.#name);
  }

  /** A write that went to the former leader may have died with it, and etcd would take 7 s to say so. */
  #noteTerm(term: number): void {
    if (term > this.term && this.term > 0 && this.#pending.size > 0)
      this.close(new MemberFailure(`${this.#name}: its leader changed`));
    this.term = Math.max(this.term, term);
  }
}
