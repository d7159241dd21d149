import { formatDuration, formatNumber } from '../output.js';
import type { Measurement, Timeline } from './measure.js';

/** The measured figures, as the terminal and the page both show them. */
export const FIGURES = [
  {
    key: 'latency',
    title: 'Latency',
    note: 'one caller, acquire and release; lower is better',
    format: formatDuration,
  },
  {
    key: 'throughput',
    title: 'Throughput',
    note: '64 callers on new names; higher is better',
    format: (rate: number) => `${formatNumber(rate)}/s`,
  },
  {
    key: 'handOff',
    title: 'Hand-off',
    note: 'release to the next process entering; lower is better',
    format: formatDuration,
  },
  {
    key: 'fairness',
    title: 'Fairness',
    note: "Jain's index over three processes; 1 is best",
    format: (index: number) => index.toFixed(3),
  },
] satisfies { key: keyof Measurement; title: string; note: string; format(value: number): string }[];

export function describeTimeline({ fault, told, rivalEntered, resumed, heldOnResuming }: Timeline): string {
  const rival = `the rival entered after ${formatDuration(rivalEntered)}`;
  if (fault === 'killed') return rival;
  if (told === undefined) return `${rival}; the holder was NEVER TOLD`;
  if (resumed !== undefined) {
    return `${rival}; on resuming, the holder ${heldOnResuming ? 'STILL THOUGHT IT HELD' : 'knew at once'}`;
  }
  const lead = rivalEntered - told;
  return `${rival}; the holder was told ${formatDuration(Math.abs(lead))} ${lead > 0 ? 'earlier' : 'TOO LATE'}`;
}
