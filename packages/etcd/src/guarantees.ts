import type { Guarantees } from '@anylock/core';

export const GUARANTEES: Guarantees = Object.freeze({
  backend: 'etcd',
  fifo: true,
  permits: true,
  wake: 'push',
  failover: 'consensus',
  transfer: true,
});
