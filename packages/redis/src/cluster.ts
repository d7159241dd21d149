import { every, type StoreHost, unreachable } from '@anylock/core/adapter';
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
  #chores: (() => void)[] = [];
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

  /** Has these, and no earlier ones, look after their servers in the background. */
  tend(parts: readonly Tended[]): void {
    for (const stop of this.#chores) stop();
    this.#parts = this.#closed ? [] : parts;
    this.#chores = this.#parts.map((part) =>
      every(RECONNECT_EVERY, async () => this.#host.resting || part.tend()),
    );
  }

  /** Hangs up, and looks after nothing until `resume`. */
  rest(): void {
    for (const stop of this.#chores) stop();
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
