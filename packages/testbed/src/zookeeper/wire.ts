import { once } from 'node:events';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { until } from '@anylock/conformance';

/**
 * The way from one member to another's ports. Members tell each other their port numbers, so unlike a
 * `FaultProxy` it keeps the numbers and has a loopback address of its own.
 */
export class Wire {
  readonly #servers: Server[] = [];
  readonly #sockets = new Set<Socket>();
  #cut = false;

  /** `wayBack` is the address of the wire in the other direction, and as long as 127.0.0.1. */
  static async start(address: string, wayBack: string, ports: readonly number[]): Promise<Wire> {
    const wire = new Wire();
    for (const port of ports) {
      const server = createServer({ noDelay: true }, (near) => void wire.#relay(near, port, wayBack));
      wire.#servers.push(server);
      await once(server.listen(port, address), 'listening');
    }
    return wire;
  }

  /** Nothing passes, and neither end is told. */
  cut(): void {
    this.#cut = true;
  }

  /** Ends the connections that the cut has left with a gap. */
  heal(): void {
    if (!this.#cut) return;
    this.#cut = false;
    for (const socket of this.#sockets) socket.destroy();
  }

  close(): void {
    for (const server of this.#servers) server.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  async #relay(near: Socket, port: number, wayBack: string): Promise<void> {
    near.on('error', () => {});
    // A member that accepted a silent connection would stop taking votes while it waits for a greeting.
    if (this.#cut) return this.#forward(near, undefined);
    const dial = async (): Promise<Socket> => {
      const socket = connect({ host: '127.0.0.1', port, noDelay: true });
      await once(socket, 'connect');
      return socket;
    };
    // A follower that comes before its new leader listens would try again if refused, but not once accepted.
    const far = await until('the member listens', dial, 1000).catch(() => undefined);
    if (far === undefined || near.destroyed) {
      near.destroy();
      far?.destroy();
      return;
    }
    // A greeting says where to call back, and a member would do so past the wires.
    near.once('data', (greeting) => {
      const at = greeting.indexOf('127.0.0.1:');
      if (at >= 0) greeting.write(wayBack, at);
    });
    this.#forward(near, far);
    this.#forward(far, near);
  }

  #forward(from: Socket, to: Socket | undefined): void {
    this.#sockets.add(from);
    from
      .on('error', () => {})
      .on('data', (data) => this.#cut || to?.write(data))
      .on('close', () => {
        this.#sockets.delete(from);
        if (!this.#cut) to?.end();
      });
  }
}
