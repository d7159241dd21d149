import type { StoreHost } from '@anylock/core/adapter';
import type { Connection } from './connection.js';
import { explain, NO_NODE } from './operations.js';

/** Hears of every eviction in the namespace through one watch, however many claims the provider has. */
export class Evictions {
  readonly #connection: Connection;
  readonly #path: string;
  readonly #host: StoreHost;
  #version: number | undefined;

  constructor(connection: Connection, path: string, host: StoreHost) {
    this.#connection = connection;
    this.#path = path;
    this.#host = host;
  }

  /** Call at the start, and each time that the node changes. */
  async listen(): Promise<void> {
    const node = await this.#connection.get(this.#path, true);
    if (node === undefined) throw explain(NO_NODE, this.#path);
    const seen = this.#version;
    this.#version = node.stat.version;
    if (seen === undefined) return;
    // The node names only the latest eviction.
    if (this.#version === seen + 1) for (const id of node.data.split(' ')) this.#host.wake(id);
    else this.#host.wakeAll();
  }
}
