import assert from 'node:assert/strict';
import { doneMarks } from '@anylock/core/adapter';
import { collect } from '../kit/trial.js';
import { until } from '../kit/until.js';
import { cases, isInvalid, isUnsupported, rivals, times } from './case.js';

const remember = 600_000;
const keep = { remember, keep: true };
const mustNotRun = (): never => assert.fail('The work ran again');
const done = { ran: false, reason: 'done' };

export const results = [
  ...cases(['results'], {
    async "a duplicate gets the first call's result, exactly, up to 64 KB"(trial) {
      const [one, two] = await rivals(trial);
      const text = 'o\'w"n,e:r/ \\ 😀\0\n? $1 %s \ud800';
      const largest = ['x'.repeat(65_534), '😀'.repeat(16_383), '\\'.repeat(32_767)];
      const values = [
        { id: 7, nested: [text, null], b: 1, a: 2 },
        null,
        false,
        0,
        1,
        '',
        '1',
        2 ** 53,
        ...largest,
      ];
      for (const [index, value] of values.entries()) {
        const options = { ...keep, key: index % 2 ? text.toWellFormed() : undefined };
        assert.deepEqual(await one.runOnce(`job-${index}`, () => value, options), { ran: true, value });
        const duplicate = await two.runOnce(`job-${index}`, mustNotRun, options);
        assert.equal(JSON.stringify(duplicate), JSON.stringify({ ...done, value }));
      }
    },

    async 'duplicates that arrive together all get the one result'(trial) {
      const [one, two] = await rivals(trial);
      const all = await Promise.all(
        times(10, (index) => (index % 2 ? one : two).runOnce('job', () => index, { ...keep, wait: 30_000 })),
      );
      const runners = all.filter(({ ran }) => ran);
      assert.equal(runners.length, 1);
      assert.deepEqual(new Set(all.map(({ value }) => value)), new Set([runners[0]?.value]));
    },

    async 'work is done also when its result was not asked for, or cannot be kept'(trial) {
      const [one, two] = await rivals(trial);
      await one.runOnce('plain', () => 7, { remember });
      await one.runOnce('nothing', () => {}, keep);
      await isInvalid(
        one.runOnce('large', () => 'x'.repeat(65_535), keep),
        /marked as done.*64 KB/,
      );
      await isInvalid(
        one.runOnce('bigint', () => 1n, keep),
        /marked as done.*JSON/,
      );
      for (const name of ['plain', 'nothing', 'large', 'bigint'])
        assert.deepEqual(await two.runOnce(name, mustNotRun, keep), done);
      await one.runOnce('kept', () => 7, keep);
      assert.deepEqual(await two.runOnce('kept', mustNotRun, { remember }), done);
    },

    async 'forget removes one mark with its result, and says whether there was one'(trial) {
      const [one, two] = await rivals(trial);
      for (const key of [undefined, '1', '2'])
        await one.runOnce('job', () => `first ${key}`, { ...keep, key });
      const forgotten = [await two.forget('job', { key: '1' }), await two.forget('job', { key: '1' })];
      assert.deepEqual(
        [...forgotten, await two.forget('jo'), await two.forget('JOB')],
        [true, false, false, false],
      );
      const again = (key?: string): Promise<unknown> => one.runOnce('job', () => {}, { ...keep, key });
      assert.deepEqual(await again('1'), { ran: true, value: undefined });
      assert.deepEqual(
        [await again('1'), await again('2'), await again()],
        [done, { ...done, value: 'first 2' }, { ...done, value: 'first undefined' }],
      );
      assert.equal(await two.forget('job'), true);
      assert.deepEqual(await again(), { ran: true, value: undefined });
    },

    async 'a result ends with its mark, which is then neither listed nor there to forget'(trial) {
      const locks = await trial.connect();
      for (const name of ['a', 'b']) await locks.runOnce(name, () => 'old', { keep: true, remember: 200 });
      await until('no mark is listed', async () => (await collect(doneMarks(locks))).length === 0);
      assert.equal(await locks.forget('a'), false);
      assert.deepEqual(await locks.runOnce('b', () => {}, keep), { ran: true, value: undefined });
      assert.deepEqual(await locks.runOnce('b', mustNotRun, keep), done);
    },

    async 'done-marks are listed by an exact prefix, apart from locks, and can be cleared'(trial) {
      const [one, two] = await rivals(trial);
      await one.acquire('a lock');
      const odd = ['a%', 'a_', 'a*', 'a[b]', 'a\\', 'a/b', 'a😀', 'a ', 'A'];
      const names = [...odd, ...times(30, (index) => `ab${index}`)];
      await Promise.all(
        names.map((name, index) => one.runOnce(name, () => 1, { remember, keep: index % 2 === 0 })),
      );
      await one.runOnce('job', () => {}, { remember, key: 'tick 1' });
      for (const prefix of ['a', ...odd]) {
        const listed = (await collect(doneMarks(two, prefix))).map(({ name }) => name);
        assert.deepEqual(listed.sort(), names.filter((name) => name.startsWith(prefix)).sort());
      }
      const all = await collect(doneMarks(two));
      assert.deepEqual(
        all.flatMap(({ name, key }) => (key ? [name, key] : [])),
        ['job', 'tick 1'],
      );
      assert.ok(all.every(({ remaining }) => remaining > remember - 90_000 && remaining < remember + 5000));
      await Promise.all(all.map((mark) => mark.forget()));
      assert.deepEqual(await collect(doneMarks(one)), []);
      assert.deepEqual(
        (await collect(two.list())).map(({ name }) => name),
        ['a lock'],
      );
    },
  }),
  ...cases(['no results'], {
    async 'an adapter that keeps no results says so, before the work runs'(trial) {
      const locks = await trial.connect();
      await isUnsupported(locks.runOnce('job', mustNotRun, keep), /keep results/);
      await isUnsupported(locks.forget('job'), /done-marks/);
      await isUnsupported(collect(doneMarks(locks)), /done-marks/);
      assert.ok((await locks.runOnce('job', () => {}, { remember })).ran);
    },
  }),
];
