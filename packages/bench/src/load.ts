import type { Backend } from './backends.js';
import { TTL } from './contenders/contender.js';
import { atDistance } from './distance.js';
import type { Cost, Place } from './load-jobs.js';
import { type Run, Runner } from './runner.js';

const ROUND_TRIPS = [1, 100];
const SIZES = { holds: 20_000, backlog: 100_000, burst: 50_000, sharers: 10_000 };
const CROWDS = ['readers', 'permits', 'providers'] as const;

export interface UnderLoad {
  /** The ms that are added to a round trip. */
  readonly roundTrip: number;
  readonly connecting: number;
  readonly holds: { refused: number; lost: number };
  readonly releaseBehind: number;
  readonly burst: { refused: number; ms: number };
  /** On one name: at a tenth of the size, and at the size. */
  readonly crowds: { what: (typeof CROWDS)[number]; size: number; small: Cost; large: Cost }[];
}

/** A quick run has a tenth of each size, and 20 providers. */
export async function measureLoad(backend: Backend, serverUrl: string, run: Run): Promise<UnderLoad[]> {
  const results: UnderLoad[] = [];
  const share = run.quick ? 1 / 10 : 1;
  for (const roundTrip of ROUND_TRIPS) {
    await using distant = await atDistance(serverUrl, roundTrip / 2);
    await using runner = new Runner(run.profile(`load-${roundTrip}ms`));
    let serial = 0;
    const place = (step: string): Place => {
      run.say(`${step}, at ${roundTrip} ms`);
      return { url: distant.url, namespace: `load-${roundTrip}-${serial++}` };
    };
    // The first provider also loads the driver and sets the server up.
    await runner.do('burst', place('warm-up'), 1000);
    const connecting = await runner.do('connecting', place('connecting'));
    const crowds: UnderLoad['crowds'] = [];
    for (const what of CROWDS) {
      const size = what === 'providers' ? (run.quick ? 20 : backend.providers) : SIZES.sharers * share;
      const small = await runner.do(what, place(what), size / 10);
      crowds.push({ what, size, small, large: await runner.do(what, place(what), size) });
    }
    results.push({
      roundTrip,
      connecting,
      crowds,
      holds: await runner.do('holds', place('holds'), SIZES.holds * share, run.quick ? 10_000 : TTL),
      burst: await runner.do('burst', place('a burst of calls'), SIZES.burst * share),
      releaseBehind: await runner.do(
        'releaseBehind',
        place('a release behind a burst'),
        SIZES.backlog * share,
      ),
    });
  }
  return results;
}
