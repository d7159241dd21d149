import type { Guarantees } from '@anylock/core';

export const GUARANTEES: Guarantees = Object.freeze({
  backend: 'zookeeper',
  fifo: true,
  permits: true,
  transfer: false,
  wake: 'push',
  failover: 'consensus',
});
