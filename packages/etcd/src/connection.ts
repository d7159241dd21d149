import net from 'node:net';
import tls from 'node:tls';
import { formatAddress, SilenceTimer } from '@anylock/core/adapter';
import type { Endpoint, EtcdConfig } from './config.js';
import { type Grpc, type GrpcStream, type Method, openGrpc, type Params, type Reply } from './driver.js';
import { fromGrpc, MemberFailure, Silence } from './errors.js';

/** One socket to one member. It ends at the first `MemberFailure`. */
export class Connection {
  /** Why it has ended. */
  failure: Error | undefined;
  /** The highest Raft term in its replies, and 0 before the first. */
  term = 0;
  readonly #name: string;
  readonly #probe: net.Socket;
  readonly #grpc: Promise<Grpc>;
  readonly #silence: SilenceTimer;
  readonly #pending = new Set<(error: Error) => void>();

  constructor(endpoint: Endpoint, config: EtcdConfig, silenceLimit: () => number) {
    this.#name = formatAddress(endpoint);
    this.#silence = new SilenceTimer(silenceLimit, (ms) => this.giveUp(ms));
    // gRPC cannot abandon a socket that is still connecting or shaking hands, and one to a silent address would
    // keep the process alive long after `close`. So it is given an address only once that has reacted to a
    // probe. A failure is left for gRPC to meet again and report.
    const { rootCertificate: ca, certChain: cert, privateKey: key } = config.tls ?? {};
    const probe = config.tls ? tls.connect({ ...endpoint, ca, cert, key }) : net.connect(endpoint);
    this.#probe = probe.on('error', () => {}).once(config.tls ? 'secureConnect' : 'connect', probe.destroy);
    this.#grpc = new Promise((resolve) => probe.once('close', resolve)).then(() =>
      openGrpc(this.#name, config.tls, config.grpcOptions),
    );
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
          (status) => {
            settle();
            const error = fromGrpc(status, this.#name);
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
    this.#probe.destroy();
    for (const reject of this.#pending) reject(reason);
    this.#pending.clear();
    this.#grpc.then((grpc) => grpc.close()).catch(() => {});
  }

  async #open(): Promise<Grpc> {
    const grpc = await this.#grpc;
    if (this.failure) throw this.failure;
    return grpc;
  }

  /** A write that went to the former leader may have died with it, and etcd would take 7 s to say so. */
  #noteTerm(term: number): void {
    if (term > this.term && this.term > 0 && this.#pending.size > 0)
      this.close(new MemberFailure(`${this.#name}: its leader changed`));
    this.term = Math.max(this.term, term);
  }
}
