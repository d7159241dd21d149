import type { Duration, LockProvider } from '@anylock/core';
import { readDuration } from '@anylock/core/adapter';
import type {
  BeforeApplicationShutdown,
  OnApplicationBootstrap,
  OnApplicationShutdown,
  OnModuleDestroy,
} from '@nestjs/common';
import type { DiscoveryService } from '@nestjs/core';
import { findJobs, runJob } from './scheduled.js';

/** Node fires a longer timer at once. */
const MAX_DELAY = 2 ** 31 - 1;

export const readGrace = (grace: Duration = 30_000): number => readDuration(grace, 'grace');

/**
 * Starts the scheduled jobs, and drains at shutdown. Requests and queue workers go on taking locks until Nest's last
 * step, so only then is the provider closed.
 */
export class Lifecycle
  implements OnApplicationBootstrap, OnModuleDestroy, BeforeApplicationShutdown, OnApplicationShutdown
{
  readonly locks: LockProvider;
  readonly #grace: number;
  readonly #discovery: DiscoveryService;
  readonly #stop = new AbortController();
  readonly #underWay = new Set<Promise<unknown>>();

  constructor(locks: LockProvider, grace: number, discovery: DiscoveryService) {
    this.locks = locks;
    this.#grace = grace;
    this.#discovery = discovery;
  }

  /** Makes shutdown wait for `work`. */
  async track<T>(work: Promise<T>): Promise<T> {
    this.#underWay.add(work);
    try {
      return await work;
    } finally {
      this.#underWay.delete(work);
    }
  }

  async onApplicationBootstrap(): Promise<void> {
    const jobs = findJobs(this.#discovery);
    // A schedule that has ended before it starts only checks its arguments, so a wrong one fails the start.
    for (const job of jobs) await runJob(this.locks, job, AbortSignal.abort());
    for (const job of jobs) void this.track(runJob(this.locks, job, this.#stop.signal));
  }

  onModuleDestroy(): void {
    this.#stop.abort();
  }

  async beforeApplicationShutdown(): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    const graceOver = new Promise<void>((resolve) => {
      timer = setTimeout(() => resolve(this.locks.close({ grace: 0 })), Math.min(this.#grace, MAX_DELAY));
    });
    await Promise.race([Promise.allSettled(this.#underWay), graceOver]);
    // It goes on running: a request that holds a lock would keep the HTTP server, and so the last step, waiting.
    timer?.unref();
  }

  async onApplicationShutdown(): Promise<void> {
    await this.locks.close({ grace: this.#grace });
  }
}
