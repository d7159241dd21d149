import { connect } from '@anylock/connect';
import type { Contender, Opener } from './contender.js';

async function open(url: string, thread: boolean): Promise<Contender> {
  const locks = await connect(url, { thread });
  return {
    async cycle(name, work) {
      const lock = await locks.acquire(name);
      if (work) await work();
      await lock.release();
    },
  };
}

export const acquire: Opener = (url) => open(url, false);
export const threaded: Opener = (url) => open(url, true);

export const withLock: Opener = async (url) => {
  const locks = await connect(url);
  const nothing = (): void => {};
  return { cycle: (name, work) => locks.withLock<unknown>(name, work ?? nothing) };
};
