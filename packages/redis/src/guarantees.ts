import type { Guarantees } from '@anylock/core';

export const REDIS: Guarantees = Object.freeze({
  backend: 'redis',
  fifo: true,
  permits: true,
  transfer: true,
  wake: 'push',
  failover: 'hold-off',
});

export const REDLOCK: Guarantees = Object.freeze({
  backend: 'redlock',
  fifo: false,
  permits: false,
  transfer: false,
  wake: 'poll',
  failover: 'majority',
});

/** Without INFO a restart or failover can go unnoticed. */
export const WITHOUT_INFO: Partial<Guarantees> = { failover: 'none' };
export const WITHOUT_CHANNELS: Partial<Guarantees> = { wake: 'poll' };
