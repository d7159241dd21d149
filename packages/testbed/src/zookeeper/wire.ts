import { once } from 'node:events';
import { connect, createServer, type Server, type Socket } from 'node:net';

/**
 * The way from one member to another's ports. Members tell each other their port numbers, so unlike a
 * `FaultProxy` it keeps the numbers and has a loopback address of its own.
 */
export class Wire {
  readonly #servers: Server[] = [];
  readonly #sockets = new Set<Socket>();
  #cut = false;

  static async start(address: string, ports: readonly number[]): Promise<Wire> {
    const wire = new Wire();
    for (const port of ports) {
      const server = createServer({ noDelay: true }, (near) => {
        // A member that accepted a silent connection would stop taking votes while it waits for a greeting.
        const far = wire.#cut ? undefined : connect({ host: '127.0.0.1', port, noDelay: true });
        wire.#forward(near, far);
        if (far) wire.#forward(far, near);
      });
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
