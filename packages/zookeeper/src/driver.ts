import type { Socket } from 'node:net';
import { type Address, notInstalled } from '@anylock/core/adapter';

// The parts of node-zookeeper-client that this package uses. Most are private, which is why its version is pinned.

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

export interface Manager {
  socket: Socket;
  xid: number;
  zxid: Buffer;
  readonly sessionId: Buffer;
  readonly sessionPassword: Buffer;
  readonly sessionTimeout: number;
  readonly connectTimeoutHandler: NodeJS.Timeout;
  readonly credentials: Credential[];
  readonly connectionStringParser: { readonly connectionString: string };
  readonly watcherManager: { emit(event: { type: number; path: string }): void };
  connect(): void;
  findNextServer(callback: (server: Address) => void): void;
  onSocketData(data: Buffer): void;
  queue(
    request: object,
    callback: (error: { code: number } | null, response?: { payload: unknown }) => void,
  ): void;
}

interface Driver {
  createClient(
    connectionString: string,
    options: { sessionTimeout: number; sessionId?: Buffer; sessionPassword?: Buffer },
  ): { readonly connectionManager: Manager; on(event: string, listener: () => void): void };
  readonly ACL: { readonly OPEN_ACL_UNSAFE: Acl[]; readonly CREATOR_ALL_ACL: Acl[] };
  readonly CreateMode: { readonly PERSISTENT: number; readonly EPHEMERAL_SEQUENTIAL: number };
  readonly Event: { readonly NODE_DELETED: number };
}

type RecordClass = new (...fields: unknown[]) => object;

interface Jute {
  readonly OP_CODES: Record<
    | 'CREATE'
    | 'DELETE'
    | 'SET_DATA'
    | 'CHECK'
    | 'MULTI'
    | 'EXISTS'
    | 'GET_DATA'
    | 'GET_ACL'
    | 'GET_CHILDREN2'
    | 'CLOSE_SESSION',
    number
  >;
  readonly Request: RecordClass;
  readonly TransactionRequest: RecordClass;
  readonly protocol: Record<
    'RequestHeader' | 'ExistsRequest' | 'GetDataRequest' | 'GetACLRequest' | 'GetChildren2Request',
    RecordClass
  >;
}

/** Inside `try`, so that a bundler tolerates an application that does not use this backend. */
function load(): { driver: Driver; jute: Jute } {
  try {
    return {
      driver: require('node-zookeeper-client'),
      jute: require('node-zookeeper-client/lib/jute/index.js'),
    };
  } catch (error) {
    throw notInstalled(error, 'Run: npm install node-zookeeper-client@1.1.3');
  }
}

export const { driver, jute } = load();

/** Where an application's client connects, and as whom. Undefined for any other object. */
export function describeClient(
  client: object,
): { connectionString: string; credentials: Credential[] } | undefined {
  const manager = (client as { connectionManager?: Partial<Manager> }).connectionManager;
  const connectionString = manager?.connectionStringParser?.connectionString;
  if (typeof connectionString !== 'string' || !Array.isArray(manager?.credentials)) return undefined;
  return { connectionString, credentials: [...manager.credentials] };
}

export function toNumber(long: Buffer): number {
  return long.readInt32BE(0) * 2 ** 32 + long.readUInt32BE(4);
}
