import net from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Destination, directConnect, FaultProxy } from './proxy.js';

/**
 * Sends every connection that this process opens from now on through one fault proxy. Unlike a rewritten
 * URL, this also catches the addresses that a driver discovers (Sentinel, Cluster), and leaves TLS names alone.
 */
export async function interceptConnections(): Promise<FaultProxy> {
  const byClientPort = new Map<number | undefined, Destination>();
  const proxy = await FaultProxy.start(async (client) => {
    const { remotePort } = client;
    // The proxy can accept a connection a moment before its dialler hears that it is open.
    for (let turn = 0; turn < 100 && !byClientPort.has(remotePort); turn++) await nextTurn();
    const destination = byClientPort.get(remotePort);
    byClientPort.delete(remotePort);
    if (destination === undefined) client.destroy();
    return destination ?? { path: '' };
  });
  const { port } = proxy;

  net.Socket.prototype.connect = function (this: net.Socket, ...given: unknown[]): net.Socket {
    const args = given.flat();
    const destination = destinationOf(args[0], args[1]);
    this.once('connect', () => byClientPort.set(this.localPort, destination));
    const onConnect = args.filter((arg) => typeof arg === 'function');
    return Reflect.apply(directConnect, this, [{ host: '127.0.0.1', port }, ...onConnect]);
  };
  return proxy;
}

/** `connect` takes options, a socket path, or a port and a host. */
function destinationOf(first: unknown, second: unknown): Destination {
  if (typeof first === 'object') {
    const { path, host, port } = first as { path?: string; host?: string; port?: number | string };
    return path ? { path } : { host: host || 'localhost', port: Number(port) };
  }
  if (Number.isNaN(Number(first))) return { path: String(first) };
  return { host: typeof second === 'string' ? second : 'localhost', port: Number(first) };
}
