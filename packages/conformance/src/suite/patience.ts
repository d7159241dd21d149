import { once } from 'node:events';
import { join } from 'node:path';
import { Worker as Thread } from 'node:worker_threads';
import type { Trial } from '../kit/trial.js';
import { cases, LONG_TTL } from './case.js';
import type { Script } from './patience-main.js';

/** The defaults. An adapter may derive its time limits from a short `ttl`, which would hide these faults. */
const SETTINGS = { ttl: 30_000, timeout: 5000 };

/**
 * Plays a scene on an event loop of its own, while this one holds the name `taken`. The scene's providers never
 * have a thread, since its pause stands for a freeze, which stops their sockets and timers too.
 */
async function play(trial: Trial, scene: Script['scene'], pause: number): Promise<void> {
  await (await trial.connect({ ttl: LONG_TTL })).acquire('taken');
  const { url, module } = trial.target;
  const options = { ...SETTINGS, namespace: trial.namespace };
  const workerData: Script = { scene, pause, target: { url, module }, options };
  await once(new Thread(join(__dirname, 'patience-main.js'), { workerData, execArgv: [] }), 'exit');
}

export const patience = cases(['network'], {
  'the first call of each sort succeeds after a long freeze in which the sockets were dropped silently': (
    trial,
  ) => play(trial, 'idle', SETTINGS.ttl + 5000),
  'a pause longer than the timeout, at any stage of connecting, is no outage': (trial) =>
    play(trial, 'connecting', SETTINGS.timeout + 1000),
  'a pause just short of the timeout, at any stage of connecting, is no outage': (trial) =>
    play(trial, 'connecting', SETTINGS.timeout - 100),
});
