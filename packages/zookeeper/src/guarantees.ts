import type { Guarantees } from '@anylock/core';

export const GUARANTEES: Guarantees = Object.freeze({
  backend: 'zookeeper',
  fifo: true,
  permits: true,
  wake: 'push',
  failover: 'consensus',
});
