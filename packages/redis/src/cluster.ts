import { every, type StoreHost, singleFlight, unreachable } from '@anylock/core/adapter';
import { addressOf, type Endpoint } from './connection.js';
import { Server, type ServerSettings } from './server.js';

/** How often a provider tries to reach a lost server, in ms. */
const RECONNECT_EVERY = 200;

interface Tended {
  tend(): Promise<void>;
}

/** The servers that a provider has connected to, one for each address. */
export class Cluster {
  readonly #host: StoreHost;
  readonly #settings: ServerSettings;
  readonly #byAddress = new Map<string, Server>();
  #parts: readonly Tended[] = [];
  #stopTending: (() => void) | undefined;
  #closed = false;

  constructor(host: StoreHost, settings: ServerSettings) {
    this.#host = host;
    this.#settings = settings;
  }

  get live(): Server[] {
    return [...this.#byAddress.values()].filter((server) => server.isUsable());
  }

  async at(endpoint: Endpoint): Promise<Server> {
    if (this.#closed) throw unreachable('the provider is closed');
    let server = this.#byAddress.get(addressOf(endpoint));
    if (!server?.isUsable()) {
      if (this.#host.resting) throw unreachable('the provider is resting');
      server = new Server(endpoint, this.#host, this.#settings, server);
      this.#byAddress.set(server.address, server);
    }
    await server.ready;
    return server;
  }

  /**
   * Has these, and no earlier ones, look after their servers in the background. They share a timer, since most turns
   * find nothing to do and cost only the wake-up. One whose server is silent holds up no other.
   */
  tend(parts: readonly Tended[]): void {
    this.#stopTending?.();
    this.#parts = this.#closed ? [] : parts;
    if (this.#parts.length === 0) return;
    const turns = parts.map((part) => singleFlight(() => part.tend().catch(() => {})));
    this.#stopTending = every(RECONNECT_EVERY, async () => {
      if (!this.#host.resting) for (const turn of turns) void turn();
    });
  }

  /** Hangs up, and looks after nothing until `resume`. */
  rest(): void {
    this.#stopTending?.();
    for (const server of this.#byAddress.values()) server.close();
  }

  resume(): void {
    this.tend(this.#parts);
  }

  /** Hangs up once these have taken their leave. */
  async close(parts: readonly { close(): Promise<void> }[]): Promise<void> {
    this.#closed = true;
    this.tend([]);
    await Promise.all(parts.map((part) => part.close()));
    for (const server of this.#byAddress.values()) server.close();
  }
}
