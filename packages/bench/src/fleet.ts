import { setTimeout as sleep } from 'node:timers/promises';
import { busyTime } from './busy.js';
import type { Contest } from './rivals-jobs.js';
import { Runner } from './runner.js';
import type { Subject } from './subject.js';

/** Long enough for all to have queued: so many ms, and so many round trips. */
const PATIENCE = { ms: 300, roundTrips: 10 };
/** For so many ms after its last contest, a spell is still charged with what that has set off. */
export const TRAIL = 100;

/** A run of contests: the ms of each, and for them all the ms on the clock, bytes both ways, and ms of processor time. */
export interface Spell {
  readonly times: number[];
  readonly length: number;
  readonly bytes: number;
  readonly cpu: number;
}

/** Providers in one process, with a server of their own. */
export class Fleet implements AsyncDisposable {
  readonly #site = new Runner();
  readonly #clients: Runner;
  readonly #patience: number;

  private constructor(profile: string | undefined, roundTrip: number) {
    this.#clients = new Runner(profile);
    this.#patience = PATIENCE.ms + PATIENCE.roundTrips * roundTrip;
  }

  static async open({ backend, run }: Subject, roundTrip: number, size: number): Promise<Fleet> {
    run.say(`${size} providers, at ${roundTrip} ms`);
    const fleet = new Fleet(run.profile(`rivals-${size}-${roundTrip}ms`), roundTrip);
    const url = await fleet.#site.do('startSite', backend.title, roundTrip);
    await fleet.#clients.do('openRivals', { url, namespace: 'rivals' }, size);
    return fleet;
  }

  /** Repeats the contest for `ms`, and no more often than every `period` ms. */
  play(contest: Contest, ms = 0, period = 0): Promise<Spell> {
    return this.#measure(async (start) => {
      const times: number[] = [];
      do {
        times.push(await this.#clients.do('contest', contest, this.#patience));
        const pause = start + times.length * period - performance.now();
        if (pause > 0) await sleep(pause);
      } while (performance.now() < start + ms && !Number.isNaN(times[0]));
      return times;
    });
  }

  /** As `play`, after one contest that is not counted, since the first call after a pause may have to greet the server. */
  async resume(contest: Contest, ms: number): Promise<Spell> {
    await this.#clients.do('contest', contest, this.#patience);
    return this.play(contest, ms);
  }

  /** Closes the providers, and gives the processor time that is used in each ms without them. */
  async idleShare(settle: number, ms: number): Promise<number> {
    await this.#clients.do('closeRivals');
    await sleep(settle);
    const { cpu, length } = await this.#measure(() => sleep(ms, []));
    return cpu / (length + TRAIL);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#clients[Symbol.asyncDispose]();
    await this.#site.do('stopSite');
    await this.#site[Symbol.asyncDispose]();
  }

  async #measure(task: (start: number) => Promise<number[]>): Promise<Spell> {
    const processes = [this.#site.pid, this.#clients.pid];
    const bytes = await this.#site.do('siteBytes');
    const cpu = busyTime(processes);
    const start = performance.now();
    const times = await task(start);
    const length = performance.now() - start;
    await sleep(TRAIL);
    return {
      times,
      length,
      cpu: busyTime(processes) - cpu,
      bytes: (await this.#site.do('siteBytes')) - bytes,
    };
  }
}
