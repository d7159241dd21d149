import { mkdtempSync, writeFileSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { within } from '@anylock/core/adapter';
import { progressLine, type Topology } from '@anylock/testbed';
import type { CrewSettings } from './crew.js';
import type { Deck } from './deck.js';
import type { Filter, Row } from './row.js';
import { type Finding, Storm } from './storm.js';
import { CHEAP, SHORT } from './topologies.js';

/** Starting servers and processes is the costly part, so only this many topologies do so at once. */
const STARTING_AT_ONCE = 3;
/** The counts are meant to be reached when this share of the time has passed. */
const PACE_AIM = 0.93;
/** The rounds of a topology at the defaults, which take a minute each. */
const SLICE = 5;
/** A copy that has been started this often is given up. */
const MAX_STARTS = 5;
/** For servers to start or stop. */
const SERVER_LIMIT = 180_000;

export interface RunSettings extends Omit<CrewSettings, 'url'> {
  readonly seed: number;
  readonly filter: Filter;
  readonly copies: number | undefined;
  /** How many copies, of all topologies, run at once. */
  readonly parallel: number;
  /** No round begins after this many ms. */
  readonly time: number;
  /** The most rounds on each copy. */
  readonly rounds: number;
  /** The run goes on until it has had this many of each. */
  readonly grants: number;
  readonly pairs: number;
}

/** Storms on many topologies side by side, until the counts are reached or the time is up. */
export class Run {
  readonly #rows: readonly Row[];
  readonly #settings: RunSettings;
  readonly #startedAt = performance.now();
  readonly #starting = new Set<Promise<unknown>>();
  readonly #mishaps = new Set<string>();
  /** The rows that have been given a second copy. */
  readonly #helped = new Set<Row>();
  readonly #givenUp = new Set<Row>();
  readonly #cpuAtStart = cpuTimes();
  #evidenceFolder: string | undefined;
  #findings = 0;
  #extraCopies = 0;

  constructor(rows: readonly Row[], settings: RunSettings) {
    this.#rows = rows;
    this.#settings = settings;
  }

  get elapsed(): number {
    return performance.now() - this.#startedAt;
  }

  /** What was asked for and not reached. */
  get shortfalls(): string[] {
    const { grants, pairs } = this.#settings;
    const uncovered = this.#rows.filter(
      ({ atDefaults, coverage }) => grants + pairs > 0 && !atDefaults && coverage.struck < coverage.of,
    );
    return [
      ...this.#mishaps,
      ...[...this.#givenUp].map(({ name }) => `${name} was given up`),
      ...this.#rows.filter(({ strikes }) => strikes.length === 0).map(({ name }) => `no round on ${name}`),
      ...(this.#total('grants') < grants ? [`fewer than ${grants} grants`] : []),
      ...(this.#total('pairs') < pairs ? [`fewer than ${pairs} pairs`] : []),
      ...uncovered.map(({ name }) => `not every pair on ${name}`),
    ];
  }

  async play(): Promise<void> {
    const progress = setInterval(() => progressLine(this.#progress()), 1000);
    const { copies, parallel } = this.#settings;
    // Those at the defaults start first, since their rounds are the longest.
    const rank = ({ name, atDefaults }: Row): number => (atDefaults ? -1 : SHORT.indexOf(name) + 1);
    const queue = this.#rows
      .toSorted((a, b) => rank(a) - rank(b))
      .flatMap((row) => Array.from({ length: copies ?? CHEAP[row.name] ?? 1 }, () => row))
      .values();
    const place = async (): Promise<void> => {
      for (const row of queue) await this.#runCopy(row);
      for (let row = this.#needsCopy(); row; row = this.#needsCopy()) await this.#runCopy(row);
    };
    await Promise.all(Array.from({ length: parallel }, place));
    clearInterval(progress);
    progressLine('');
  }

  /** Something went wrong that is no round's finding. The rest of the run goes on, and it fails at the end. */
  mishap(what: string, error: unknown): void {
    this.#mishaps.add(what);
    progressLine('');
    console.error(`${what}: ${inspect(error)}`);
  }

  /** One copy of a topology. After a finding, or a start that failed, it starts afresh with new servers. */
  async #runCopy(row: Row): Promise<void> {
    const { seed, filter, rounds, time } = this.#settings;
    let begun = 0;
    for (let attempt = 0; attempt < MAX_STARTS; attempt++) {
      if (this.elapsed >= time) return;
      const started = await this.#inTurn(() => within(SERVER_LIMIT, this.#start(row))).catch((error) =>
        console.error(`${row.name} did not start: ${inspect(error)}`),
      );
      if (!started) continue;
      const { topology, storm } = started;
      const deck = row.deck(topology, seed, filter);
      row.storms.push(storm);
      const goesOn = (): boolean => begun < rounds && this.#wantsMore(row, deck, begun);
      const finding = await storm.run({
        next() {
          if (!goesOn()) return undefined;
          begun++;
          return deck.deal();
        },
        played: (script, result) => row.played(script, result),
        behind: () => this.#makesUp(row) && this.#behind(),
      });
      if (finding) this.#keep(row, finding);
      await within(SERVER_LIMIT, topology.stop()).catch((error) =>
        this.mishap(`${row.name} did not stop`, error),
      );
      if (!finding || !goesOn()) return;
    }
    this.#givenUp.add(row);
  }

  async #start(row: Row): Promise<{ topology: Topology; storm: Storm }> {
    const topology = await row.start();
    const storm = new Storm(topology, { ...this.#settings, ...(row.atDefaults && { ttls: [] }) });
    await storm.crew.start().catch(async (error: unknown) => {
      await topology.stop();
      throw error;
    });
    return { topology, storm };
  }

  /** Runs `start` as soon as fewer than `STARTING_AT_ONCE` others are running. */
  async #inTurn<T>(start: () => Promise<T>): Promise<T> {
    while (this.#starting.size >= STARTING_AT_ONCE) await Promise.race(this.#starting);
    const started = start();
    const over: Promise<unknown> = started.catch(() => {}).then(() => this.#starting.delete(over));
    this.#starting.add(over);
    return started;
  }

  #wantsMore(row: Row, deck: Deck, begun: number): boolean {
    const { time, rounds, grants, pairs } = this.#settings;
    if (this.elapsed >= time) return false;
    if (grants + pairs === 0 && (time < Infinity || rounds < Infinity)) return true;
    if (row.atDefaults ? begun < SLICE : !deck.dealtAll) return true;
    if (!this.#makesUp(row)) return false;
    // A store with no server adds no pairs, so a run of that alone would never end.
    const canPair = this.#rows.some((other) => other.pairs > 0);
    return this.#total('grants') < grants || (canPair && this.#total('pairs') < pairs);
  }

  /** For a place that has fallen free: a row that would not have every pair in time, or else a cheap one. */
  #needsCopy(): Row | undefined {
    const { time, pairs, parallel, copies, rounds } = this.#settings;
    const share = this.elapsed / (PACE_AIM * time);
    if (pairs === 0 || share >= 1 || copies !== undefined || rounds < Infinity) return undefined;
    const sound = this.#rows.filter(
      (row) => row.violations === 0 && !row.atDefaults && !this.#givenUp.has(row),
    );
    // Places fall free seldom, so a row gets one as soon as it is behind, unless it has almost finished.
    const late = sound.find((row) => {
      const { struck, of } = row.coverage;
      return !this.#helped.has(row) && struck < Math.min(of * share - 1, of - 3);
    });
    if (late) {
      this.#helped.add(late);
      return late;
    }
    // A copy is not worth its start for a round or two.
    if (pairs - this.#total('pairs') < 3 * parallel) return undefined;
    const cheap = sound.filter((row) => row.name in CHEAP);
    return cheap[this.#extraCopies++ % cheap.length];
  }

  /** Whether this row is one of those that bring the run up to its counts. */
  #makesUp({ name }: Row): boolean {
    return name in CHEAP || !this.#rows.some((row) => row.name in CHEAP);
  }

  #behind(): boolean {
    const { time, grants } = this.#settings;
    // The pace rises, since the costly topologies end early and leave room.
    const due = time === Infinity ? grants : grants * Math.min(1, this.elapsed / (PACE_AIM * time)) ** 1.5;
    return this.#total('granted') < due;
  }

  #keep(row: Row, { script, problems, evidence }: Finding): void {
    row.violations += problems.length;
    this.#evidenceFolder ??= mkdtempSync(join(tmpdir(), 'anylock-evidence-'));
    const file = join(this.#evidenceFolder, `${++this.#findings}-${row.name.replaceAll(' ', '-')}.txt`);
    const when = script ? `${script.server ?? 'no server fault'} + ${script.client}` : 'outside the rounds';
    const title = `${row.name}, seed ${this.#settings.seed}, ${when}`;
    const lines = problems.map(({ kind, name, detail }) => `${kind}${name ? ` on ${name}` : ''}: ${detail}`);
    writeFileSync(
      file,
      [
        title,
        JSON.stringify(script),
        `Load average: ${loadavg()[0]}`,
        '',
        ...lines,
        '',
        ...evidence,
        '',
      ].join('\n'),
    );
    progressLine('');
    const shown = lines.slice(0, 3).map((line) => `  ${line.slice(0, 400)}`);
    console.error([`${title}: ${problems.length} found, evidence in ${file}`, ...shown].join('\n'));
  }

  #progress(): string {
    const unstruck = this.#rows
      .filter(({ atDefaults }) => !atDefaults)
      .reduce((sum, { coverage }) => sum + coverage.of - coverage.struck, 0);
    const { idle, all } = cpuTimes();
    const cpu = Math.round(100 - (100 * (idle - this.#cpuAtStart.idle)) / (all - this.#cpuAtStart.all));
    const counts = (['grants', 'pairs', 'violations'] as const).map((what) => `${this.#total(what)} ${what}`);
    return `${Math.round(this.elapsed / 1000)} s: ${counts.join(', ')}; ${unstruck} pairs yet to strike once; CPU ${cpu}% busy so far`;
  }

  #total(what: 'granted' | 'grants' | 'pairs' | 'violations'): number {
    return this.#rows.reduce((sum, row) => sum + row[what], 0);
  }
}

/** The whole machine's, since a saturated one fails the bound on resuming with no fault of the library's. */
function cpuTimes(): { idle: number; all: number } {
  const times = cpus().map((cpu) => cpu.times);
  const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
  return { idle: sum(times.map(({ idle }) => idle)), all: sum(times.flatMap(Object.values)) };
}
