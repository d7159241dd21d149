import { type StoreHost, unreachable } from '@anylock/core/adapter';
import { addressOf, type Endpoint } from './connection.js';
import { Server, type ServerSettings } from './server.js';
import { Upkeep } from './upkeep.js';

/** The servers that a provider has connected to, one for each address. */
export class Cluster {
  readonly upkeep: Upkeep;
  readonly #host: StoreHost;
  readonly #settings: ServerSettings;
  readonly #byAddress = new Map<string, Server>();
  #closed = false;

  constructor(host: StoreHost, settings: ServerSettings) {
    this.upkeep = new Upkeep(host, () => this.live);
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
      server = new Server(endpoint, this.#host, this.#settings, server, () => this.upkeep.hurry());
      this.#byAddress.set(server.address, server);
    }
    await server.ready;
    if (!server.main.closed) this.upkeep.startBeating();
    return server;
  }

  /** Hangs up, and looks after nothing until `resume`. */
  rest(): void {
    this.upkeep.pause();
    for (const server of this.#byAddress.values()) server.close();
  }

  resume(): void {
    this.upkeep.resume();
  }

  /** Hangs up once these have taken their leave. */
  async close(parts: readonly { close(): Promise<void> }[]): Promise<void> {
    this.#closed = true;
    this.upkeep.end();
    await Promise.all(parts.map((part) => part.close()));
    this.rest();
  }
}
