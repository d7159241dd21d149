export interface Guarantees {
  backend: string;
  /** Waiters are served in order of arrival. */
  fifo: boolean;
  /** Semaphores work. */
  permits: boolean;
  /** `detach` and `adopt` work. Absent means false. */
  transfer?: boolean;
  /** Whether a release wakes the next waiter, or waiters ask again and again. */
  wake: 'push' | 'poll';
  /** What keeps exclusion when a server is lost. */
  failover: 'consensus' | 'majority' | 'hold-off' | 'none';
}
