import type { Socket } from 'node:net';
import { notInstalled } from '@anylock/core/adapter';

// All that this package uses of node-zookeeper-client. Most of it is private, which is why its version is pinned.

export interface Credential {
  readonly scheme: string;
  readonly auth: Buffer;
}

/** What it takes to resume a session on another connection. */
export interface Ticket {
  readonly sessionId: Buffer;
  readonly sessionPassword: Buffer;
  /** The last change seen. A server that is behind it turns the session away. */
  readonly zxid: number;
}

export interface ClientSpec {
  readonly credentials: readonly Credential[];
  readonly ttl: number;
  /** Absent for a new session. */
  readonly ticket: Ticket | undefined;
}

export interface Client {
  /** `sessionTimeout` is the ttl that the server granted. */
  readonly state: Omit<Ticket, 'zxid'> & { readonly sessionTimeout: number };
  on(event: 'connected' | 'expired' | 'authenticationFailed', listener: () => void): void;
  /** Sends the handshake. The credentials follow once it is answered. */
  greet(): void;
  /** Handles one whole frame: the answer to either of those. Throws if it cannot. */
  parse(frame: Buffer): void;
}

/** Inside `try`, so that a bundler tolerates an application that does not use this backend. */
function load() {
  try {
    return require('node-zookeeper-client');
  } catch (error) {
    throw notInstalled(error, 'Run: npm install node-zookeeper-client@1.1.3');
  }
}

const driver = load();

/**
 * A driver client on a socket of ours, which neither dials nor pings. Left to itself, the driver has no TLS or IPv6,
 * keeps half a frame over a reconnect, sets all watches again in one oversized request, and cannot be stopped.
 */
export function attach(socket: Socket, spec: ClientSpec): Client {
  const { sessionId, sessionPassword, zxid = 0 } = spec.ticket ?? {};
  const client = driver.createClient('unused', { sessionTimeout: spec.ttl, sessionId, sessionPassword });
  const manager = client.connectionManager;
  manager.zxid.writeBigInt64BE(BigInt(zxid));
  manager.credentials.push(...spec.credentials);
  manager.socket = {
    write: (data: Buffer) => socket.write(data) || true,
    setTimeout() {},
    destroy: () => socket.destroy(),
  };
  manager.setState(manager.constructor.STATES.CONNECTING);
  return {
    state: manager,
    on: (event, listener) => client.on(event, listener),
    greet: () => manager.onSocketConnected(),
    parse: (frame) => manager.onSocketData(frame),
  };
}

/** Where an application's client connects, and as whom just now. Undefined for any other object. */
export function describeClient(client: object): [connectionString: string, () => Credential[]] | undefined {
  const manager = Reflect.get(client, 'connectionManager');
  const connectionString = manager?.connectionStringParser?.connectionString;
  if (typeof connectionString !== 'string' || !Array.isArray(manager.credentials)) return undefined;
  return [connectionString, () => [...manager.credentials]];
}
