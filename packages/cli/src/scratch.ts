import { scratchNamespace, type Target, Trial } from '@anylock/conformance';
import { connect } from '@anylock/connect';
import { diagnose, parseLockUrl, purge, singleFlight } from '@anylock/core/adapter';
import { checkUrl } from './backend.js';
import { statusOfSignal } from './exit.js';
import { progress } from './output.js';

const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** Short, so that a fault plays out in seconds. */
const TRIAL_TTL = 2000;

/** Nobody held a lock in a scratch namespace before Redis started, so there is no lease to hold off for. */
function withoutStartupHoldOff(url: string): string {
  if (!/^(redis|valkey|redlock)/.test(parseLockUrl(url).scheme)) return url;
  return `${url}${url.includes('?') ? '&' : '?'}lock.strict=false`;
}

/** The backend as the fault kit needs it, with the shortest useful ttl that its server grants. */
export async function targetOf(given: string): Promise<Target> {
  const url = withoutStartupHoldOff(checkUrl(given));
  const { scheme, lockParams } = parseLockUrl(url);
  const namespace = [...lockParams].findLast(([key]) => key.toLowerCase() === 'namespace')?.[1].trim();
  const reach = scheme === 'sqlite' ? 'host' : 'network';
  const place = { url, module: require.resolve('@anylock/connect'), namespace, reach } as const;
  await using locks = await connect(url, { namespace: scratchNamespace(namespace), ttl: TRIAL_TTL });
  const { ttl } = await diagnose(locks);
  await purge(locks);
  return { ...place, guarantees: locks.guarantees, ttl };
}

/** Runs `body` in a scratch namespace, which is cleaned up with its workers even after Ctrl-C. */
export async function inScratch<T>(target: Target, body: (trial: Trial) => Promise<T>): Promise<T> {
  const trial = new Trial(target);
  const end = singleFlight(() => trial.end().then(() => progress('')));
  // `body` cannot be cancelled, and would go on to start more workers.
  const interrupt = (signal: NodeJS.Signals): void =>
    void end().then(() => process.exit(statusOfSignal(signal)));
  for (const signal of INTERRUPTS) process.on(signal, interrupt);
  try {
    return await body(trial);
  } finally {
    await end();
    for (const signal of INTERRUPTS) process.off(signal, interrupt);
  }
}
