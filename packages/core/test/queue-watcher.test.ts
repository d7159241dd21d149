import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { QueueWatcher } from '../src/kit/queue-watcher.js';
import { blockers, countAdmitted } from '../src/store/admission.js';

const entry = (id: string, mode: 'exclusive' | 'shared' = 'exclusive', permits?: number) => ({
  id,
  key: `key-${id}`,
  mode,
  permits,
});
type Entry = ReturnType<typeof entry>;
const [a, b, c, d] = [entry('a'), entry('b'), entry('c'), entry('d')];
const gone = (revision: number, ...entries: Entry[]) => entries.map(({ key }) => ({ key, revision }));

/** A watcher whose store watches the blockers, and a log of what it was asked to do. */
function watch({ covers = true, knows = true } = {}) {
  const log: string[] = [];
  const watcher = new QueueWatcher<Entry>(
    { wake: (id) => log.push(`wake ${id}`), knows: () => knows },
    {
      watch: (_, queue, place) => blockers(queue, place),
      unwatch: (name) => log.push(`unwatch ${name}`),
      covers: () => covers,
      refresh: (_, { id }) => log.push(`refresh ${id}`),
      admit: ({ id }) => log.push(`admit ${id}`),
    },
  );
  onTestFinished(watcher.close);
  return { watcher, log };
}

test('a waiter is admitted on the deletion of the last claim ahead, once, with no further read', () => {
  const { watcher, log } = watch();
  watcher.update('q', [a, b, c], 1, [b, c]);
  expect(log).toEqual([]);
  watcher.report('q', gone(2, a));
  watcher.report('q', []);
  expect(log).toEqual(['admit b']);
});

test('a waiter whose own deletion could have been missed is admitted only by a new read', () => {
  const { watcher, log } = watch({ covers: false });
  watcher.update('q', [a, b], 1, [b]);
  watcher.report('q', gone(2, a));
  expect(log).toEqual(['refresh b']);
  watcher.update('q', [b], 2);
  expect(log).toEqual(['refresh b', 'admit b']);
});

test('a waiter that is deleted together with the holder is woken, not admitted', () => {
  const { watcher, log } = watch();
  watcher.update('q', [a, b], 1, [b]);
  watcher.report('q', gone(2, a, b));
  expect(log).toEqual(['wake b']);
});

test('a deletion from before the snapshot, of a key that is in use again, admits nobody', () => {
  const { watcher, log } = watch();
  watcher.update('q', [a, b], 5, [b]);
  watcher.report('q', gone(4, a));
  expect(log).toEqual([]);
});

test('a deletion that overtakes the reply to a read still counts', () => {
  const { watcher, log } = watch();
  watcher.update('q', [a, b], 1, [b]);
  watcher.forget('q', 'b');
  watcher.report('q', gone(4, a));
  watcher.update('q', [a, c], 3, [c]);
  expect(log).toEqual(['admit c']);
});

test.each([
  ['the same id under another key', { ...b, key: 'other' }],
  ['another id under the same key', { ...b, id: 'other' }],
])('a late copy with %s is not taken for the waiter', (_, copy) => {
  const { watcher, log } = watch();
  watcher.update('q', [a, copy, c, b], 1, [b]);
  watcher.update('q', [copy, c, b], 2);
  expect(log).toEqual([]);
});

test('the queue is read again when a watched claim goes from behind unwatched ones', () => {
  const { watcher, log } = watch();
  watcher.update('q', [a, b, c, d], 1, [d]);
  watcher.report('q', gone(2, a));
  expect(log).toEqual([]);
  watcher.report('q', gone(3, c));
  expect(log).toEqual(['refresh d']);
});

test('the queue is read again when its watch began after the snapshot', () => {
  const { watcher, log } = watch();
  watcher.update('q', [a, b], 2, [b]);
  watcher.report('q', [], 2);
  expect(log).toEqual([]);
  watcher.report('q', [], 3);
  watcher.update('q', [a, b], 3, [b]);
  expect(log).toEqual(['refresh b']);
});

test.each([
  ['first to last', (readers: Entry[]) => readers],
  ['last to first', (readers: Entry[]) => readers.toReversed()],
])('a writer behind a thousand readers that leave %s costs no pass over the queue for each', (_, order) => {
  const log: string[] = [];
  const watcher = new QueueWatcher<Entry>(
    { wake: (id) => log.push(`wake ${id}`), knows: () => true },
    {
      watch(_name, queue, place) {
        log.push('pass');
        return queue.slice(0, place);
      },
      covers: () => true,
      refresh: (_name, { id }) => log.push(`refresh ${id}`),
      admit: ({ id }) => log.push(`admit ${id}`),
    },
  );
  onTestFinished(watcher.close);
  const readers = Array.from({ length: 1000 }, (_, index) => entry(`${index}`, 'shared'));
  watcher.update('q', [...readers, a, b], 1, [a, b]);
  watcher.report('q', gone(2, b));
  for (const reader of order(readers)) watcher.report('q', gone(3, reader));
  expect(log).toEqual(['pass', 'wake b', 'pass', 'admit a']);
});

test('a read of the whole queue replaces one of its front at the same revision', () => {
  const { watcher, log } = watch();
  watcher.update('q', [a, b], 1, [b]);
  watcher.update('q', [a, b, c], 1, [c]);
  expect(log).toEqual([]);
});

test('a withdrawn waiter is never admitted', () => {
  const { watcher, log } = watch();
  watcher.update('q', [a, b, c], 1, [b, c]);
  expect([watcher.forget('q', 'b'), watcher.forget('q', 'c')]).toEqual([true, false]);
  watcher.report('q', gone(2, a));
  expect(log).toEqual([]);
});

test('watches end once core has forgotten their waiters', async () => {
  const { watcher, log } = watch({ knows: false });
  watcher.update('q', [a, b], 1, [b]);
  await vi.waitFor(() => expect(log).toEqual(['unwatch q']), 20_000);
});

test("whichever of others' deletions are missed, only a waiter that the real queue admits is admitted", () => {
  const claim = fc.record({
    permits: fc.constantFrom(0, 1, 2, 3, undefined),
    ours: fc.boolean(),
    heard: fc.boolean(),
    deletedAt: fc.nat(20),
  });
  let admissions = 0;
  const property = fc.property(fc.array(claim, { minLength: 2, maxLength: 10 }), (claims) => {
    const { watcher, log } = watch();
    let queue = claims.map(({ permits, ...rest }, index) => ({
      ...rest,
      ...(permits === 0 ? entry(`${index}`) : entry(`${index}`, 'shared', permits)),
    }));
    const waiting = queue.slice(countAdmitted(queue)).filter(({ ours }) => ours);
    watcher.update('q', queue, 1, waiting);
    for (let time = 0; time <= 20; time++) {
      const heard = queue.filter(({ deletedAt, heard, ours }) => deletedAt === time && (heard || ours));
      queue = queue.filter(({ deletedAt }) => deletedAt !== time);
      watcher.report('q', gone(time + 2, ...heard));
      const rightful = queue.slice(0, countAdmitted(queue)).map(({ id }) => `admit ${id}`);
      const admitted = log.splice(0).filter((line) => line.startsWith('admit'));
      admissions += admitted.length;
      expect(rightful).toEqual(expect.arrayContaining(admitted));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
  expect(admissions).toBeGreaterThan(50);
});
