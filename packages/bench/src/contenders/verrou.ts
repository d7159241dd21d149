import type { LockStore } from '@verrou/core/types' with { 'resolution-mode': 'import' };
import { openDatabase } from '../database.js';
import { type Contender, type Opener, POLL, TTL } from './contender.js';

export async function verrou(store: LockStore): Promise<Contender> {
  const { LockFactory } = await import('@verrou/core');
  const factory = new LockFactory(store, { retry: { delay: POLL } });
  return {
    async cycle(name, work) {
      const lock = factory.createLock(name, TTL);
      await throughDeadlocks(() => lock.acquire());
      if (work) await work();
      await throughDeadlocks(() => lock.release());
    },
  };
}

export const verrouOnKnex: Opener = async (url) => {
  const { knexStore } = await import('@verrou/core/drivers/knex');
  return verrou(knexStore({ connection: openDatabase(url) }).factory());
};

/** verrou lets MariaDB's deadlock errors through under contention. */
async function throughDeadlocks(step: () => Promise<unknown>): Promise<unknown> {
  for (;;) {
    try {
      return await step();
    } catch (error) {
      if ((error as { code?: string }).code !== 'ER_LOCK_DEADLOCK') throw error;
    }
  }
}
