import type { Guarantees } from '@anylock/core';

export function postgresGuarantees(pooled: boolean, holdOff: boolean): Guarantees {
  return {
    backend: 'postgres',
    fifo: true,
    permits: true,
    wake: pooled ? 'poll' : 'push',
    failover: holdOff ? 'hold-off' : 'none',
  };
}

export const MYSQL_GUARANTEES: Guarantees = {
  backend: 'mysql',
  fifo: true,
  permits: true,
  wake: 'poll',
  failover: 'none',
};

export const SQLITE_GUARANTEES: Guarantees = { ...MYSQL_GUARANTEES, backend: 'sqlite' };
