import type { LockProvider } from '@anylock/core';
import { checkOptions, invalid, onAbort, quote } from '@anylock/core/adapter';
import { type Job, type Run, type ScheduleOptions, schedule } from '@anylock/cron';
import { Logger } from '@nestjs/common';
import type { DiscoveryService } from '@nestjs/core';

export type ScheduledOptions = Omit<ScheduleOptions, 'signal'>;

interface Declared {
  readonly key: string | symbol;
  readonly name: string;
  readonly expression: string;
  readonly options: ScheduledOptions;
}

type FoundJob = Declared & { readonly job: Job };

const JOBS = Symbol('anylock.jobs');
const logger = new Logger('anylock');

/**
 * Runs a method at each tick of a cron expression, on one replica. `name` is the name of its lock.
 *
 * @example
 * @Scheduled('invoices', '0 3 * * *', { timezone: 'Europe/Berlin' })
 * async send({ tick }: Run) {}
 */
export function Scheduled(name: string, expression: string, options: ScheduledOptions = {}) {
  checkOptions(options, ['timezone', 'maxHold', 'onError', 'onSkip']);
  return <Method extends Job>(
    target: object,
    key: string | symbol,
    descriptor: TypedPropertyDescriptor<Method>,
  ): void => {
    if (typeof descriptor?.value !== 'function' || typeof target === 'function')
      throw invalid('@Scheduled goes on a method that is not static, and needs experimentalDecorators.');
    Reflect.defineMetadata(JOBS, [...declaredOn(target), { key, name, expression, options }], target);
  };
}

function declaredOn(holder: unknown): Declared[] {
  return (Object(holder) === holder && Reflect.getMetadata(JOBS, holder as object)) || [];
}

export function findJobs(discovery: DiscoveryService): FoundJob[] {
  const jobs = new Map<string, FoundJob>();
  const seen = new Set<unknown>();
  for (const wrapper of [...discovery.getProviders(), ...discovery.getControllers()]) {
    const { instance } = wrapper;
    if (seen.has(instance)) continue;
    seen.add(instance);
    for (const declared of declaredOn(instance)) {
      const where = `${instance.constructor.name}.${String(declared.key)}`;
      if (!wrapper.isDependencyTreeStatic() || wrapper.isTransient)
        throw invalid(`${where} has @Scheduled, so its class cannot be request-scoped or transient.`);
      // Two jobs would take each other's ticks for their own.
      if (jobs.has(declared.name))
        throw invalid(
          `${where} is the second job named ${quote(declared.name)}. Name each, and provide it once.`,
        );
      jobs.set(declared.name, { ...declared, job: (run) => instance[declared.key](run) });
    }
  }
  return [...jobs.values()];
}

/** `stop` ends the schedule. It does not reach a running job, which has the module's grace. */
export function runJob(
  locks: LockProvider,
  { name, expression, options, job }: FoundJob,
  stop: AbortSignal,
): Promise<void> {
  const about = (tick: Date): string => `Tick ${tick.toISOString()} of ${quote(name)}`;
  const {
    onError = (error, { tick }) =>
      logger.error(`${about(tick)} failed`, (error as Error)?.stack ?? String(error)),
    onSkip = ({ tick, reason }) => logger.warn(`${about(tick)} was skipped (${reason})`),
  } = options;
  const ended = new AbortController();
  let running = 0;
  const endIfIdle = (): void => void (stop.aborted && running === 0 && ended.abort());
  const counted = async (run: Run): Promise<void> => {
    running++;
    try {
      await job(run);
    } finally {
      running--;
      // Later, so that the job's own failure is not taken for an answer to the abort.
      setImmediate(endIfIdle);
    }
  };
  onAbort(stop, endIfIdle);
  return schedule(locks, name, expression, counted, { ...options, onError, onSkip, signal: ended.signal });
}
