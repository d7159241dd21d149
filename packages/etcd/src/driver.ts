import { randomUUID } from 'node:crypto';
import type { ClientHttp2Session } from 'node:http2';
import { isIP } from 'node:net';
import { notInstalled, toError, unsupported } from '@anylock/core/adapter';
import type * as rpc from 'etcd3';
import { type CallListener, Http2Call } from './http2-call.js';
import {
  decodeTxnReply,
  decodeWatchReply,
  encodeTxn,
  encodeWatchRequest,
  type TxnReply,
  type WatchReply,
} from './messages.js';

// All that this package uses of the private parts of etcd3 and its gRPC. It calls gRPC directly, because the
// layer above replays writes, has no deadlines, opens a breaker after failures, and signs in over a connection
// that it never closes.

export interface Methods {
  range: [rpc.IRangeRequest, rpc.IRangeResponse];
  put: [rpc.IPutRequest, rpc.IPutResponse];
  txn: [rpc.ITxnRequest, TxnReply];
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
export type Tls = Partial<NonNullable<rpc.IOptions['credentials']>>;

export interface GrpcStream {
  write(request: rpc.IWatchRequest): void;
  cancel(): void;
}

export interface StreamListener {
  onReply(reply: WatchReply): void;
  /** The stream has ended or cannot be read, whatever the cause. It must then be cancelled. */
  onEnd(): void;
}

/** One gRPC socket. */
export interface Grpc {
  /** Rejects with gRPC's status, which has a `code` and `details`. */
  call<M extends Method>(method: M, request: Params<M>, token: string | undefined): Promise<Reply<M>>;
  watch(token: string | undefined, listener: StreamListener): GrpcStream;
  close(): void;
}

type Stub = Parameters<Parameters<rpc.ICallable<unknown>['withConnection']>[1]>[0];
type Channel = ReturnType<Stub['client']['getChannel']>;
type Call = Pick<Http2Call, 'send' | 'sendLast' | 'cancel'>;

interface Socket {
  readonly session: ClientHttp2Session;
  readonly authority: string | undefined;
  readonly userAgent: string | undefined;
}

const SERVICES = ['KV', 'Lease', 'Auth', 'Cluster', 'Maintenance', 'Watch'] as const;
const CANCELLED = 1;
/** Without this header, a member that is cut off from the rest leaves calls hanging and watches silent. */
const NEEDS_LEADER = 'hasleader';
const TXN = { requestSerialize: encodeTxn, responseDeserialize: decodeTxnReply };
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
      'grpc-node.flow_control_window': FLOW_WINDOW,
      ...options,
      // The few calls that go through the channel must fare like the rest.
      'grpc.max_receive_message_length': -1,
      'grpc.max_send_message_length': -1,
      'grpc.default_compression_algorithm': 0,
      // If pings are asked for, they must not stop because gRPC does not see our calls.
      'grpc.keepalive_permit_without_calls': 1,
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
  const channel = client.getChannel();
  // A channel that sees no calls gives up its socket. This one is never started, and counts all the same.
  channel.createCall(generated.range.path, Infinity, null, null, null);
  const running = new Set<Call>();

  // The channel's layers take a third of a lock's processor time. So it connects and pings, and once it has a
  // socket, calls go straight to that.
  const start = (path: string, token: string | undefined, listener: CallListener): Call => {
    const tracked: CallListener = {
      onReceiveMessage: listener.onReceiveMessage,
      onReceiveStatus(status) {
        running.delete(call);
        listener.onReceiveStatus(status);
      },
    };
    const socket = socketOf(channel);
    const call = socket
      ? startOnSocket(socket, path, token, tracked)
      : startOnChannel(channel, path, signed(metadata, token), tracked);
    running.add(call);
    return call;
  };

  return {
    call(method, request, token) {
      const codec = method === 'txn' ? TXN : generated[method];
      return new Promise<Buffer>((resolve, reject) => {
        const message = codec.requestSerialize(request);
        let reply: Buffer | undefined;
        start(generated[method].path, token, {
          onReceiveMessage(bytes) {
            reply = bytes;
          },
          onReceiveStatus: (status) => (status.code === 0 && reply ? resolve(reply) : reject(status)),
        }).sendLast(message);
      }).then(codec.responseDeserialize);
    },
    watch(token, listener) {
      const call = start(generated.watch.path, token, {
        onReceiveMessage(bytes) {
          let reply: WatchReply;
          try {
            reply = decodeWatchReply(bytes);
          } catch {
            // Nothing after a lost event may be heard.
            return listener.onEnd();
          }
          // The channel keeps the process alive while it has a call, and this one never ends.
          if (reply.created && !(call instanceof Http2Call)) socketOf(channel)?.session.unref();
          listener.onReply(reply);
        },
        onReceiveStatus: listener.onEnd,
      });
      return {
        write: (request) => call.send(encodeWatchRequest(request)),
        cancel: () => call.cancel(),
      };
    },
    close() {
      // Closing a channel leaves its calls running.
      for (const call of running) call.cancel();
      for (const stub of stubs) stub.client.close();
    },
  };
}

/**
 * Undefined while the channel is not connected, and where a later gRPC has moved its socket. Calls are then
 * slower, and the process stays until the provider rests.
 */
function socketOf(channel: Channel): Socket | undefined {
  const { currentPicker, defaultAuthority: authority } = Reflect.get(channel, 'internalChannel') ?? {};
  const { session, userAgent } = currentPicker?.subchannel?.getRealSubchannel?.().transport ?? {};
  return session?.closed === false && !session.destroyed ? { session, authority, userAgent } : undefined;
}

function startOnSocket(
  { session, authority, userAgent }: Socket,
  path: string,
  token: string | undefined,
  listener: CallListener,
): Call {
  const headers = {
    ':method': 'POST',
    ':authority': authority,
    ':path': path,
    'content-type': 'application/grpc',
    'user-agent': userAgent,
    te: 'trailers',
    [NEEDS_LEADER]: 'true',
    token,
  };
  return new Http2Call(session, headers, listener);
}

function startOnChannel(
  channel: Channel,
  path: string,
  metadata: Stub['metadata'],
  listener: CallListener,
): Call {
  const call = channel.createCall(path, Infinity, null, null, null);
  call.start(metadata, {
    onReceiveMetadata() {},
    onReceiveMessage(message) {
      listener.onReceiveMessage(message);
      call.startRead();
    },
    onReceiveStatus: listener.onReceiveStatus,
  });
  call.startRead();
  // gRPC takes one message at a time.
  let sent = Promise.resolve();
  return {
    send(message) {
      sent = sent.then(
        () => new Promise((done) => call.sendMessageWithContext({ callback: () => done() }, message)),
      );
    },
    sendLast(message) {
      call.sendMessageWithContext({}, message);
      call.halfClose();
    },
    cancel: () => call.cancelWithStatus(CANCELLED, 'Cancelled'),
  };
}

function signed(blank: Stub['metadata'], token: string | undefined): Stub['metadata'] {
  const metadata = blank.clone();
  metadata.set(NEEDS_LEADER, 'true');
  if (token !== undefined) metadata.set('token', token);
  return metadata;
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
