import { type StoreHost, unreachable } from '@anylock/core/adapter';
import { addressOf, type Endpoint } from './connection.js';
import { patienceOf, Server, type ServerSettings } from './server.js';

/** A provider's servers, one for each address. */
export class Servers {
  readonly #host: StoreHost;
  readonly #settings: ServerSettings;
  readonly #byAddress = new Map<string, Server>();
  #closed = false;

  constructor(host: StoreHost, settings: ServerSettings) {
    this.#host = host;
    this.#settings = settings;
  }

  get live(): Server[] {
    return [...this.#byAddress.values()].filter((server) => !server.closed);
  }

  async at(endpoint: Endpoint): Promise<Server> {
    if (this.#closed) throw unreachable('the provider is closed');
    const address = addressOf(endpoint);
    let server = this.#byAddress.get(address);
    if (server === undefined || server.closed) {
      // A server that has failed once may have been replaced, and its successor must be found within a ttl.
      const patience = server ? patienceOf(this.#host) : this.#host.timeout;
      server = new Server(endpoint, this.#host, this.#settings, patience);
      this.#byAddress.set(address, server);
    }
    await server.ready;
    return server;
  }

  close(): void {
    this.#closed = true;
    for (const server of this.#byAddress.values()) server.close();
  }
}
