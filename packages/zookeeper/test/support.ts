import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { promisify } from 'node:util';
import { GUARANTEES, type Target } from '@anylock/conformance';
import type { LockProvider } from '@anylock/core';
import { askZooKeeper } from '@anylock/testbed';
import { createZooKeeperLockProvider } from '@anylock/zookeeper';
import { ACL, type Client, createClient, Id, Permission } from 'node-zookeeper-client';
import { expect } from 'vitest';
import { Connection } from '../dist/connection.js';

/** A provider whose disposal does not wait for the locks that a test leaves held. */
export async function open(...args: Parameters<typeof createZooKeeperLockProvider>): Promise<LockProvider> {
  const locks = await createZooKeeperLockProvider(...args);
  return Object.assign(locks, { [Symbol.asyncDispose]: () => locks.close({ grace: 0 }) });
}

export function targetOf(url: string, ttl?: number): Target {
  return { url, ttl, module: `${__dirname}/../../connect`, guarantees: GUARANTEES.zookeeper };
}

export function rootOf(namespace: string): string {
  return `/anylock:${namespace}`;
}

/** A plain driver client, for looking at the server and meddling with it. */
export class Admin {
  readonly client: Client;

  private constructor(client: Client) {
    this.client = client;
  }

  static async connect(url: string, digest?: string): Promise<Admin> {
    const client = createClient(url.replace('zookeeper://', ''));
    if (digest) client.addAuthInfo('digest', Buffer.from(digest));
    client.connect();
    await once(client, 'connected');
    return new Admin(client);
  }

  call<T = unknown>(method: keyof Client, ...args: unknown[]): Promise<T> {
    return Reflect.apply(promisify(this.client[method] as () => void), this.client, args);
  }

  async below(path: string): Promise<string[]> {
    const nodes = await this.call<string[]>('getChildren', path).catch((error) => {
      if (error.name !== 'NO_NODE') throw error;
      return [];
    });
    const paths = nodes.map((node) => `${path}/${node}`);
    return [...paths, ...(await Promise.all(paths.map((child) => this.below(child)))).flat()];
  }

  /** Queues, claims and done-marks. */
  async stored(namespace: string): Promise<string[]> {
    return (await this.below(rootOf(namespace))).filter((path) => path.split('/').length > 4);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.client.close();
    await once(this.client, 'disconnected');
  }
}

export async function dial(
  port: number,
  lastXid?: number,
  onChange = (_path: string) => {},
): Promise<Connection> {
  const spec = {
    address: { host: '127.0.0.1', port },
    credentials: [],
    ttl: 20_000,
    ticket: undefined,
    silenceLimit: () => 20_000,
    onChange,
  };
  const connection = new Connection(spec, lastXid);
  await connection.opened;
  return connection;
}

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** One of the figures that the server keeps about itself. */
export async function metric(port: number, name: string): Promise<number> {
  return Number(new RegExp(`^zk_${name}\\s+(\\d+)`, 'm').exec(await askZooKeeper(port, 'mntr'))?.[1]);
}

export function failureOf(call: Promise<unknown>): Promise<unknown> {
  return call.then(
    () => expect.unreachable(),
    (error: unknown) => error,
  );
}

/** An entry of an ACL for digest authentication. */
export function rightsOf(login: string, rights: number = Permission.ALL): ACL {
  const hash = createHash('sha1').update(login).digest('base64');
  return new ACL(rights, new Id('digest', `${login.split(':')[0]}:${hash}`));
}

/** A proxy that counts what passes, and may change a reply. */
export class Tap {
  connections = 0;
  open = 0;
  requests = 0;
  bytes = 0;
  /** No watch's event gets through. */
  deaf = false;
  rewrite: ((request: Buffer, reply: Buffer) => Buffer) | undefined;
  readonly #server = createServer({ noDelay: true }, (client) => this.#relay(client));
  readonly #port: number;

  private constructor(port: number) {
    this.#port = port;
  }

  static async start(port: number): Promise<Tap> {
    const tap = new Tap(port);
    await once(tap.#server.listen(0, '127.0.0.1'), 'listening');
    return tap;
  }

  get url(): string {
    return `zookeeper://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  [Symbol.dispose](): void {
    this.#server.close();
  }

  #relay(client: Socket): void {
    const server = connect({ host: '127.0.0.1', port: this.#port, noDelay: true });
    const asked = new Map<number, Buffer>();
    this.connections++;
    this.open++;
    client.on('close', () => this.open--);
    this.#pass(client, server, (frame) => {
      this.requests++;
      if (this.rewrite) asked.set(frame.readInt32BE(4), frame);
      return frame;
    });
    this.#pass(server, client, (frame) => {
      if (this.deaf && frame.readInt32BE(4) === -1) return Buffer.alloc(0);
      const request = asked.get(frame.readInt32BE(4));
      return (request && this.rewrite?.(request, frame)) ?? frame;
    });
  }

  #pass(from: Socket, to: Socket, change: (frame: Buffer) => Buffer): void {
    let unread = Buffer.alloc(0);
    from.on('error', () => {}).on('close', () => to.end());
    from.on('data', (data) => {
      this.bytes += data.length;
      unread = Buffer.concat([unread, data]);
      to.cork();
      while (unread.length >= 4 && unread.length >= 4 + unread.readUInt32BE(0)) {
        const size = 4 + unread.readUInt32BE(0);
        to.write(change(unread.subarray(0, size)));
        unread = unread.subarray(size);
      }
      to.uncork();
    });
  }
}
