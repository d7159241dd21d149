import { setMaxListeners } from 'node:events';
import { type FaultProxy, type HoldRecord, hostTime, type LinkFault, Recorder } from '@anylock/conformance';
import type { AcquireOptions, Lock, LockError, LockProvider, ProviderOptions } from '@anylock/core';
import type { JobEvent } from './checks.js';

export interface Setup {
  /** The path of a module that exports `connect`. */
  readonly module: string;
  readonly url: string;
  readonly label: string;
  /** Whether its connections go through a fault proxy, which doubles their cost. */
  readonly proxy: boolean;
  /** Whether the build's `runOnce` takes a `key`. Without, each key is a name of its own. */
  readonly keys: boolean;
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
  readonly options?: AcquireOptions;
  /** How long to hold it, unless `signal` aborts or the lock is lost. */
  readonly ms: number;
  readonly signal: AbortSignal;
  onGrant?(): void;
}

const SAMPLE_EVERY = 100;
const REPORT_EVERY = 2000;
const RETRY_PAUSE = 250;
const VISIT = 30;
/** A new job falls due this often, and callers ask for any of the latest few. */
const JOBS = { every: 8000, latest: 5, remember: 3_600_000 };

/** The callers of a busy provider. Each holds for up to `hold` ms, and then rests for up to `pause`. */
const CALLERS: readonly { name: string; options?: AcquireOptions; hold: number; pause: number }[] = [
  { name: 'mutex', hold: 300, pause: 5000 },
  { name: 'mutex', hold: 20, pause: 15_000, options: { wait: 20 } },
  { name: 'mutex', hold: 20, pause: 15_000, options: { wait: 0 } },
  // Nearly always held, so that two servers that both grant cannot go unseen.
  { name: 'slow', hold: 5000, pause: 5000 },
  { name: 'read-write', hold: 100, pause: 12_000 },
  { name: 'read-write', hold: 600, pause: 8000, options: { mode: 'shared' } },
  { name: 'semaphore', hold: 5000, pause: 5000, options: { permits: 2 } },
];

/** Inside a client process: its providers, and what they do at the parent's word. Every hold is recorded. */
export class Workload {
  readonly #setup: Setup;
  readonly #proxy: FaultProxy | undefined;
  readonly #report: (seen: Observations) => void;
  readonly #clients = new Map<string, Client>();
  readonly #holds = new Set<HoldRecord>();
  readonly #jobs: JobEvent[] = [];
  readonly #notes: Note[] = [];
  readonly #recorder = new Recorder((hold) => this.#holds.add(hold), SAMPLE_EVERY);
  readonly #realNow = Date.now;
  #keeping = controller();

  constructor(setup: Setup, proxy: FaultProxy | undefined, report: (seen: Observations) => void) {
    this.#setup = setup;
    this.#proxy = proxy;
    this.#report = report;
    setInterval(() => this.flush(), REPORT_EVERY);
  }

  /** The provider is lazy, so that it can be made in the middle of an outage. */
  async open(id: string, options: ProviderOptions): Promise<void> {
    const { module, url, label } = this.#setup;
    const who = `${label}/${id}${options.ttl ? ` (ttl ${options.ttl})` : ''}`;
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
    const recentJob = (): number => Math.floor(hostTime() / JOBS.every - Math.random() * JOBS.latest);
    await Promise.all([
      ...CALLERS.filter(({ options }) => permits || !options?.permits).map(({ name, options, hold, pause }) =>
        repeat(pause, () => this.#hold(client, { name, options, ms: Math.random() * hold, signal })),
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

  link(fault: LinkFault, ms = 0): void {
    if (this.#proxy === undefined) throw new Error(`${this.#setup.label} has no proxy`);
    this.#proxy[fault](ms);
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

  /** Who has a claim on what. */
  async claims(id: string): Promise<{ name: string; owners: string[] }[]> {
    const found = [];
    for await (const { name, holders, waiters } of (await this.#client(id).locks).list())
      found.push({ name, owners: [...holders, ...waiters].map((claim) => claim.owner) });
    return found;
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
    const { keys } = this.#setup;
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
    finish();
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
