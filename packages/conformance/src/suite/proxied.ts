import type { LockProvider } from '@anylock/core';
import type { LinkFault } from '../kit/commands.js';
import type { WorkerOptions } from '../kit/messages.js';
import type { Trial } from '../kit/trial.js';
import type { Worker } from '../kit/worker.js';
import { LONG_TTL } from './case.js';

/** A worker behind a proxy, with its connections already open. */
export async function proxied(trial: Trial, options?: WorkerOptions): Promise<Worker> {
  const worker = await trial.spawn({ proxy: true, ...options });
  await worker.call('acquire', 'a');
  await worker.call('release', 'a');
  await trial.untilClaims('a', 0);
  return worker;
}

/** A provider with a sound link and a long lease, and a proxied worker. */
export function rivalAndProxied(trial: Trial, options?: WorkerOptions): Promise<[LockProvider, Worker]> {
  return Promise.all([trial.connect({ ttl: LONG_TTL }), proxied(trial, options)]);
}

export async function link(worker: Worker, ...faults: LinkFault[]): Promise<void> {
  for (const fault of faults) await worker.call('link', fault);
}
