import { connect } from '@anylock/connect';
import type { Opener } from './contender.js';

export const acquire: Opener = async (url) => {
  const locks = await connect(url);
  return {
    async cycle(name, work) {
      const lock = await locks.acquire(name);
      if (work) await work();
      await lock.release();
    },
  };
};

export const withLock: Opener = async (url) => {
  const locks = await connect(url);
  const nothing = (): void => {};
  return { cycle: (name, work) => locks.withLock<unknown>(name, work ?? nothing) };
};
