import { once } from 'node:events';
import { type AddressInfo, createServer, Socket } from 'node:net';

/**
 * A loopback address that leads to one server at a time, as a DNS name, a floating IP or a load balancer
 * does. When it moves, new connections reach the new server and open ones stay where they are.
 */
export class MovableAddress {
  readonly #listener = createServer({ noDelay: true, allowHalfOpen: true }, (client) => this.#relay(client));
  /** Both sockets of each open connection, and the port that it leads to. */
  readonly #sockets = new Map<Socket, number>();
  #target: number;
  #accepted = 0;

  private constructor(target: number) {
    this.#target = target;
  }

  /** `target` is a server's port on 127.0.0.1. */
  static async start(target: number): Promise<MovableAddress> {
    const address = new MovableAddress(target);
    await once(address.#listener.listen(0, '127.0.0.1'), 'listening');
    return address;
  }

  get port(): number {
    return (this.#listener.address() as AddressInfo).port;
  }

  /** How many connections it has taken since it started. */
  get accepted(): number {
    return this.#accepted;
  }

  moveTo(target: number): void {
    this.#target = target;
  }

  /** How many connections are open to the server on that port. */
  connectionsTo(target: number): number {
    return Math.ceil([...this.#sockets.values()].filter((port) => port === target).length / 2);
  }

  /** Ends the open connections to the server on that port, or all of them. */
  dropConnections(target?: number): void {
    for (const [socket, port] of this.#sockets) if (port === (target ?? port)) socket.destroy();
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.#listener.close(resolve));
    this.dropConnections();
    await closed;
  }

  #relay(client: Socket): void {
    this.#accepted++;
    const server = new Socket({ allowHalfOpen: true }).setNoDelay().connect(this.#target, '127.0.0.1');
    this.#pipe(client, server);
    this.#pipe(server, client);
  }

  #pipe(from: Socket, to: Socket): void {
    this.#sockets.set(from, this.#target);
    from.on('error', () => to.destroy()).pipe(to);
    from.once('close', () => {
      this.#sockets.delete(from);
      to.end(() => to.destroy());
    });
  }
}
