import { once } from 'node:events';
import net from 'node:net';
import { until } from './until.js';

export type Destination = { host: string; port: number } | { path: string };

/** Taken before `interceptConnections` can replace it, so that the proxy's own dialling stays direct. */
export const directConnect = net.Socket.prototype.connect;

/** One direction of one connection. `null` stands for its end, which a partition holds back like any data. */
interface Stream {
  readonly to: net.Socket;
  readonly isReply: boolean;
  readonly backlog: { data: Buffer | null; dueAt: number }[];
  timer?: NodeJS.Timeout;
  forgotten?: boolean;
}

/** A TCP proxy on loopback that fails on command. */
export class FaultProxy {
  readonly #server: net.Server;
  readonly #streams = new Set<Stream>();
  #mode: 'open' | 'silent' | 'no-replies' | 'refusing' = 'open';
  #delay = 0;
  #cutNextReply = false;
  #refusals = 0;
  readonly #traffic = { connections: 0, bytes: 0, replyBytes: 0 };

  private constructor(route: (client: net.Socket) => Destination | Promise<Destination>) {
    this.#server = net.createServer({ noDelay: true, allowHalfOpen: true }, async (client) => {
      this.#traffic.connections++;
      client.on('error', () => {});
      const destination = await route(client);
      if (this.#mode === 'refusing') this.#refusals++;
      if (this.#mode === 'refusing' || client.destroyed) client.destroy();
      else this.#relay(client, destination);
    });
  }

  static async start(to: Destination | ((client: net.Socket) => Promise<Destination>)): Promise<FaultProxy> {
    const proxy = new FaultProxy(typeof to === 'function' ? to : () => to);
    await once(proxy.#server.listen(0, '127.0.0.1'), 'listening');
    return proxy;
  }

  get port(): number {
    return (this.#server.address() as net.AddressInfo).port;
  }

  /** What clients have opened and sent so far, and what the server has replied. */
  traffic(): { connections: number; bytes: number; replyBytes: number } {
    return { ...this.#traffic };
  }

  /** Nothing passes either way, and every socket stays open. */
  silence(): void {
    this.#mode = 'silent';
  }

  /** Requests take effect, and their replies are held back. Follow with `reset` to lose them. */
  holdReplies(): void {
    this.#mode = 'no-replies';
  }

  /** Open connections pass nothing ever again, and neither end is told, as when a NAT forgets them. New ones work. */
  forget(): void {
    for (const stream of this.#streams) stream.forgotten = true;
  }

  /** Ends all connections, and each new one, as a stopped server would. */
  refuse(): void {
    this.#mode = 'refusing';
    this.reset();
  }

  /** Adds this many ms in each direction. */
  delay(ms: number): void {
    this.#delay = ms;
  }

  /** Delivers half of the next reply, and then ends its connection. */
  cutMidFrame(): void {
    this.#cutNextReply = true;
  }

  /** Ends all connections. What was held back is lost. */
  reset(): void {
    for (const { timer, to } of this.#streams) {
      clearTimeout(timer);
      to.destroy();
    }
    this.#streams.clear();
  }

  /** Ends every fault. What was held back arrives now, late, as TCP would deliver it. */
  heal(): void {
    this.#mode = 'open';
    this.#delay = 0;
    this.#cutNextReply = false;
    for (const stream of this.#streams) this.#flush(stream);
  }

  /** Waits until a fault has been felt: one more connection is refused, or a reply is being held back. */
  async until(sign: 'refusal' | 'held reply'): Promise<void> {
    const before = this.#refusals;
    const held = (): boolean => [...this.#streams].some(({ isReply, backlog }) => isReply && backlog[0]);
    await until(`the proxy has seen a ${sign}`, sign === 'refusal' ? () => this.#refusals > before : held);
  }

  async close(): Promise<void> {
    this.refuse();
    await new Promise((resolve) => this.#server.close(resolve));
  }

  #relay(client: net.Socket, destination: Destination): void {
    const server = new net.Socket({ allowHalfOpen: true }).setNoDelay().on('error', () => {});
    Reflect.apply(directConnect, server, [destination]);
    this.#pipe(client, { to: server, isReply: false, backlog: [] });
    this.#pipe(server, { to: client, isReply: true, backlog: [] });
  }

  #pipe(from: net.Socket, stream: Stream): void {
    this.#streams.add(stream);
    const forward = (data: Buffer | null = null): void => {
      this.#traffic[stream.isReply ? 'replyBytes' : 'bytes'] += data?.length ?? 0;
      stream.backlog.push({ data, dueAt: performance.now() + this.#delay });
      if (stream.timer === undefined) this.#flush(stream);
    };
    from
      .on('data', forward)
      .once('end', () => forward())
      .once('close', () => forward());
  }

  #flush(stream: Stream): void {
    clearTimeout(stream.timer);
    stream.timer = undefined;
    if (stream.forgotten || this.#mode === 'silent' || (this.#mode === 'no-replies' && stream.isReply))
      return;
    for (let next = stream.backlog[0]; next && this.#streams.has(stream); next = stream.backlog[0]) {
      const early = next.dueAt - performance.now();
      if (early > 0.1) {
        stream.timer = setTimeout(() => this.#flush(stream), early);
        return;
      }
      stream.backlog.shift();
      if (next.data === null) this.#finish(stream, Buffer.alloc(0));
      else if (stream.isReply && this.#cutNextReply) {
        this.#cutNextReply = false;
        this.#finish(stream, next.data.subarray(0, next.data.length >> 1));
      } else stream.to.write(next.data);
    }
  }

  #finish(stream: Stream, lastData: Buffer): void {
    this.#streams.delete(stream);
    stream.to.end(lastData, () => stream.to.destroy());
  }
}
