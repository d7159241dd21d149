import { seededRandom } from '@anylock/conformance';
import { createLockProvider } from '../../src/api/provider.js';
import { readSettings } from '../../src/kit/settings.js';
import { unreachable } from '../../src/util/errors.js';
import { FakeClock } from './fake-clock.js';
import { SimulatedServer } from './simulated-server.js';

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
  timers = new Set();
  /** The way to fail each request that has had no reply. */
  unanswered = new Set();
  /** The tokens of which the store has told this client that they are admitted, and that they were withdrawn. */
  admitted = new Set();
  withdrawn = new Set();
  /** By name, its exclusive holds so far. */
  tokens = { a: [], b: [] };

  constructor(world, faultRate) {
    this.world = world;
    this.faultRate = faultRate;
    this.clock = {
      now: () => world.now(),
      random: world.random,
      defer: (task) => this.clock.after(0, task),
      after: (ms, task) => {
        const timer = world.after(ms, () => this.whenAwake(() => this.timers.delete(timer) && task()));
        this.timers.add(timer);
        return {
          holdProcess() {},
          cancel: () => {
            this.timers.delete(timer);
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
      this.unanswered.add(reject);
      if (this.strikes()) this.clock.after(this.world.random() * 20, () => reject(unreachable('reset')));
      this.transmit(async () => {
        const reply = await execute();
        this.transmit(() => this.whenAwake(() => this.unanswered.delete(reject) && resolve(reply)));
      });
    });
  }

  createStore(server, host, tamper, overtaking) {
    const push = (tell) => this.transmit(() => this.whenAwake(tell));
    const remote = {
      ...host,
      wake: (id) => push(() => host.wake(id)),
      grant: (id, token) =>
        server.holdingOff ||
        push(() => {
          this.admitted.add(token);
          host.grant(id, token);
        }),
    };
    let shared;
    const send = async (requests) => {
      const sent = requests.map(({ op, claim }) => ({ op, claim: { ...claim } }));
      const { session, lease } = shared ?? {};
      const answers = await this.call(() =>
        sent.map(({ op, claim }) => server.execute(op, claim, remote, session)),
      );
      const given = answers.map((answer, index) => {
        if (answer.state === 'granted') this.admitted.add(answer.token);
        if (answer.state === 'withdrawn') this.withdrawn.add(sent[index].claim.token);
        return answer instanceof Error ? answer : tamper({ ...answer, lease }, host);
      });
      if (!overtaking || new Set(sent.map(({ op }) => op === 'withdraw')).size < 2) return given;
      // As where the rest of a batch needs another round trip.
      for (const [index, { op, claim }] of sent.entries())
        if (op === 'withdraw' && given[index].state)
          host.withdrawn(claim.id, given[index].state === 'withdrawn');
      return this.call(() => given);
    };
    const keepAlive = async () => {
      const lease = { from: host.now(), ttl: TTL };
      const session = await this.call(() => server.keepAlive(remote));
      if (!(shared?.lease.from > lease.from)) shared = { session, lease };
      return lease;
    };
    return {
      guarantees: {
        backend: 'simulated',
        fifo: true,
        permits: true,
        transfer: server.canTransfer,
        wake: 'push',
        failover: 'hold-off',
      },
      weighs: true,
      batching: { size: 4, inFlight: 2, renewing: 3, byTurn: true, overtaking },
      open: async () => {},
      close: async () => {
        for (const fail of this.unanswered) fail(unreachable('closed'));
      },
      apply: send,
      renew: (claims) => send(claims.map((claim) => ({ op: 'renew', claim }))),
      read: (name) => this.call(() => [...server.queues.read(name)]),
      evict: (name, ids) => this.call(() => server.queues.evict(name, ids)),
      detach: (claim, id, ms) =>
        this.call(() => server.queues.transfer(claim.id, { ...claim, id }, undefined, ms)),
      adopt: (id, claim) => this.call(() => server.queues.transfer(id, claim, remote, TTL)),
      ...(server.shared && { keepAlive }),
    };
  }
}

/**
 * Plays one schedule, and returns the promises that it saw broken, with counts of what it met. To show that it
 * can fail, `tamper` may change the store's answers, and `holdOff` shorten the pause after a failover.
 */
export async function simulate(seed, { tamper = (answer, _host) => answer, holdOff = TTL } = {}) {
  const random = seededRandom(seed);
  const pick = (...choices) => choices[Math.floor(random() * choices.length)];
  const world = new FakeClock(random);
  const server = new SimulatedServer(world, { shared: random() < 0.3, holdOff });
  const faults = [];
  const holds = [];
  const seen = {
    grants: 0,
    losses: 0,
    sharedGrants: 0,
    holdOffs: 0,
    evictions: 0,
    handOffs: 0,
    crowds: 0,
    adoptions: 0,
  };
  let running = 0;

  function admit(hold, giver) {
    const { name, token } = hold.lock;
    const conflicts = (other) => !other.kind.mode || !hold.kind.mode;
    // Only the token protects against a claim that was evicted.
    const rivals = server.evicted.has(token)
      ? []
      : holds.filter(({ lock }) => !server.evicted.has(lock.token));
    const earlier = rivals.filter((other) => other.lock.name === name);
    if (earlier.some((other) => other !== giver && conflicts(other) && other.lock.token >= token))
      faults.push('token order');
    const crowded = (others) => {
      const kinds = [hold, ...others].map(({ kind }) => kind);
      const weights = kinds.reduce((sum, { weight = 1 }) => sum + weight, 0);
      return others.some(conflicts) || kinds.some(({ permits }) => weights > permits);
    };
    const open = earlier.filter((other) => !other.released);
    // Before `held` is read, since reading it would tell the holder.
    if (crowded(open.filter((other) => !other.told && !other.client.frozen))) faults.push('told late');
    if (crowded(open.filter((other) => other.lock.held))) faults.push('overlap');
    holds.push(hold);
    seen.grants++;
    if (server.shared) seen.sharedGrants++;
    if (giver) seen.adoptions++;
    else checkHandOff(hold);
  }

  /** A grant that the store did not announce must come from a hold that it did confirm. */
  function checkHandOff({ lock, kind, client }) {
    const tokens = client.tokens[lock.name];
    const earlier = tokens.filter((token) => token < lock.token).sort((a, b) => b - a);
    if (!kind.mode) tokens.push(lock.token);
    if (client.admitted.has(lock.token)) return;
    seen.handOffs++;
    if (!client.admitted.has(earlier[0]) && !client.withdrawn.has(earlier[1]))
      faults.push('hand-off ran ahead');
  }

  async function take(client, locks, kind, name, wait, longest) {
    running++;
    const controller = new AbortController();
    const abort = random() < 0.2 && client.clock.after(random() * 30, () => controller.abort('aborted'));
    try {
      const lock = await locks.acquire(name, { ...kind, wait, signal: controller.signal });
      if (!lock.held) faults.push('delivered dead');
      const hold = { lock, kind, client, told: false, released: false };
      lock.signal.addEventListener('abort', () => Object.assign(hold, { told: true }));
      admit(hold);
      await client.sleep(longest * random());
      hold.released = true;
      const wasHeld = lock.held;
      if (server.canTransfer && world.now() < STORM && random() < 0.15) await handOver(hold);
      else await lock.release();
      if (!wasHeld) faults.push('silent loss');
    } catch (error) {
      if (error.code === 'LOCK_LOST') seen.losses++;
      else if (error !== 'aborted' && !['LOCK_TIMEOUT', 'LOCK_UNAVAILABLE'].includes(error.code))
        faults.push(error);
    }
    if (abort) abort.cancel();
    running--;
  }

  /** Two providers try to adopt it. */
  async function handOver(giver) {
    const ticket = await giver.lock.detach({ ttl: 1000 });
    const adopt = async (index) => {
      const client = clients[index];
      await client.sleep(random() * 50);
      const lock = await providers[index].adopt(ticket);
      if (lock.token !== giver.lock.token) faults.push('token changed');
      const hold = { lock, kind: giver.kind, client, told: false, released: false };
      lock.signal.addEventListener('abort', () => Object.assign(hold, { told: true }));
      admit(hold, giver);
      if (!giver.kind.mode) client.tokens[lock.name].push(lock.token);
      await client.sleep(20 * random());
      hold.released = true;
      await lock.release();
    };
    for (const { reason } of await Promise.allSettled([adopt(pick(0, 1, 2)), adopt(pick(0, 1, 2))]))
      if (reason && !['LOCK_LOST', 'LOCK_UNAVAILABLE'].includes(reason.code)) faults.push(reason);
  }

  async function caller(client, locks) {
    while (world.now() < STORM) {
      await client.sleep(random() * 800);
      const [name, wait] = [pick('a', 'a', 'a', 'b'), pick(0, 200, 5000, 5000)];
      await take(client, locks, pick(...kinds), name, wait, pick(0, 20, 300, 1.5 * TTL));
    }
  }

  /** More than have a place in the store, so that some are parked, and most are next to each other. */
  function crowd(client, locks) {
    seen.crowds++;
    for (let index = 0; index < 45; index++)
      take(client, locks, pick(...kinds), 'a', pick(0, 200, 5000, 5000, 5000), 20);
  }

  const [exclusive, shared, semaphore] = [{}, { mode: 'shared' }, { mode: 'shared', permits: 2 }];
  const weighted = [semaphore, { ...shared, permits: 4 }, { ...shared, permits: 4, weight: 3 }];
  const kinds = pick([exclusive], [exclusive, shared], weighted, [exclusive, shared, ...weighted]);
  const providers = [];
  const clients = [];
  for (let index = 0; index < 3; index++) {
    const client = new Client(world, pick(0, 0.03, 0.15));
    const settings = readSettings({ ttl: TTL, timeout: TIMEOUT, lazy: true });
    const locks = await createLockProvider(
      (host) => client.createStore(server, host, tamper, index),
      settings,
      client.clock,
    );
    providers.push(locks);
    clients.push(client);
    locks.on('holdOff', () => seen.holdOffs++);
    caller(client, locks);
    caller(client, locks);
    if (random() < 0.1) client.clock.after((random() * STORM) / 2, () => crowd(client, locks));
    const mishap = pick('frozenUntil', 'cutUntil', 'cutUntil');
    world.after(random() * STORM, () => {
      client[mishap] = Math.min(STORM, world.now() + random() * 2 * TTL);
    });
  }
  if (!server.shared && random() < 0.4) world.after(random() * STORM, () => server.failOver());
  for (let left = pick(0, 0, 0, 2, 10); left > 0; left--)
    world.after(random() * STORM, () => server.forceRelease('a'));

  await world.advance(STORM + 800 + 5000 + 1.5 * TTL + 2 * TIMEOUT);
  if (running > 0) faults.push('a call did not end');
  await world.advance(TTL);
  if (server.claims.length > 0) faults.push('orphan');
  const closed = Promise.all(providers.map((locks) => locks.close()));
  await world.advance(0);
  await closed;
  if (clients.some(({ timers }) => timers.size > 0)) faults.push('a timer outlived close');
  return { faults, seen: { ...seen, evictions: server.evicted.size } };
}
