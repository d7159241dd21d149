import { Fleet, type Trial, type Violation } from '@anylock/conformance';
import { LockError } from '@anylock/core';
import { diagnose, type Finding, invalid, printable } from '@anylock/core/adapter';
import { type CommonOptions, checkUrl, labelOf, openBackend } from './backend.js';
import { EXIT, Exit } from './exit.js';
import { formatDuration, paint, printJson, progress } from './output.js';
import { inScratch, targetOf } from './scratch.js';

type VerifyOptions = CommonOptions & { duration: number };

interface Stress {
  readonly processes: number;
  readonly ttl: number;
  readonly grants: number;
  readonly faults: string[];
  readonly violations: Violation[];
}

const SHOWN = 10;
const NO_FAILOVER: Finding = {
  subject: 'failover',
  detail: 'with these settings and rights, a restart or failover of the server can give a lock two holders',
  fix: "See to the warnings above, or check each lock's token at the resource.",
};
const NOT_TESTED =
  'a restart, a failover or a full memory of the server itself, and the settings of its replicas';

export async function verify(given: string | undefined, options: VerifyOptions): Promise<void> {
  const url = checkUrl(given ?? options.url);
  if (options.duration === 0) throw invalid('--duration must be more than 0, or nothing would be tested.');
  const { findings, usable } = await lookAtSettings(url);
  if (!options.json) printFindings(labelOf(url), findings);
  const stress = usable
    ? await inScratch(await targetOf(url), (trial) => runStress(trial, options.duration))
    : undefined;
  if (options.json) printJson({ url: labelOf(url), findings, stress, notTested: NOT_TESTED });
  else if (stress) printStress(stress);
  if (stress === undefined)
    throw new Exit(EXIT.unavailable, 'The backend cannot grant locks as it is set up.');
  if (stress.violations.length > 0)
    throw new Exit(EXIT.failure, 'A promise was broken. Do not rely on this backend.');
}

async function lookAtSettings(url: string): Promise<{ findings: Finding[]; usable: boolean }> {
  try {
    await using locks = await openBackend({ url });
    const { findings } = await diagnose(locks);
    const { failover, backend } = locks.guarantees;
    const exposed = failover === 'none' && backend !== 'sqlite';
    return { findings: exposed ? [...findings, NO_FAILOVER] : findings, usable: true };
  } catch (error) {
    if (!(error instanceof LockError) || error.code !== 'LOCK_UNAVAILABLE' || error.outage) throw error;
    return { findings: [{ subject: 'connection', detail: 'refused', fix: error.message }], usable: false };
  }
}

async function runStress(trial: Trial, duration: number): Promise<Stress> {
  progress('Starting workers');
  // Lock once first: a missing right then gives a clear error, and a hold-off passes before the workers start.
  await (await trial.connect()).withLock('first', () => {});
  const fleet = await Fleet.start(trial, { pause: 10 });
  const kinds = Object.entries(fleet.faults);
  const faults: string[] = [];
  for (const end = performance.now() + duration; performance.now() < end; ) {
    const [name, strike] = kinds[faults.length % kinds.length] ?? [];
    if (name === undefined) break;
    progress(`${trial.holds.size} grants, ${Math.ceil((end - performance.now()) / 1000)} s to go: ${name}`);
    await strike?.(fleet, faults.push(name) % fleet.size, Math.random);
    await fleet.progress();
  }
  progress('Checking the history');
  const violations = await fleet.finish();
  return { processes: fleet.size, ttl: trial.ttl, grants: trial.holds.size, faults, violations };
}

function printFindings(label: string, findings: Finding[]): void {
  console.log(paint('bold', `Settings of ${printable(label)}`));
  for (const finding of findings) {
    const { subject, detail, fix } = finding;
    console.log(`  ${verdictOn(finding)}  ${printable(`${subject}: ${detail}`)}`);
    if (fix) console.log(`        Fix: ${printable(fix)}`);
  }
}

function verdictOn({ fix, unseen }: Finding): string {
  if (fix) return paint('yellow', 'warn');
  return unseen ? paint('yellow', '?   ') : paint('green', 'ok  ');
}

function printStress({ processes, ttl, grants, faults, violations }: Stress): void {
  console.log(paint('bold', `\nStress run with ${processes} processes and a ttl of ${formatDuration(ttl)}`));
  console.log(`  ${grants} grants through ${faults.length} faults: ${[...new Set(faults)].join(', ')}`);
  for (const { kind, name, detail } of violations.slice(0, SHOWN)) {
    console.log(`  ${paint('red', 'FAIL')}  ${printable(`${kind} on ${name}: ${detail}`)}`);
  }
  if (violations.length > SHOWN) console.log(`  and ${violations.length - SHOWN} more violations`);
  if (violations.length === 0) {
    console.log(
      `  ${paint('green', 'ok  ')}  no overlap, no token out of order, no holder told late, no orphan`,
    );
  }
  console.log(`\nNot tested: ${NOT_TESTED}.`);
}
