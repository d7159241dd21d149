import { once } from 'node:events';
import net from 'node:net';

interface Link {
  readonly from: string | undefined;
  readonly to: string;
  readonly sockets: readonly net.Socket[];
}

/**
 * Carries the traffic between members, so that one can be cut off from the rest while its clients still
 * reach it. A member has one peer address for all callers, so the caller is read from its first request.
 */
export class PeerNetwork {
  readonly #servers: net.Server[] = [];
  readonly #links = new Set<Link>();
  #isolated: string | undefined;

  /** Returns the URL that a member listening on `port` should advertise. */
  async join(port: number): Promise<string> {
    const server = net.createServer({ noDelay: true });
    this.#servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${(server.address() as net.AddressInfo).port}`;
    server.on('connection', (caller) => {
      caller.on('error', () => {}).once('data', (request) => this.#relay(caller, request, url, port));
    });
    return url;
  }

  /** Drops all that this member sends or is sent, and leaves the sockets open. */
  isolate(url: string): void {
    this.#isolated = url;
  }

  heal(): void {
    // These have lost bytes, so they cannot go on.
    for (const link of this.#links) if (this.#isCut(link)) this.#drop(link);
    this.#isolated = undefined;
  }

  close(): void {
    for (const link of this.#links) this.#drop(link);
    for (const server of this.#servers) server.close();
  }

  #relay(caller: net.Socket, request: Buffer, to: string, port: number): void {
    const callee = net.connect({ host: '127.0.0.1', port, noDelay: true }).on('error', () => {});
    // Raft traffic names its sender. Forwarded lease requests do not, and stop only when the callee is cut off.
    const from = /^X-PeerURLs: (\S+)/im.exec(request.toString('latin1'))?.[1];
    const link: Link = { from, to, sockets: [caller, callee] };
    this.#links.add(link);
    const pass = (socket: net.Socket, data: Buffer): void => {
      if (!this.#isCut(link)) socket.write(data);
    };
    pass(callee, request);
    caller.on('data', (data: Buffer) => pass(callee, data)).once('close', () => this.#drop(link));
    callee.on('data', (data: Buffer) => pass(caller, data)).once('close', () => this.#drop(link));
  }

  #isCut({ from, to }: Link): boolean {
    return this.#isolated !== undefined && (from === this.#isolated || to === this.#isolated);
  }

  #drop(link: Link): void {
    this.#links.delete(link);
    for (const socket of link.sockets) socket.destroySoon();
  }
}
