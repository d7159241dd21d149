import { BroadcastChannel } from 'node:worker_threads';
import { toError } from '@anylock/core/adapter';
import { interceptConnections } from './intercept.js';
import type { FaultProxy } from './proxy.js';
import { prepareThreads } from './threads.js';

type Method = Exclude<keyof FaultProxy, 'port' | 'close'>;
type Order = { id: number; method: Method; args: unknown[] };
type Reply = { id: number; value?: unknown; error?: Error };

const CHANNEL = 'anylock:conformance:link';

/**
 * The fault proxy in front of this process's provider. With `thread: true` it runs on the provider's thread, so
 * that it goes on relaying, and taking orders, while this thread is blocked.
 */
export class Link {
  readonly #proxy: FaultProxy | undefined;
  readonly #channel: BroadcastChannel | undefined;
  readonly #pending = new Map<number, (reply: Reply) => void>();
  #serial = 0;

  private constructor(proxy?: FaultProxy) {
    this.#proxy = proxy;
    this.#channel = proxy ? undefined : listen((reply: Reply) => this.#pending.get(reply.id)?.(reply));
  }

  /** Call before connecting. With `thread`, an order reaches only the threads that run by then. */
  static async start(thread = false): Promise<Link> {
    if (!thread) return new Link(await interceptConnections());
    prepareThreads({ proxy: true });
    return new Link();
  }

  /** The other end, on the provider's thread. */
  static serve(): void {
    const starting = interceptConnections();
    const channel = listen(async ({ id, method, args }: Order) => {
      try {
        const proxy = await starting;
        channel.postMessage({ id, value: await Reflect.apply(proxy[method], proxy, args) });
      } catch (error) {
        channel.postMessage({ id, error: toError(error) });
      }
    });
  }

  /** The order is on its way when this returns. */
  async call<M extends Method>(method: M, ...args: unknown[]): Promise<Awaited<ReturnType<FaultProxy[M]>>> {
    if (this.#proxy) return await Reflect.apply(this.#proxy[method], this.#proxy, args);
    const id = this.#serial++;
    this.#channel?.postMessage({ id, method, args });
    const { value, error } = await new Promise<Reply>((resolve) => this.#pending.set(id, resolve));
    this.#pending.delete(id);
    if (error) throw error;
    return value as Awaited<ReturnType<FaultProxy[M]>>;
  }

  async close(): Promise<void> {
    this.#channel?.close();
    await this.#proxy?.close();
  }
}

function listen<T>(onMessage: (message: T) => void): BroadcastChannel {
  const channel = new BroadcastChannel(CHANNEL);
  channel.onmessage = (event) => onMessage((event as { data: T }).data);
  channel.unref();
  return channel;
}
