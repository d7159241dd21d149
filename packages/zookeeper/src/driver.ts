import type { Socket } from 'node:net';
import { type Address, notInstalled } from '@anylock/core/adapter';

// All that this package uses of node-zookeeper-client. Most of it is private, which is why its version is pinned.

export interface Credential {
  readonly scheme: string;
  readonly auth: Buffer;
}

/** Each `Buffer` is a 64-bit integer. */
export interface Stat {
  readonly czxid: Buffer;
  readonly mzxid: Buffer;
  readonly mtime: Buffer;
  readonly ephemeralOwner: Buffer;
  readonly version: number;
  readonly numChildren: number;
}

export interface AclRecord {
  readonly perms: number;
  readonly id: { readonly scheme: string; readonly id: string };
}

export interface Acl {
  toRecord(): AclRecord;
}

/** What it takes to resume a session on another connection. */
export interface Ticket {
  readonly sessionId: Buffer;
  readonly sessionPassword: Buffer;
  /** The last change seen. A server that is behind it turns the session away. */
  readonly zxid: Buffer;
}

export interface ClientSpec {
  readonly address: Address;
  readonly credentials: readonly Credential[];
  readonly ttl: number;
  /** Absent for a new session. */
  readonly ticket: Ticket | undefined;
}

export interface Client {
  readonly socket: Socket;
  /** Kept up to date. `sessionTimeout` is the ttl that the server granted. */
  readonly state: Ticket & { readonly sessionTimeout: number };
  on(event: 'connected' | 'expired' | 'authenticationFailed', listener: () => void): void;
  /** Handles one whole frame from the socket. Throws if it cannot. */
  parse(frame: Buffer): void;
  /** An error with no reply means that the socket has closed. */
  send(type: RequestType, fields: unknown[], done: (error?: { code: number }, reply?: Reply) => void): void;
}

export type RequestType = keyof typeof REQUESTS;
type Reply = { readonly payload: unknown };

/** The driver throws when its request counter reaches 2^31. */
const MAX_XID = 2 ** 30;

/** Inside `try`, so that a bundler tolerates an application that does not use this backend. */
function load() {
  try {
    return [require('node-zookeeper-client'), require('node-zookeeper-client/lib/jute/index.js')];
  } catch (error) {
    throw notInstalled(error, 'Run: npm install node-zookeeper-client@1.1.3');
  }
}

const [driver, jute] = load();

const REQUESTS = {
  MULTI: jute.TransactionRequest,
  EXISTS: jute.protocol.ExistsRequest,
  GET_DATA: jute.protocol.GetDataRequest,
  GET_ACL: jute.protocol.GetACLRequest,
  GET_CHILDREN2: jute.protocol.GetChildren2Request,
  CLOSE_SESSION: null,
};

export const ACL: Record<'OPEN_ACL_UNSAFE' | 'CREATOR_ALL_ACL', Acl[]> = driver.ACL;
export const MODES: Record<'PERSISTENT' | 'EPHEMERAL_SEQUENTIAL', number> = driver.CreateMode;
export const OP_CODES: Record<'CREATE' | 'DELETE' | 'SET_DATA' | 'CHECK', number> = jute.OP_CODES;

/**
 * A driver client that dials once and has no timer on its handshake. Left to reconnect, the driver keeps half a
 * frame, sends old requests late, sets all watches again in one oversized request, and cannot be stopped.
 */
export function dial(spec: ClientSpec, onChange: (path: string, deleted: boolean) => void): Client {
  const { sessionId, sessionPassword } = spec.ticket ?? {};
  const client = driver.createClient('unused', { sessionTimeout: spec.ttl, sessionId, sessionPassword });
  const manager = client.connectionManager;
  if (spec.ticket) manager.zxid = spec.ticket.zxid;
  manager.credentials.push(...spec.credentials);
  manager.watcherManager.emit = ({ type, path }: { type: number; path: string }) =>
    onChange(path, type === driver.Event.NODE_DELETED);
  // Given at once, so that there is always a socket to destroy. The driver's own parser has no IPv6.
  manager.findNextServer = (use: (address: Address) => void) => use(spec.address);
  manager.connect();
  manager.connect = () => {};
  clearTimeout(manager.connectTimeoutHandler);
  return {
    socket: manager.socket.removeAllListeners('data'),
    state: manager,
    on: (event, listener) => client.on(event, listener),
    parse: (frame) => manager.onSocketData(frame),
    send(type, fields, done) {
      if (manager.xid >= MAX_XID) manager.xid = 1;
      const header = new jute.protocol.RequestHeader(0, jute.OP_CODES[type]);
      manager.queue(new jute.Request(header, REQUESTS[type] && new REQUESTS[type](...fields)), done);
    },
  };
}

/** Where an application's client connects, and as whom. Undefined for any other object. */
export function describeClient(client: object): [connectionString: string, Credential[]] | undefined {
  const manager = Reflect.get(client, 'connectionManager');
  const connectionString = manager?.connectionStringParser?.connectionString;
  if (typeof connectionString !== 'string' || !Array.isArray(manager.credentials)) return undefined;
  return [connectionString, [...manager.credentials]];
}

export function toNumber(long: Buffer): number {
  return long.readInt32BE(0) * 2 ** 32 + long.readUInt32BE(4);
}
