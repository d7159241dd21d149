import type { HoldRecord, Violation } from '@anylock/conformance';

/** In the name of a provider that has `thread: true`. */
export const ON_THREAD = ' on a thread';

export interface Problem {
  readonly kind:
    | Violation['kind']
    | 'marked though lost'
    | 'ran again'
    | 'needless loss'
    | 'not resumed'
    | 'unexpected error'
    | 'crash'
    | 'testbed';
  /** The lock or job, if it is about one. */
  readonly name?: string;
  readonly detail: string;
}

/** From one `hostTime` to another. */
export interface Span {
  readonly from: number;
  until: number;
}

/**
 * One step of a `runOnce` call. Its work has `started`, and then `finished` with its lock or was
 * `interrupted` by losing it. The call answered that the work `ran`, or that it was `done` already.
 */
export interface JobEvent {
  readonly job: string;
  readonly who: string;
  readonly at: number;
  readonly what: 'started' | 'finished' | 'interrupted' | 'ran' | 'done';
}

/** Two runs at once are no business of this check: each run is a hold, so `checkHistory` finds them. */
export function checkJobs(events: readonly JobEvent[], marksAtRisk: readonly Span[]): Problem[] {
  const problems: Problem[] = [];
  const finishedAt = new Map<string, number>();
  const marked = new Map<string, { since: number; toldTo: string }>();
  for (const { job, who, at, what } of events.toSorted((a, b) => a.at - b.at)) {
    if (what === 'finished') finishedAt.set(job, at);
    else if (what === 'ran' || what === 'done') {
      const since = finishedAt.get(job);
      const detail = `${who} was told "${what}", though no run had kept its lock to the end`;
      if (since === undefined) problems.push({ kind: 'marked though lost', name: job, detail });
      else marked.set(job, { since, toldTo: who });
    } else if (what === 'started') {
      const mark = marked.get(job);
      marked.delete(job);
      if (!mark || marksAtRisk.some(({ from, until }) => from < at && until > mark.since)) continue;
      const detail = `${who} ran it after ${mark.toldTo} was told that it was done`;
      problems.push({ kind: 'ran again', name: job, detail });
    }
  }
  return problems;
}

/**
 * For a server fault that should cost no lock: finds losses since `from` in any process but the one that was
 * struck, and in that one too for a provider on a thread, if the client fault `sparesThreads`.
 */
export function checkLosses(
  holds: Iterable<HoldRecord>,
  from: number,
  struck: readonly string[],
  sparesThreads = false,
): Problem[] {
  const isExcused = (id: string): boolean =>
    struck.some((label) => id.startsWith(`${label}/`)) && !(sparesThreads && id.includes(ON_THREAD));
  return [...holds]
    .filter(({ id, toldAt = -Infinity }) => toldAt > from && !isExcused(id))
    .map(({ id, name }) => ({ kind: 'needless loss', name, detail: `${id} lost its lock` }));
}
