import { writeFileSync } from 'node:fs';
import { checkHistory, GUARANTEES, Trial, until } from '@anylock/conformance';
import { scratchFolder, startEtcd, startRedis } from '@anylock/testbed';
import { expect, onTestFinished, test } from 'vitest';

test('a rolling move from Redis to etcd under load never has two holders', async () => {
  const [redis, etcd] = await Promise.all([startRedis(), startEtcd()]);
  onTestFinished(() => Promise.all([redis.stop(), etcd.stop()]));
  // Above any token of Redis, which follow its clock in microseconds.
  const tokenOffset = (Date.now() + 86_400_000) * 1000;
  const module = `${scratchFolder('move')}/stages.cjs`;
  writeFileSync(
    module,
    `const { bridge, connect } = require(${JSON.stringify(`${import.meta.dirname}/../packages/connect`)});
    exports.connect = async (_, options) => {
      const old = () => connect(${JSON.stringify(redis.url)}, options);
      const next = () => connect(${JSON.stringify(etcd.url)}, { ...options, tokenOffset: ${tokenOffset} });
      if (options.owner === 'bridged') return bridge(await old(), await next());
      return options.owner === 'new' ? next() : old();
    };`,
  );
  const trial = new Trial({ url: '', module, guarantees: GUARANTEES.redis, ttl: 10_000 });
  onTestFinished(() => trial.end());

  const stages = new Map();
  const holdsOf = (worker) => [...trial.holds.values()].filter(({ id }) => id.startsWith(`${worker.pid}#`));
  async function deploy(stage) {
    const worker = await trial.spawn({ owner: stage });
    const loop = { name: 'stock', hold: 4 };
    worker.call('churn', [loop, loop, { ...loop, options: { mode: 'shared' } }]);
    stages.set(worker, stage);
    return worker;
  }

  const fleet = await Promise.all([deploy('old'), deploy('old'), deploy('old')]);
  for (const stage of ['bridged', 'new']) {
    for (const [index, retired] of fleet.entries()) {
      await retired.close();
      fleet[index] = await deploy(stage);
      const before = fleet.map((worker) => holdsOf(worker).length);
      await until(
        'every process has had more turns',
        () => fleet.every((worker, at) => holdsOf(worker).length > before[at] + 20),
        60_000,
      );
    }
  }

  const holdsIn = (...wanted) =>
    [...stages].flatMap(([worker, stage]) => (wanted.includes(stage) ? holdsOf(worker) : []));
  expect(checkHistory(trial.holds.values()).filter(({ kind }) => kind !== 'token order')).toEqual([]);
  // Only between bridged and new-only processes do tokens fall, as the manual says.
  expect(checkHistory(holdsIn('old', 'bridged'))).toEqual([]);
  expect(checkHistory(holdsIn('old', 'new'))).toEqual([]);
}, 180_000);
