import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { hostTime } from '@anylock/conformance';
import { within } from '@anylock/core/adapter';
import type { Topology } from '@anylock/testbed';
import type { Problem } from './checks.js';
import { Crew, type CrewSettings } from './crew.js';
import type { Script } from './deck.js';
import { type Played, Round } from './round.js';

export interface Finding {
  /** The round in which it showed, unless that was before the first or after the last. */
  readonly script: Script | undefined;
  readonly problems: Problem[];
  readonly evidence: string[];
}

export interface Director {
  /** The next round, or nothing to end the storm. */
  next(): Script | undefined;
  played(script: Script, result: Played): void;
  /** Whether the run has had fewer grants than it should by now. */
  behind(): boolean;
}

/** Rounds of faults on one running topology. The seed fixes their order and lengths; processes keep their own time. */
export class Storm {
  readonly crew: Crew;
  readonly #topology: Topology;
  readonly #took = new Map<string | undefined, number>();

  constructor(topology: Topology, settings: Omit<CrewSettings, 'url'>) {
    this.#topology = topology;
    this.crew = new Crew({ ...settings, url: topology.url });
  }

  /** Start the crew first. It ends at the first round with a problem, since all that follows would be in doubt. */
  async run(director: Director): Promise<Finding | undefined> {
    const { crew } = this;
    const pacing = new AbortController();
    let script: Script | undefined;
    let since = hostTime();
    // Far more than any round needs. A fault or a process that hangs must not hang the run.
    const limit = 10 * crew.bound;
    const look = async (): Promise<Finding | undefined> => {
      const problems = crew.history.problems(await crew.gather());
      if (problems.length === 0) return undefined;
      return { script, problems, evidence: crew.history.evidence(problems, since) };
    };
    try {
      if (!(await crew.warmUp())) return await look();
      this.#pace(director, pacing.signal).catch(() => {});
      crew.relay(pacing.signal).catch(() => {});
      for (let number = 0; ; number++) {
        script = director.next();
        if (script === undefined) break;
        since = hostTime();
        const result = await within(limit, this.#play(script, number));
        const finding = await look();
        if (result) director.played(script, result);
        if (finding) return finding;
      }
      pacing.abort();
      await within(limit, crew.findOrphans());
      return await look();
    } catch (error) {
      crew.history.found({ kind: 'testbed', detail: inspect(error) });
      return await look();
    } finally {
      pacing.abort();
      await crew.end();
    }
  }

  async #play(script: Script, number: number): Promise<Played | undefined> {
    const { server } = script;
    const fault = server === undefined ? undefined : this.#topology.faults[server];
    const strike = async (length: number): Promise<void> => fault?.(length);
    const result = await new Round(
      this.crew,
      script,
      { strike, took: this.#took.get(server) },
      number,
    ).play();
    if (result) this.#took.set(server, result.took);
    return result;
  }

  /** Makes up the grants that the run is short of. */
  async #pace(director: Director, signal: AbortSignal): Promise<void> {
    for (;;) {
      await sleep(300 + Math.random() * 1400, undefined, { signal });
      if (director.behind()) await this.crew.contendWidely();
    }
  }
}
