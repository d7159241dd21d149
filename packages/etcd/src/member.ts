import { randomUUID } from 'node:crypto';
import { isIP } from 'node:net';
import { formatAddress } from '@anylock/core/adapter';
import type * as rpc from 'etcd3';
import type { Endpoint, EtcdConfig } from './config.js';
import { loadDriver } from './driver.js';
import { fromGrpc, MemberFailure, Silence } from './failures.js';
import { type Probe, probe } from './probe.js';

export interface Methods {
  range: [rpc.IRangeRequest, rpc.IRangeResponse];
  put: [rpc.IPutRequest, rpc.IPutResponse];
  deleteRange: [rpc.IDeleteRangeRequest, rpc.IDeleteRangeResponse];
  txn: [rpc.ITxnRequest, rpc.ITxnResponse];
  leaseGrant: [rpc.ILeaseGrantRequest, rpc.ILeaseGrantResponse];
  leaseKeepAlive: [rpc.ILeaseKeepAliveRequest, rpc.ILeaseKeepAliveResponse];
  leaseTimeToLive: [rpc.ILeaseTimeToLiveRequest, rpc.ILeaseTimeToLiveResponse];
  leaseRevoke: [rpc.ILeaseRevokeRequest, rpc.ILeaseRevokeResponse];
  authenticate: [rpc.IAuthenticateRequest, rpc.IAuthenticateResponse];
  memberList: [rpc.IMemberListRequest, rpc.IMemberListResponse];
  status: [rpc.IStatusRequest, rpc.IStatusResponse];
}

export type Method = keyof Methods;
export type Reply<M extends Method> = Methods[M][1];
export type WatchStream = rpc.IDuplexStream<rpc.IWatchRequest, rpc.IWatchResponse>;

type Service = keyof typeof rpc.Services;

const SERVICES: Record<Method, Service> = {
  range: 'KV',
  put: 'KV',
  deleteRange: 'KV',
  txn: 'KV',
  leaseGrant: 'Lease',
  leaseKeepAlive: 'Lease',
  leaseTimeToLive: 'Lease',
  leaseRevoke: 'Lease',
  authenticate: 'Auth',
  memberList: 'Cluster',
  status: 'Maintenance',
};

type Stub = Parameters<Parameters<rpc.ICallable<unknown>['withConnection']>[1]>[0];
type Metadata = Stub['metadata'];

/** What gRPC generates for each method of a service. */
interface Generated {
  readonly path: string;
  requestSerialize(request: unknown): Buffer;
  responseDeserialize(bytes: Buffer): unknown;
}

interface Call {
  fail(error: Error): void;
}

const GRPC_DEFAULTS = {
  'grpc.enable_channelz': 0,
  'grpc.service_config_disable_resolution': 1,
  'grpc.max_receive_message_length': -1,
};

/**
 * One connection to one member. It calls etcd3's gRPC stubs directly, because the layer above them replays
 * writes, has no deadlines, opens a breaker after failures, and signs in over a connection it never closes.
 */
export class Member {
  readonly #endpoint: string;
  readonly #pool: rpc.ICallable<unknown>;
  readonly #probe: Probe;
  readonly #stubs = new Map<Service, Promise<Stub>>();
  readonly #calls = new Set<Call>();
  readonly #streams = new Set<WatchStream>();
  #replies = 0;
  #term = 0;
  #closed: Error | undefined;

  constructor(address: Endpoint, { tls, grpcOptions }: EtcdConfig) {
    this.#endpoint = formatAddress(address);
    const { Etcd3 } = loadDriver();
    const client = new Etcd3({
      // With its scheme, or gRPC would take a host named "unix" or "dns" for one.
      hosts: `dns:${this.#endpoint}`,
      credentials: tls as rpc.IOptions['credentials'],
      grpcOptions: {
        ...GRPC_DEFAULTS,
        ...grpcOptions,
        'grpc.enable_retries': 0,
        'grpc.enable_http_proxy': 0,
        // gRPC gives all clients with equal options one socket: the application's, or one that we gave up on.
        'anylock.connection': randomUUID(),
      },
    });
    this.#pool = Reflect.get(client, 'pool');
    if (tls) omitAddressAsServerName(this.#pool);
    this.#probe = probe(address, tls);
  }

  /** Fails with `Silence` once the member has answered nothing at all for `patience` ms, or this for `limit` ms. */
  call<M extends Method>(
    method: M,
    request: Methods[M][0],
    token: string | undefined,
    patience: number,
    limit: number,
  ): Promise<Reply<M>> {
    return new Promise((resolve, reject) => {
      let sent: { cancel(): void } | undefined;
      const end = (): boolean => {
        clearTimeout(timer);
        return this.#calls.delete(call);
      };
      const call: Call = {
        fail(error) {
          if (end()) sent?.cancel();
          reject(error);
        },
      };
      let replies = this.#replies;
      let waited = 0;
      const judge = (): void => {
        if (!this.#calls.has(call)) return;
        waited += patience;
        if (this.#replies !== replies && waited < limit) timer.refresh();
        else call.fail(new Silence(`${this.#endpoint}: no answer within ${Math.round(waited)} ms`));
        replies = this.#replies;
      };
      // After a pause of this process, timers run before the replies that came meanwhile are read.
      const timer = setTimeout(() => setImmediate(judge), patience);
      this.#calls.add(call);
      this.#stub(SERVICES[method])
        .then((stub) => {
          if (!this.#calls.has(call)) return;
          sent = send(stub, method, request, token, (error, reply) => {
            if (!end()) return;
            if (error) return reject(fromGrpc(error, this.#endpoint));
            resolve(reply as Reply<M>);
            this.#heard(reply as Reply<M>);
          });
        })
        .catch(call.fail);
    });
  }

  /** The stream ends with a `status` event, whatever the cause. */
  async watch(token: string | undefined): Promise<WatchStream> {
    const { client, metadata } = await this.#stub('Watch');
    if (this.#closed) throw this.#closed;
    const stream: WatchStream = Reflect.get(client, 'watch').call(client, signed(metadata, token));
    this.#streams.add(stream);
    stream.on('error', () => {}).on('status', () => this.#streams.delete(stream));
    return stream;
  }

  /** Closing a gRPC channel leaves its calls running, so they are ended first. */
  close(reason: Error): void {
    this.#closed ??= reason;
    this.#probe.cancel();
    for (const call of this.#calls) call.fail(reason);
    for (const stream of this.#streams) stream.cancel();
    for (const stub of this.#stubs.values()) stub.then(({ client }) => client.close()).catch(() => {});
  }

  #heard({ header }: Reply<Method>): void {
    this.#replies++;
    const term = Number(header?.raft_term ?? 0);
    if (term <= this.#term) return;
    // A write that went to the former leader may have died with it, and etcd would take 7 s to say so.
    if (this.#term > 0)
      for (const call of this.#calls) call.fail(new MemberFailure(`${this.#endpoint}: its leader changed`));
    this.#term = term;
  }

  #stub(service: Service): Promise<Stub> {
    if (this.#closed) return Promise.reject(this.#closed);
    let stub = this.#stubs.get(service);
    if (stub === undefined) {
      stub = this.#probe.ended.then(() => this.#pool.withConnection(service, requireLeader));
      this.#stubs.set(service, stub);
    }
    return stub;
  }
}

/**
 * gRPC sends an IP address as the TLS server name, which Node has deprecated. Without a server name, Node
 * checks the certificate against the same address.
 */
function omitAddressAsServerName(pool: object): void {
  const credentials = Reflect.get(pool, 'hosts')[0].channelCredentials;
  const createConnector = credentials._createSecureConnector;
  credentials._createSecureConnector = (...args: unknown[]): unknown => {
    const connector = createConnector.apply(credentials, args);
    if (isIP(connector.connectionOptions?.servername ?? ''))
      connector.connectionOptions.servername = undefined;
    return connector;
  };
}

/** Without this, a member that is cut off from the rest leaves calls hanging and watches silent. */
function requireLeader(stub: Stub): Stub {
  stub.metadata.set('hasleader', 'true');
  return stub;
}

/** The keep-alive is a stream, but one that carries a single message is a unary call on the wire. */
function send(
  { client, metadata }: Stub,
  method: Method,
  request: unknown,
  token: string | undefined,
  onReply: (error: Error | null, reply?: unknown) => void,
): { cancel(): void } {
  const { path, requestSerialize, responseDeserialize }: Generated = Reflect.get(client, method);
  // gRPC takes a stack trace for every call, which is its largest single cost.
  const { stackTraceLimit } = Error;
  Reflect.set(Error, 'stackTraceLimit', 0);
  try {
    return client.makeUnaryRequest(
      path,
      requestSerialize,
      responseDeserialize,
      request,
      signed(metadata, token),
      onReply,
    );
  } finally {
    Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
  }
}

function signed(metadata: Metadata, token: string | undefined): Metadata {
  if (token === undefined) return metadata;
  const copy = metadata.clone();
  copy.set('token', token);
  return copy;
}
