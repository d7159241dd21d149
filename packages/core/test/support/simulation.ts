import { seededRandom } from '@anylock/conformance';
import { createLockProvider } from '../../src/api/provider.js';
import { readSettings } from '../../src/kit/settings.js';
import { MemoryServer } from '../../src/memory/server.js';
import { MemoryStore } from '../../src/memory/store.js';
import { unreachable } from '../../src/util/errors.js';
import { FakeClock } from './fake-clock.js';

const TTL = 3000;
const TIMEOUT = 1000;
/** Faults and new calls stop here. */
const STORM = 8000;
/** No message is delayed for longer. */
const MAX_DELAY = 2 * TTL;

/** One process: it can be frozen, and its network delays, drops, repeats and reorders. */
class Client {
  frozenUntil = 0;
  cutUntil = 0;

  constructor(world, faultRate) {
    this.world = world;
    this.faultRate = faultRate;
    this.clock = {
      now: () => world.now(),
      random: world.random,
      defer: (task) => this.clock.after(0, task),
      after: (ms, task) => {
        let cancelled = false;
        const timer = world.after(ms, () => this.whenAwake(() => cancelled || task()));
        return {
          holdProcess() {},
          cancel() {
            cancelled = true;
            timer.cancel();
          },
        };
      },
    };
  }

  /** A process that has just resumed counts as frozen for its first moment. */
  get frozen() {
    return this.world.now() <= this.frozenUntil + 2;
  }

  whenAwake(task) {
    const { world } = this;
    if (world.now() >= this.frozenUntil) task();
    // In any order: a reply may be handled before an older timer.
    else world.after(this.frozenUntil - world.now() + world.random(), () => this.whenAwake(task));
  }

  sleep(ms) {
    return new Promise((resolve) => this.clock.after(ms, resolve));
  }

  strikes() {
    return this.world.now() < STORM && this.world.random() < this.faultRate;
  }

  transmit(deliver) {
    const { world } = this;
    if (world.now() < this.cutUntil || this.strikes()) return;
    world.after(this.strikes() ? world.random() ** 2 * MAX_DELAY : world.random() * 10, deliver);
    if (this.strikes()) world.after(world.random() ** 2 * MAX_DELAY, deliver);
  }

  call(execute) {
    return new Promise((resolve, reject) => {
      if (this.strikes()) this.clock.after(this.world.random() * 20, () => reject(unreachable('reset')));
      this.transmit(async () => {
        const reply = await execute();
        this.transmit(() => this.whenAwake(() => resolve(reply)));
      });
    });
  }

  createStore(server, host, tamper) {
    const push =
      (method) =>
      (...args) =>
        this.transmit(() => this.whenAwake(() => host[method](...args)));
    const store = new MemoryStore(server, { ...host, wake: push('wake'), grant: push('grant') });
    const answering = (execute) =>
      this.call(execute).then((answers) => answers.map((answer) => tamper(answer, host)));
    return {
      guarantees: store.guarantees,
      batching: { size: 4, inFlight: 2 },
      open: async () => {},
      close: async () => {},
      apply(requests) {
        const sent = requests.map(({ op, claim }) => ({ op, claim: { ...claim } }));
        return answering(() => store.apply(sent));
      },
      renew(claims) {
        const sent = claims.map((claim) => ({ ...claim }));
        return answering(() => store.renew(sent));
      },
      read: (name) => this.call(() => store.read(name)),
    };
  }
}

/** Plays one schedule, and returns the promises that it saw broken. `tamper` may change the store's answers. */
export async function simulate(seed, tamper = (answer, _host) => answer) {
  const random = seededRandom(seed);
  const pick = (...choices) => choices[Math.floor(random() * choices.length)];
  const world = new FakeClock(random);
  // The server's clock runs fast, so its leases end early.
  const server = new MemoryServer({ now: () => world.now() * 1.02 });
  const faults = [];
  const holds = [];
  const seen = { grants: 0, losses: 0 };
  let running = 0;

  function admit(hold) {
    const { name, token } = hold.lock;
    const conflicts = (other) => other.kind !== hold.kind || !hold.kind.mode;
    const earlier = holds.filter((other) => other.lock.name === name);
    if (earlier.some((other) => conflicts(other) && other.lock.token >= token)) faults.push('token order');
    const crowded = (others) => others.some(conflicts) || others.length >= (hold.kind.permits ?? Infinity);
    const open = earlier.filter((other) => !other.released);
    // Before `held` is read, since reading it would tell the holder.
    if (crowded(open.filter((other) => !other.signal.aborted && !other.client.frozen)))
      faults.push('told late');
    if (crowded(open.filter((other) => other.lock.held))) faults.push('overlap');
    holds.push(hold);
    seen.grants++;
  }

  async function caller(client, locks, kinds) {
    running++;
    while (world.now() < STORM) {
      await client.sleep(random() * 800);
      const controller = new AbortController();
      const abort = random() < 0.2 && client.clock.after(random() * 30, () => controller.abort('aborted'));
      const kind = pick(...kinds);
      try {
        const options = { ...kind, wait: pick(0, 200, 5000, 5000), signal: controller.signal };
        const lock = await locks.acquire(pick('a', 'a', 'a', 'b'), options);
        if (!lock.held) faults.push('delivered dead');
        const hold = { lock, kind, client, signal: lock.signal, released: false };
        admit(hold);
        await client.sleep(pick(0, 20, 300, 1.5 * TTL) * random());
        hold.released = true;
        const wasHeld = lock.held;
        await lock.release();
        if (!wasHeld) faults.push('silent loss');
      } catch (error) {
        if (error.code === 'LOCK_LOST') seen.losses++;
        else if (error !== 'aborted' && !['LOCK_TIMEOUT', 'LOCK_UNAVAILABLE'].includes(error.code))
          faults.push(error);
      }
      if (abort) abort.cancel();
    }
    running--;
  }

  const [exclusive, shared, semaphore] = [{}, { mode: 'shared' }, { mode: 'shared', permits: 2 }];
  const kinds = pick([exclusive], [exclusive, shared], [semaphore], [exclusive, shared, semaphore]);
  const providers = [];
  for (let index = 0; index < 3; index++) {
    const client = new Client(world, pick(0, 0.03, 0.15));
    const settings = readSettings({ ttl: TTL, timeout: TIMEOUT, lazy: true });
    const locks = await createLockProvider(
      (host) => client.createStore(server, host, tamper),
      settings,
      client.clock,
    );
    providers.push(locks);
    caller(client, locks, kinds);
    caller(client, locks, kinds);
    const mishap = pick('frozenUntil', 'cutUntil', 'cutUntil');
    world.after(random() * STORM, () => {
      client[mishap] = Math.min(STORM, world.now() + random() * 2 * TTL);
    });
  }

  await world.advance(STORM + 800 + 5000 + 1.5 * TTL + 2 * TIMEOUT);
  if (running > 0) faults.push('a call did not end');
  await world.advance(TTL);
  if (server.names().some((name) => server.read(name).length > 0)) faults.push('orphan');
  const closed = Promise.all(providers.map((locks) => locks.close()));
  await world.advance(0);
  await closed;
  if (world.tasks.length > 0) faults.push('a timer outlived close');
  return { faults, ...seen };
}
