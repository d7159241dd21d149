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
  'plain-error': () => ({ runOnce: () => Promise.reject(new TypeError('not a LockError')) }),
};

/** The flaw is named after a `#` in the URL. */
exports.connect = async (target, options) => {
  const [url, flaw] = target.split('#');
  const locks = await connect(url, options);
  return {
    guarantees: locks.guarantees,
    on: (...args) => locks.on(...args),
    list: () => locks.list(),
    close: () => locks.close({ grace: 0 }),
    withLock: (...args) => locks.withLock(...args),
    runOnce: (...args) => locks.runOnce(...args),
    ...FLAWS[flaw](locks),
  };
};
