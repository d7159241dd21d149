import type { Guarantees } from '@anylock/core';

const POLLED = { fifo: true, permits: true, transfer: true, wake: 'poll', failover: 'none' } as const;

export const MYSQL_GUARANTEES: Guarantees = { backend: 'mysql', ...POLLED, failover: 'hold-off' };

export const SQLITE_GUARANTEES: Guarantees = { backend: 'sqlite', ...POLLED };

export function postgresGuarantees(pooled: boolean, holdOff: boolean): Guarantees {
  const wake = pooled ? 'poll' : 'push';
  return { backend: 'postgres', ...POLLED, wake, failover: holdOff ? 'hold-off' : 'none' };
}
