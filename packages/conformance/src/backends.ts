import type { Guarantees } from '@anylock/core';

/** What each backend promises under default settings. The suite holds each adapter to its row. */
export const GUARANTEES = {
  redis: { backend: 'redis', fifo: true, permits: true, transfer: true, wake: 'push', failover: 'hold-off' },
  redlock: {
    backend: 'redlock',
    fifo: false,
    permits: false,
    transfer: false,
    wake: 'poll',
    failover: 'majority',
  },
  zookeeper: {
    backend: 'zookeeper',
    fifo: true,
    permits: true,
    transfer: false,
    wake: 'push',
    failover: 'consensus',
  },
  etcd: { backend: 'etcd', fifo: true, permits: true, transfer: true, wake: 'push', failover: 'consensus' },
  postgres: {
    backend: 'postgres',
    fifo: true,
    permits: true,
    transfer: true,
    wake: 'push',
    failover: 'hold-off',
  },
  mysql: { backend: 'mysql', fifo: true, permits: true, transfer: true, wake: 'poll', failover: 'hold-off' },
  sqlite: { backend: 'sqlite', fifo: true, permits: true, transfer: true, wake: 'poll', failover: 'none' },
  memory: { backend: 'memory', fifo: true, permits: true, transfer: true, wake: 'push', failover: 'none' },
} as const satisfies Record<string, Guarantees>;
