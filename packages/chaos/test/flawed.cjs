const { connect } = require('../../connect');

/** Each gives methods that replace those of a real provider. */
const FLAWS = {
  none: () => ({}),
  'job-without-mark': (locks) => ({
    runOnce: async (name, work, { signal }) => ({
      ran: true,
      value: await locks.withLock(name, work, { signal }),
    }),
  }),
  'job-without-lock': () => ({
    async runOnce(name, work) {
      const lock = { name, token: performance.timeOrigin + performance.now(), held: true };
      return { ran: true, value: await work({ ...lock, signal: new AbortController().signal }) };
    },
  }),
  'stuck-after-a-loss'(locks) {
    let stuck = false;
    locks.on('lost', () => {
      stuck = true;
    });
    return { withLock: (...args) => (stuck ? new Promise(() => {}) : locks.withLock(...args)) };
  },
  'forgotten-hold'(locks) {
    locks.acquire('forgotten', { mode: 'shared' }).catch(() => {});
    return {};
  },
  'no-thread': () => ({}),
  'ticket-never-spent': (locks) => ({
    async acquire(name, options) {
      const lock = await locks.acquire(name, options);
      const { token, signal } = lock;
      const detach = () => lock.release().then(() => JSON.stringify({ name, token }));
      return { name, token, signal, held: true, detach };
    },
    async adopt(ticket) {
      return { ...JSON.parse(ticket), held: true, signal: new AbortController().signal, async release() {} };
    },
  }),
  'plain-error': () => ({ runOnce: () => Promise.reject(new TypeError('not a LockError')) }),
};

/** The flaw is named after a `#` in the URL. */
exports.connect = async (target, options) => {
  const [url, flaw] = target.split('#');
  const locks = await connect(url, { ...options, ...(flaw === 'no-thread' && { thread: false }) });
  return {
    guarantees: locks.guarantees,
    on: (...args) => locks.on(...args),
    list: () => locks.list(),
    // Too short to wait for a forgotten hold. With none, a caller that is just letting go would lose its lock.
    close: () => locks.close({ grace: 100 }),
    acquire: (...args) => locks.acquire(...args),
    adopt: (...args) => locks.adopt(...args),
    withLock: (...args) => locks.withLock(...args),
    runOnce: (...args) => locks.runOnce(...args),
    ...FLAWS[flaw](locks),
  };
};
