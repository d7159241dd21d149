import { until } from '@anylock/conformance';
import { RedisNode, releasedModule } from '@anylock/testbed';
import { describe, expect, test } from 'vitest';
import { checkJobs, checkLosses } from '../dist/checks.js';
import { Storm } from '../dist/storm.js';
import { Workload } from '../dist/workload.js';

describe('on a written history of a job', () => {
  const kinds = (steps, marksAtRisk = []) =>
    checkJobs(
      steps.split(' ').map((what, at) => ({ job: 'a', who: 'x', at, what })),
      marksAtRisk,
    ).map(({ kind }) => kind);

  test('a job may run again until it is known to be done', () => {
    expect(kinds('started interrupted started finished started finished ran done')).toEqual([]);
  });

  test('a mark for work that lost its lock is found', () => {
    expect(kinds('started interrupted done')).toEqual(['marked though lost']);
    expect(kinds('started interrupted ran')).toEqual(['marked though lost']);
  });

  test('a second run is found, unless a fault since the first may have lost the mark', () => {
    const twice = 'started finished ran done started';
    expect(kinds(twice)).toEqual(['ran again']);
    expect(kinds(twice, [{ from: 2.5, until: 3.5 }])).toEqual([]);
    expect(kinds(twice, [{ from: 0, until: 0.5 }])).toEqual(['ran again']);
    expect(kinds(twice, [{ from: 5, until: 6 }])).toEqual(['ran again']);
  });
});

test('a provider that is closed during a visit loses no lock by that', async ({ onTestFinished }) => {
  const node = await RedisNode.start();
  onTestFinished(() => node.stop());
  const holds = new Set();
  const setup = {
    module: `${import.meta.dirname}/flawed.cjs`,
    url: `${node.url}?lock.strict=false#none`,
    label: 'one',
  };
  const workload = new Workload(setup, [], (seen) => seen.holds.map((hold) => holds.add(hold)));
  await workload.open('newcomer', { ttl: 4000 });
  const visit = workload.visit('newcomer', 'a', {}, Infinity);
  await until('it holds', () => workload.flush() ?? holds.size > 0);
  await Promise.all([workload.close('newcomer'), visit]);
  expect(checkLosses(holds, 0, [])).toEqual([]);
});

describe.concurrent('in a storm on a real Redis', () => {
  const SCRIPT = {
    server: 'flushed scripts',
    client: 'clock jump',
    order: 'client first',
    turn: 0,
    newProcess: false,
    earlyRivals: false,
    wakeIdle: true,
    shares: { offset: 0, length: 0, overlap: 0.7, arrival: 0 },
  };

  /** The kinds of problem in the first round that has any. */
  async function found({
    flaw = 'none',
    fault = (_node) => {},
    rounds = 1,
    script = {},
    settings = {},
    look = (_holds) => {},
  }) {
    const node = await RedisNode.start();
    const round = { ...SCRIPT, ...script };
    const url = settings.module ? node.url : `${node.url}#${flaw}`;
    const storm = new Storm(
      { url, faults: { [round.server]: async () => fault(node) } },
      { module: `${import.meta.dirname}/flawed.cjs`, released: false, ttls: [4000], ...settings },
    );
    try {
      await storm.crew.start();
      const finding = await storm.run({
        next: () => (rounds-- > 0 ? round : undefined),
        played() {},
        behind: () => false,
      });
      look([...storm.crew.history.holds.values()]);
      return [...new Set(finding?.problems.map(({ kind }) => kind))];
    } finally {
      await node.stop();
    }
  }

  const restart = (node) => node.restart('empty');

  test('a provider with no flaw passes, with a hand-over, mixed limits and a blocked event loop', async () => {
    const look = (holds) => {
      expect(holds.some(({ adopted }) => adopted)).toBe(true);
      expect(holds.some(({ name }) => name === 'shared/weighted')).toBe(true);
      expect(holds.some(({ id, name }) => id.includes('on a thread') && name === 'shared/long')).toBe(true);
    };
    expect(await found({ script: { client: 'blocked event loop' }, look })).toEqual([]);
  });

  test('a thread that does not keep its locks through a block is found', async () => {
    const script = { client: 'blocked event loop', shares: { ...SCRIPT.shares, overlap: 1 } };
    expect(await found({ flaw: 'no-thread', script })).toContain('needless loss');
  });

  test('a ticket that works twice is found', async () => {
    expect(await found({ flaw: 'ticket-never-spent' })).toContain('adopted twice');
  });

  test('release 0.1.0 shows two holders when a restart meets a cut-off holder', async () => {
    const settings = { module: await releasedModule(), released: true, ttls: [15_000] };
    const script = { server: 'empty restart', client: 'silence' };
    expect(await found({ fault: restart, script, settings })).toContain('overlap');
  });

  test('a job that is marked though it lost its lock is found', async () => {
    const settings = { module: await releasedModule(), released: true, ttls: [4000] };
    const script = { server: 'empty restart' };
    expect(await found({ fault: restart, script, settings })).toContain('marked though lost');
  });

  test('a job that runs again is found', async () => {
    expect(await found({ flaw: 'job-without-mark', rounds: 20 })).toEqual(['ran again']);
  });

  test('two runs of a job at once are found', async () => {
    expect(await found({ flaw: 'job-without-lock', script: { earlyRivals: true } })).toContain('overlap');
  });

  test('a provider that never locks again is found', async () => {
    const script = { server: 'empty restart' };
    expect(await found({ flaw: 'stuck-after-a-loss', fault: restart, script })).toEqual(['not resumed']);
  });

  test('a lock that is lost to a harmless fault is found', async () => {
    const evict = (node) => node.call('DEL', 'shared:{db}:lock:undisturbed');
    expect(await found({ fault: evict, script: { client: 'silence' } })).toContain('needless loss');
  });

  test('a claim that is left behind is found', async () => {
    expect(await found({ flaw: 'forgotten-hold', rounds: 0 })).toEqual(['orphan']);
  });

  test('an error that no fault explains is found', async () => {
    expect(await found({ flaw: 'plain-error' })).toContain('unexpected error');
  });
});
