/** A lock library, reduced to what the workloads need. */
export interface Contender {
  /** Acquires, runs `work` if there is any, and releases. */
  cycle(name: string, work?: () => Promise<unknown>): Promise<unknown>;
}

export type Opener = (url: string) => Promise<Contender>;

/** Every peer gets our default ttl, waits for ever, and polls this often. */
export const TTL = 30_000;
export const POLL = 10;
