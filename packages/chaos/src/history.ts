import { checkHistory, type HoldRecord, hostTime } from '@anylock/conformance';
import { checkJobs, type JobEvent, type Problem, type Span } from './checks.js';
import type { Witness } from './member.js';
import type { Note, Observations } from './workload.js';

/** All that the processes on one topology have seen. */
export class History implements Witness {
  readonly holds = new Map<string, HoldRecord>();
  /** When a fault may have lost done-marks. */
  readonly marksAtRisk: Span[] = [];
  /** When each name was last granted. */
  readonly grantedAt = new Map<string, number>();
  /** What `problems` last went through. */
  readonly checked = { grants: 0, jobsRun: 0, handOvers: 0 };
  readonly #jobs: JobEvent[] = [];
  readonly #notes: Note[] = [];
  readonly #problems: Problem[] = [];

  saw({ holds, jobs, notes }: Observations): void {
    for (const hold of holds) {
      this.holds.set(hold.id, hold);
      this.grantedAt.set(hold.name, Math.max(hold.from, this.grantedAt.get(hold.name) ?? 0));
    }
    this.#jobs.push(...jobs);
    this.#notes.push(...notes);
  }

  found(problem: Problem): void {
    this.#problems.push(problem);
  }

  note(text: string): void {
    this.#notes.push({ at: hostTime(), who: 'chaos', text });
  }

  /** `complete` is a time up to which every process has reported. */
  problems(complete: number): Problem[] {
    const jobs = this.#jobs.filter(({ at }) => at < complete);
    this.checked.grants = this.holds.size;
    this.checked.handOvers = [...this.holds.values()].filter(({ adopted }) => adopted).length;
    this.checked.jobsRun = jobs.filter(({ what }) => what === 'started').length;
    return [...checkHistory(this.holds.values()), ...checkJobs(jobs, this.marksAtRisk), ...this.#problems];
  }

  /** Lines in order of time: all notes since `from`, and what happened to the names in `problems`, or to all if one has none. */
  evidence(problems: readonly Problem[], from: number): string[] {
    const names = new Set(problems.map(({ name }) => name));
    const time = (at: number): string => ((at - from) / 1000).toFixed(3);
    const holds = [...this.holds.values()]
      .filter(({ name, until }) => (names.has(name) || names.has(undefined)) && until > from)
      .map(({ id, name, mode, permits, weight = 1, token, from: at, until, toldAt, adopted, detached }) => {
        const told = toldAt === undefined ? '' : `, told of its loss at ${time(toldAt)}`;
        const share = permits === undefined ? mode : `${weight} of ${permits} permits`;
        const end = `${time(until)}${detached ? ', and detaches it' : ''}${told}`;
        return {
          at,
          who: id,
          text: `${adopted ? 'adopts' : 'holds'} ${name} (${share}, token ${token}) until ${end}`,
        };
      });
    const jobs = this.#jobs
      .filter(({ job }) => names.has(job))
      .map(({ at, who, job, what }) => ({ at, who, text: `${job}: ${what}` }));
    return [...this.#notes.filter(({ at }) => at >= from), ...holds, ...jobs]
      .sort((a, b) => a.at - b.at)
      .map(({ at, who, text }) => `${time(at).padStart(8)}  ${who}: ${text}`);
  }
}
