import { randomUUID } from 'node:crypto';
import { isIP } from 'node:net';
import { notInstalled, toError, unsupported } from '@anylock/core/adapter';
import type * as rpc from 'etcd3';

// All that this package uses of the private parts of etcd3 and its gRPC. It calls gRPC directly, because the
// layer above replays writes, has no deadlines, opens a breaker after failures, and signs in over a connection
// that it never closes.

export interface Methods {
  range: [rpc.IRangeRequest, rpc.IRangeResponse];
  put: [rpc.IPutRequest, rpc.IPutResponse];
  txn: [rpc.ITxnRequest, rpc.ITxnResponse];
  leaseGrant: [rpc.ILeaseGrantRequest, rpc.ILeaseGrantResponse];
  /** A stream, but one that carries a single message is a unary call on the wire. */
  leaseKeepAlive: [rpc.ILeaseKeepAliveRequest, rpc.ILeaseKeepAliveResponse];
  leaseTimeToLive: [rpc.ILeaseTimeToLiveRequest, rpc.ILeaseTimeToLiveResponse];
  leaseRevoke: [rpc.ILeaseRevokeRequest, rpc.ILeaseRevokeResponse];
  authenticate: [rpc.IAuthenticateRequest, rpc.IAuthenticateResponse];
  memberList: [rpc.IMemberListRequest, rpc.IMemberListResponse];
  status: [rpc.IStatusRequest, rpc.IStatusResponse];
}

export type Method = keyof Methods;
export type Params<M extends Method> = Methods[M][0];
export type Reply<M extends Method> = Methods[M][1];
export type GrpcStream = rpc.IDuplexStream<rpc.IWatchRequest, rpc.IWatchResponse>;
export type Tls = Partial<NonNullable<rpc.IOptions['credentials']>>;

/** One gRPC socket. */
export interface Grpc {
  /** Rejects with gRPC's status, which has a `code` and `details`. */
  call<M extends Method>(method: M, request: Params<M>, token: string | undefined): Promise<Reply<M>>;
  /** The stream ends with a `status` event, whatever the cause. */
  watch(token: string | undefined): GrpcStream;
  close(): void;
}

type Stub = Parameters<Parameters<rpc.ICallable<unknown>['withConnection']>[1]>[0];

const SERVICES = ['KV', 'Lease', 'Auth', 'Cluster', 'Maintenance', 'Watch'] as const;
const CANCELLED = 1;
/** With HTTP/2's default of 64 KB a round trip, a distant member could confirm few renewals. */
const FLOW_WINDOW = 16 * 2 ** 20;

/** A literal `require` inside `try`, so that a bundler tolerates its absence. */
export function loadDriver(): typeof import('etcd3') {
  try {
    const driver = require('etcd3');
    // A bundler's `require` hands out what a module had exported when it threw.
    if (driver.Etcd3) return driver;
  } catch (error) {
    if (!/rpc\.proto|__dirname is not defined|^Dynamic require of "(?!etcd3")/.test(toError(error).message))
      throw notInstalled(error, 'Run: npm install etcd3@1.1.2');
  }
  throw unsupported(
    'etcd3 reads its .proto files from disk, and this bundle lacks them. Mark etcd3 as external (esbuild: --external:etcd3; Next.js: serverExternalPackages), and install it beside the bundle.',
  );
}

/** The options of an application's client, known by its shape, since its copy of etcd3 may not be ours. */
export function optionsOf(client: object): unknown {
  return 'leaseClient' in client && 'maintenance' in client ? Reflect.get(client, 'options') : undefined;
}

export async function openGrpc(endpoint: string, tls: Tls | undefined, options?: object): Promise<Grpc> {
  const etcd = new (loadDriver().Etcd3)({
    // With its scheme, or gRPC would take a host named "unix" or "dns" for one.
    hosts: `dns:${endpoint}`,
    credentials: tls as rpc.IOptions['credentials'],
    grpcOptions: {
      'grpc.enable_channelz': 0,
      'grpc.service_config_disable_resolution': 1,
      'grpc.max_receive_message_length': -1,
      'grpc-node.flow_control_window': FLOW_WINDOW,
      ...options,
      'grpc.enable_retries': 0,
      'grpc.enable_http_proxy': 0,
      // gRPC gives all clients with equal options one socket: the application's, or one that we gave up on.
      'anylock.connection': randomUUID(),
    },
  });
  const pool: rpc.ICallable<unknown> = Reflect.get(etcd, 'pool');
  if (tls) omitAddressAsServerName(pool);
  const stubs = await Promise.all(SERVICES.map((service) => pool.withConnection(service, (stub) => stub)));
  const [{ client, metadata }] = stubs as [Stub];
  const generated = Object.assign({}, ...stubs.map((stub) => Object.getPrototypeOf(stub.client)));
  // Without this, a member that is cut off from the rest leaves calls hanging and watches silent.
  metadata.set('hasleader', 'true');
  const signed = (token: string | undefined): Stub['metadata'] => {
    if (token === undefined) return metadata;
    const copy = metadata.clone();
    copy.set('token', token);
    return copy;
  };
  const running = new Set<() => void>();

  return {
    // On the channel, because the client above it takes a stack trace for each call, which is its largest cost.
    call: (method, request, token) =>
      new Promise<Buffer>((resolve, reject) => {
        const message = generated[method].requestSerialize(request);
        const call = client.getChannel().createCall(generated[method].path, Infinity, null, null, null);
        const cancel = (): void => call.cancelWithStatus(CANCELLED, 'Cancelled');
        let reply: Buffer | undefined;
        running.add(cancel);
        call.start(signed(token), {
          onReceiveMetadata() {},
          onReceiveMessage(bytes) {
            reply = bytes;
          },
          onReceiveStatus(status) {
            running.delete(cancel);
            if (status.code === 0 && reply) resolve(reply);
            else reject(status);
          },
        });
        call.startRead();
        call.sendMessageWithContext({}, message);
        call.halfClose();
      }).then(generated[method].responseDeserialize),
    watch(token) {
      const stream: GrpcStream = generated.watch.call(client, signed(token));
      const cancel = (): void => stream.cancel();
      running.add(cancel);
      stream.on('data', ({ created }) => created && releaseProcess(client.getChannel()));
      return stream.on('error', () => {}).on('status', () => running.delete(cancel));
    },
    close() {
      // Closing a channel leaves its calls running.
      for (const cancel of running) cancel();
      for (const stub of stubs) stub.client.close();
    },
  };
}

/**
 * gRPC keeps the process alive while a call is open, and the watch stream always is. Where a later gRPC has
 * moved its socket, the process stays until the provider rests.
 */
function releaseProcess(channel: object): void {
  const subchannel = Reflect.get(channel, 'internalChannel')?.currentPicker?.subchannel;
  subchannel?.getRealSubchannel?.().transport?.session?.unref?.();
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
