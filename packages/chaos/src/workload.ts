import { setMaxListeners } from 'node:events';
import { existsSync } from 'node:fs';
import { type HoldRecord, hostTime, type Link, type LinkFault, Recorder } from '@anylock/conformance';
import type { AcquireOptions, Lock, LockError, LockProvider, ProviderOptions } from '@anylock/core';
import { type JobEvent, ON_THREAD } from './checks.js';

export interface Setup {
  /** The path of a module that exports `connect`. */
  readonly module: string;
  readonly url: string;
  readonly label: string;
  /** Whether its connections go through a fault proxy, which doubles their cost. */
  readonly proxy: boolean;
  /** Whether the build is release 0.1.0, which has no keys for jobs, weights, hand-over or thread. */
  readonly released: boolean;
}

/** What a provider said or threw, kept as evidence. */
export interface Note {
  readonly at: number;
  readonly who: string;
  readonly text: string;
}

export interface Observations {
  readonly holds: HoldRecord[];
  readonly jobs: JobEvent[];
  readonly notes: Note[];
}

/** A detached lock, on its way from one process to another. */
export interface Parcel {
  readonly ticket: string;
  readonly token: number;
  readonly options: AcquireOptions;
}

export type CrowdKind = 'mutex' | 'read-write' | 'semaphore';

interface Client {
  readonly who: string;
  readonly namespace: string | undefined;
  readonly locks: Promise<LockProvider>;
  /** Aborted when its callers should stop. */
  readonly stopping: AbortController;
  lastNote?: string;
}

interface Request {
  readonly name: string;
  readonly options?: AcquireOptions & { adopted?: boolean };
  /** How long to hold it, unless `signal` aborts or the lock is lost. */
  readonly ms: number;
  readonly signal: AbortSignal;
  onGrant?(): void;
}

export const RELAYED = 'relayed';

const SAMPLE_EVERY = 100;
const REPORT_EVERY = 2000;
const RETRY_PAUSE = 250;
const VISIT = 30;
/** A new job falls due this often, and callers ask for any of the latest few. */
const JOBS = { every: 8000, latest: 5, remember: 3_600_000 };

interface Caller {
  readonly name: string;
  readonly options?: AcquireOptions;
  /** Asks for a random share each time. */
  readonly weighted?: boolean;
  readonly hold: number;
  readonly pause: number;
}

/** The callers of a busy provider. Each holds for up to `hold` ms, and then rests for up to `pause`. */
const CALLERS: readonly Caller[] = [
  { name: 'mutex', hold: 300, pause: 5000 },
  { name: 'mutex', hold: 20, pause: 15_000, options: { wait: 20 } },
  { name: 'mutex', hold: 20, pause: 15_000, options: { wait: 0 } },
  // Nearly always held, so that two servers that both grant cannot go unseen.
  { name: 'slow', hold: 5000, pause: 5000 },
  { name: 'read-write', hold: 100, pause: 12_000 },
  { name: 'read-write', hold: 600, pause: 8000, options: { mode: 'shared' } },
  { name: 'semaphore', hold: 5000, pause: 5000, options: { permits: 2 } },
  { name: 'weighted', hold: 2500, pause: 3000, weighted: true },
  // Those that wait while this name is handed over.
  { name: RELAYED, hold: 100, pause: 8000, weighted: true },
];

/** Inside a client process: its providers, and what they do at the parent's word. Every hold is recorded. */
export class Workload {
  readonly #setup: Setup;
  readonly #links: readonly Link[];
  readonly #report: (seen: Observations) => void;
  readonly #clients = new Map<string, Client>();
  readonly #holds = new Set<HoldRecord>();
  readonly #jobs: JobEvent[] = [];
  readonly #notes: Note[] = [];
  readonly #recorder = new Recorder((hold) => this.#holds.add(hold), SAMPLE_EVERY);
  #hasThread = false;
  readonly #realNow = Date.now;
  #keeping = controller();

  constructor(setup: Setup, links: readonly Link[], report: (seen: Observations) => void) {
    this.#setup = setup;
    this.#links = links;
    this.#report = report;
    setInterval(() => this.flush(), REPORT_EVERY);
  }

  /** The provider is lazy, so that it can be made in the middle of an outage. */
  async open(id: string, options: ProviderOptions): Promise<void> {
    const { module, url, label } = this.#setup;
    const who = `${label}/${id}${options.thread ? ON_THREAD : ''}${options.ttl ? ` (ttl ${options.ttl})` : ''}`;
    this.#hasThread ||= !!options.thread;
    const locks = require(module).connect(url, { ...options, owner: who, lazy: true });
    const client: Client = { who, namespace: options.namespace, locks, stopping: controller() };
    this.#clients.set(id, client);
    const provider = await client.locks;
    provider.on('holdOff', ({ remaining }) => this.#note(client, `hold-off of ${Math.round(remaining)} ms`));
    provider.on('lost', ({ error }) => this.#note(client, error.message));
    provider.on('renewFailed', ({ error }) => this.#note(client, `renewal failed: ${error.message}`));
  }

  async close(id: string): Promise<void> {
    const { stopping, locks } = this.#client(id);
    this.#clients.delete(id);
    stopping.abort();
    await (await locks).close();
  }

  /** Runs the callers of a busy provider, and one that asks for jobs, until `stop` or `close`. */
  async churn(id: string): Promise<void> {
    const client = this.#client(id);
    const { signal } = client.stopping;
    const { permits } = (await client.locks).guarantees;
    const repeat = async (pause: number, call: () => Promise<unknown>): Promise<void> => {
      while (!signal.aborted) {
        await call();
        await rest(Math.random() * pause, signal);
      }
    };
    const callers = CALLERS.filter(({ options, weighted }) =>
      weighted ? permits && !this.#setup.released : permits || !options?.permits,
    );
    const recentJob = (): number => Math.floor(hostTime() / JOBS.every - Math.random() * JOBS.latest);
    await Promise.all([
      ...callers.map(({ name, options, weighted, hold, pause }) =>
        repeat(pause, () =>
          this.#hold(client, {
            name,
            options: weighted ? randomShare() : options,
            ms: Math.random() * hold,
            signal,
          }),
        ),
      ),
      repeat(8000, () =>
        this.#runOnce(client, recentJob(), { name: 'job', ms: Math.random() * 800, signal }),
      ),
    ]);
  }

  /** Holds a name briefly, however many attempts that takes. */
  async visit(id: string, name: string, options?: AcquireOptions, ms = VISIT): Promise<void> {
    const client = this.#client(id);
    const { signal } = client.stopping;
    await persist(signal, () => this.#hold(client, { name, options, ms, signal }));
  }

  /** Many callers at once, so that some are parked in memory and the lock is handed from one to the next. */
  async crowd(id: string, kind: CrowdKind, size: number): Promise<void> {
    const { permits } = (await this.#client(id).locks).guarantees;
    const options = (): AcquireOptions => {
      if (kind === 'semaphore' && permits) return { permits: 2 };
      return kind === 'read-write' && Math.random() < 0.7 ? { mode: 'shared' } : {};
    };
    await Promise.all(
      Array.from({ length: size }, () => this.visit(id, `crowded ${kind}`, options(), Math.random() * 4)),
    );
  }

  /** One caller for each of many names. Their requests travel in batches, so these grants cost the least. */
  async visitMany(id: string, size: number): Promise<void> {
    await Promise.all(Array.from({ length: size }, (_, index) => this.visit(id, `many ${index}`)));
  }

  /** Resolves at the grant, and goes on holding for `ms` or until `letGo`. Resolves false if `letGo` came first. */
  keep(id: string, name: string, ms = Infinity): Promise<boolean> {
    return this.#keep((request) => this.#hold(this.#client(id), { ...request, name, ms }));
  }

  /** The same for a job. */
  keepJob(id: string, name: string, key: number): Promise<boolean> {
    return this.#keep((request) => this.#runOnce(this.#client(id), key, { ...request, name, ms: Infinity }));
  }

  async canHandOver(id: string): Promise<boolean> {
    return (await this.#client(id).locks).guarantees.transfer === true;
  }

  /** One attempt to take a name and detach it for `ttl`. The relayed name is taken with a random share. */
  async give(id: string, name: string, ttl: number): Promise<Parcel | undefined> {
    const client = this.#client(id);
    const { signal } = client.stopping;
    const options = name === RELAYED ? randomShare() : {};
    try {
      const lock = await (await client.locks).acquire(name, { ...options, signal });
      await this.#work(client, lock, { name, options, ms: VISIT, signal }, 'detached');
      const ticket = await lock.detach({ ttl });
      // The history must have the giver before any adopter.
      this.flush();
      return { ticket, token: lock.token, options };
    } catch (error) {
      return this.#tolerate(client, error as LockError, signal);
    }
  }

  /**
   * Tries to adopt until it has the lock or is told that the ticket is spent, and then resolves. It goes on
   * holding for `ms` or until `letGo`.
   */
  async take(id: string, { ticket, token, options }: Parcel, ms: number): Promise<void> {
    const client = this.#client(id);
    const { signal } = client.stopping;
    const keeping = this.#keeping.signal;
    const tolerate = (error: LockError): undefined => this.#tolerate(client, error, signal);
    const hold = async (lock: Lock): Promise<void> => {
      await this.#work(client, lock, {
        name: lock.name,
        options: { ...options, adopted: true },
        ms,
        signal: keeping,
      });
      await lock.release().catch(tolerate);
    };
    await persist(signal, async () => {
      try {
        const lock = await (await client.locks).adopt(ticket);
        if (lock.token !== token) throw new Error(`Token ${token} was adopted as ${lock.token}`);
        // Nobody awaits this, so an error is left to end the process.
        void hold(lock);
        return true;
      } catch (error) {
        tolerate(error as LockError);
        return (error as LockError).code === 'LOCK_LOST';
      }
    });
  }

  letGo(): void {
    this.#keeping.abort();
    this.#keeping = controller();
  }

  /** Asks for a job until this call has run it or is told that it is done. */
  async visitJob(id: string, name: string, key: number): Promise<void> {
    const client = this.#client(id);
    const { signal } = client.stopping;
    await persist(signal, () => this.#runOnce(client, key, { name, ms: VISIT, signal }), 4 * RETRY_PAUSE);
  }

  async link(fault: LinkFault, ms = 0): Promise<void> {
    const [here, onThread] = this.#links;
    if (here === undefined) throw new Error(`${this.#setup.label} has no proxy`);
    await Promise.all([here.call(fault, ms), this.#hasThread && onThread?.call(fault, ms)]);
  }

  /** Soon after it has answered, blocks the event loop for as long as the file exists, still reading `held`. */
  block(file: string): void {
    const parent = process.ppid;
    setImmediate(() => {
      while (existsSync(file) && process.ppid === parent) {
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, SAMPLE_EVERY);
        this.#recorder.sample();
      }
    });
  }

  /** Sets the wall clock this far from the true time. */
  skew(ms: number): void {
    Date.now = () => this.#realNow() + ms;
  }

  /** Stops every caller. The providers stay connected, so that an orphan of theirs shows. */
  stop(): void {
    this.letGo();
    for (const { stopping } of this.#clients.values()) stopping.abort();
  }

  /** Who has a claim on what. A detached claim is left out, since it is meant to outlast its giver. */
  async claims(id: string): Promise<{ name: string; owners: string[] }[]> {
    const found = [];
    for await (const { name, holders, waiters } of (await this.#client(id).locks).list())
      found.push({
        name,
        owners: [...holders, ...waiters].flatMap(({ owner, detached }) => (detached ? [] : owner)),
      });
    return found.filter(({ owners }) => owners.length > 0);
  }

  flush(): void {
    if (this.#holds.size + this.#jobs.length + this.#notes.length === 0) return;
    this.#report({ holds: [...this.#holds], jobs: this.#jobs.splice(0), notes: this.#notes.splice(0) });
    this.#holds.clear();
  }

  #keep(attempt: (request: Pick<Request, 'signal' | 'onGrant'>) => Promise<boolean>): Promise<boolean> {
    const { signal } = this.#keeping;
    return new Promise((resolve, reject) => {
      let granted = false;
      const onGrant = (): void => {
        granted = true;
        resolve(true);
      };
      const once = async (): Promise<boolean> => (await attempt({ signal, onGrant })) || granted;
      // After the grant nobody awaits this, so an error then is left to end the process.
      persist(signal, once).then(
        () => resolve(false),
        (error: unknown) => (granted ? Promise.reject(error) : reject(error)),
      );
    });
  }

  /** One attempt. Says whether the lock was granted. */
  async #hold(client: Client, request: Request): Promise<boolean> {
    const { name, options, signal } = request;
    let granted = false;
    const work = (lock: Lock): Promise<void> => {
      granted = true;
      return this.#work(client, lock, request);
    };
    await (await client.locks)
      .withLock(name, work, { ...options, signal })
      .catch((error: LockError) => this.#tolerate(client, error, signal));
    return granted;
  }

  /** One attempt. Says whether the job is now known to be done. */
  async #runOnce(client: Client, key: number, request: Request): Promise<boolean> {
    const { name, signal } = request;
    const job = `${client.namespace}/${name} ${key}`;
    const log = (what: JobEvent['what'], at = hostTime()): void =>
      void this.#jobs.push({ job, who: client.who, at, what });
    // It returns normally after a loss, as work that leaves its loop at the signal does.
    const work = async (lock: Lock): Promise<void> => {
      const at = hostTime();
      if (lock.held) log('started', at);
      await this.#work(client, lock, request);
      log(lock.held ? 'finished' : 'interrupted');
      // The mark may outlive this process, so the parent must hear first.
      this.flush();
    };
    const keys = !this.#setup.released;
    const options = { remember: JOBS.remember, signal, ...(keys && { key: String(key) }) };
    const result = await (await client.locks)
      .runOnce(keys ? name : `${name} ${key}`, work, options)
      .catch((error: LockError) => this.#tolerate(client, error, signal));
    if (!result || (!result.ran && result.reason === 'running')) return false;
    log(result.ran ? 'ran' : 'done');
    return true;
  }

  async #work(
    { who, namespace }: Client,
    lock: Lock,
    { options, ms, signal, onGrant }: Request,
    end?: 'detached',
  ): Promise<void> {
    const seen = {
      name: `${namespace}/${lock.name}`,
      token: lock.token,
      signal: lock.signal,
      get held() {
        return lock.held;
      },
    };
    const finish = this.#recorder.watch(seen, options, who);
    onGrant?.();
    await rest(ms, signal, lock.signal);
    finish(end);
  }

  /** Faults explain a loss, an outage and a long wait. Any other error is the library's own. */
  #tolerate(client: Client, error: LockError, signal: AbortSignal): undefined {
    if (signal.aborted && (error === signal.reason || error.code === 'LOCK_CLOSED')) return;
    if (error.code === 'LOCK_UNAVAILABLE') this.#note(client, error.message);
    else if (error.code !== 'LOCK_LOST' && error.code !== 'LOCK_TIMEOUT') throw error;
  }

  #note(client: Client, text: string): void {
    const gist = text.replace(/\d+/g, '');
    if (gist !== client.lastNote || text.startsWith('hold-off'))
      this.#notes.push({ at: hostTime(), who: client.who, text });
    client.lastNote = gist;
  }

  #client(id: string): Client {
    const client = this.#clients.get(id);
    if (client === undefined) throw new Error(`${this.#setup.label} has no provider ${id}`);
    return client;
  }
}

/** Of two limits, as in a rolling deploy. */
function randomShare(): AcquireOptions {
  return { permits: Math.random() < 0.7 ? 5 : 3, weight: 1 + Math.floor(Math.random() * 3) };
}

function controller(): AbortController {
  const made = new AbortController();
  setMaxListeners(0, made.signal);
  return made;
}

async function persist(
  signal: AbortSignal,
  attempt: () => Promise<boolean>,
  pause = RETRY_PAUSE,
): Promise<void> {
  while (!signal.aborted && !(await attempt())) await rest(pause, signal);
}

/** Ends early, and quietly, when one of the signals aborts. */
function rest(ms: number, ...signals: AbortSignal[]): Promise<void> {
  if (signals.some((signal) => signal.aborted)) return Promise.resolve();
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      for (const signal of signals) signal.removeEventListener('abort', end);
      resolve();
    };
    const timer = ms === Infinity ? undefined : setTimeout(end, ms);
    for (const signal of signals) signal.addEventListener('abort', end);
  });
}
