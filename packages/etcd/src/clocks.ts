import http from 'node:http';
import https from 'node:https';
import { within } from '@anylock/core/adapter';
import type { EtcdConfig } from './config.js';
import { tlsOptionsOf } from './probe.js';

/** The members' wall clocks. etcd's API has none, but its client port also serves HTTP, with a `Date` header. */
export class MemberClocks {
  readonly #config: EtcdConfig;
  readonly #limit: number;
  readonly #requests = new Set<http.ClientRequest>();
  #closed = false;

  constructor(config: EtcdConfig, limit: number) {
    this.#config = config;
    this.#limit = limit;
  }

  /**
   * Seconds since the epoch, rounded down, from a majority of the listed members, so that any two readings have
   * a member in common. None if no majority answers within the limit.
   */
  async read(): Promise<number[]> {
    const { endpoints } = this.#config;
    const times: number[] = [];
    const requests = (this.#closed ? [] : endpoints).map((endpoint) => {
      const tls = tlsOptionsOf(this.#config, endpoint);
      return (tls ? https : http).get({ ...tls, ...endpoint, path: '/version', agent: false });
    });
    const enough = new Promise<void>((resolve) => {
      let open = requests.length;
      for (const request of requests) {
        this.#requests.add(request);
        request.on('error', () => {}).on('close', () => --open === 0 && resolve());
        request.on('response', ({ headers }) => {
          const time = Date.parse(headers.date ?? '') / 1000;
          if (time > 0 && times.push(time) > endpoints.length / 2) resolve();
          request.destroy();
        });
      }
      if (open === 0) resolve();
    });
    await within(this.#limit, enough).catch(() => {});
    for (const request of requests) this.#requests.delete(request.destroy());
    return times.length > endpoints.length / 2 ? times : [];
  }

  close(): void {
    this.#closed = true;
    for (const request of this.#requests) request.destroy();
  }
}
