import { backoff } from '@anylock/core/adapter';
import type { IWatchCreateRequest } from 'etcd3';
import type { Cluster } from './cluster.js';
import type { GrpcStream } from './driver.js';
import type { WatchEvent, WatchReply } from './messages.js';

const MAX_PAUSE = 500;
/** The filter that leaves only deletions. */
export const NO_PUT = 0;

export interface Watch {
  readonly id: number;
  readonly request: IWatchCreateRequest;
  /** It hears of every change after this revision. Infinity while it is not in place. */
  since: number;
  /** Called with no events each time the watch is in place, since it may have missed some. */
  listener(events: readonly WatchEvent[]): void;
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
  /** Stands for the time from one `start` to the next `stop`. */
  #run: object | undefined;
  #serial = 0;
  #failures = 0;

  constructor(cluster: Cluster, probeKey: Buffer) {
    this.#cluster = cluster;
    this.#probeKey = probeKey;
  }

  start(): void {
    if (this.#run) return;
    this.#run = {};
    void this.#open(this.#run);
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

  /** The watches stay, for the next `start`. Ending the connection ends the stream. */
  stop(): void {
    this.#run = undefined;
    this.#stream = undefined;
    for (const watch of this.#watches.values()) watch.since = Infinity;
  }

  async #open(run: object): Promise<void> {
    if (run !== this.#run) return;
    try {
      // Finds a member that works, and replaces an expired token.
      await this.#cluster.callAny('range', { key: this.#probeKey });
      const stream: GrpcStream = await this.#cluster.watch({
        onReply: (reply) => this.#receive(stream, reply),
        onEnd: () => this.#drop(stream),
      });
      if (run !== this.#run) return stream.cancel();
      this.#stream = stream;
      for (const watch of this.#watches.values()) this.#create(watch);
    } catch {
      if (run === this.#run) this.#retry();
    }
  }

  #create({ id, request }: Watch): void {
    this.#stream?.write({ create_request: { ...request, watch_id: id } });
  }

  #receive(stream: GrpcStream, { watch_id, created, canceled, header, events }: WatchReply): void {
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
    const run = this.#run;
    if (run) setTimeout(() => void this.#open(run), backoff(this.#failures++, MAX_PAUSE)).unref();
  }
}
