import { backoff } from '@anylock/core/adapter';
import type { IEvent, IWatchCreateRequest, IWatchResponse } from 'etcd3';
import type { Cluster } from './cluster.js';
import type { GrpcStream } from './driver.js';

const MAX_PAUSE = 500;

export interface Watch {
  readonly id: number;
  readonly request: IWatchCreateRequest;
  /** It hears of every change after this revision. Infinity while it is not in place. */
  since: number;
  /** Called with no events each time the watch is in place, since it may have missed some. */
  listener(events: readonly IEvent[]): void;
}

/**
 * All of a provider's watches, on one stream that is opened again whenever it ends. Each starts from the
 * present: a past revision is served late, and may have been compacted away.
 */
export class WatchStream {
  readonly #cluster: Cluster;
  readonly #probeKey: Buffer;
  readonly #watches = new Map<number, Watch>();
  #stream: GrpcStream | undefined;
  #state: 'new' | 'running' | 'closed' = 'new';
  #serial = 0;
  #failures = 0;

  constructor(cluster: Cluster, probeKey: Buffer) {
    this.#cluster = cluster;
    this.#probeKey = probeKey;
  }

  start(): void {
    if (this.#state !== 'new') return;
    this.#state = 'running';
    void this.#open();
  }

  add(request: IWatchCreateRequest, listener: Watch['listener']): Watch {
    const watch = { id: ++this.#serial, request, since: Infinity, listener };
    this.#watches.set(watch.id, watch);
    this.#create(watch);
    return watch;
  }

  remove({ id }: Watch): void {
    this.#watches.delete(id);
    this.#stream?.write({ cancel_request: { watch_id: id } });
  }

  /** Closing the cluster ends the stream. */
  close(): void {
    this.#state = 'closed';
    this.#stream = undefined;
  }

  async #open(): Promise<void> {
    try {
      // Finds a member that works, and replaces an expired token.
      await this.#cluster.callAny('range', { key: this.#probeKey });
      const stream = await this.#cluster.watch();
      this.#stream = stream;
      stream.on('data', (response) => this.#receive(stream, response)).on('status', () => this.#drop(stream));
      for (const watch of this.#watches.values()) this.#create(watch);
    } catch {
      this.#retry();
    }
  }

  #create({ id, request }: Watch): void {
    this.#stream?.write({ create_request: { ...request, watch_id: id } });
  }

  #receive(stream: GrpcStream, { watch_id, created, canceled, header, events }: IWatchResponse): void {
    if (stream !== this.#stream) return;
    const watch = this.#watches.get(Number(watch_id));
    if (canceled) {
      // Not at our request: the stream's token has expired, or the watch fell behind a compaction.
      if (created || watch) this.#drop(stream);
      return;
    }
    this.#failures = 0;
    if (watch && created) watch.since = Number(header.revision);
    if (created || events.length > 0) watch?.listener(events);
  }

  #drop(stream: GrpcStream): void {
    if (stream !== this.#stream) return;
    this.#stream = undefined;
    stream.cancel();
    for (const watch of this.#watches.values()) watch.since = Infinity;
    this.#retry();
  }

  #retry(): void {
    if (this.#state === 'closed') return;
    setTimeout(() => void this.#open(), backoff(this.#failures++, MAX_PAUSE)).unref();
  }
}
