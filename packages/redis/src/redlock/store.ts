import type { Guarantees } from '@anylock/core';
import {
  type Answer,
  answerWithdrawals,
  type Claim,
  type Finding,
  type Lease,
  type LockStore,
  type Request,
  refused,
  type StoredClaim,
  type StoredMark,
  type StoreHost,
  toError,
  unreachable,
} from '@anylock/core/adapter';
import { Cluster } from '../cluster.js';
import type { RedlockSettings } from '../config.js';
import type { Endpoint } from '../connection.js';
import { diagnoseHoldOffs, diagnoseServer } from '../diagnose.js';
import { warnOfStrict } from '../failover.js';
import { gather, isAnswer, type Outcome } from '../gather.js';
import { REDLOCK, WITHOUT_INFO } from '../guarantees.js';
import { listLocks, listMarks, purgeKeys } from '../keyspace.js';
import { formatClaim, Layout, suffixOf } from '../layout.js';
import { NO, NOTE_COVERS, Op } from '../lua/ops.js';
import type { Server } from '../server.js';
import type { Reply } from '../shard.js';
import { BATCHING, Steps, toClaims } from '../steps.js';
import { Marks } from './marks.js';
import { Node, type Placed } from './node.js';
import { Turns } from './turns.js';
import { count, explainDefeat, leaseOf, majorityOf, mergeClaims, type Votes } from './votes.js';

/** The longest that the rest of the nodes get once a majority has answered, in ms. */
const MAX_NODE_TIMEOUT = 300;
/** How often a try that wins only a minority is made again, in case it met other tries and no holder. */
const SPLIT_RETRIES = 3;

const GONE: Answer = { state: 'gone' };

type Granted = Extract<Answer, { state: 'granted' }>;

/** One batch on its way to every node. */
interface Round {
  readonly replies: readonly Promise<Reply>[];
  readonly outcomes: Promise<Outcome<Reply>[]>;
}

/** A claim is granted when a majority of independent nodes admit it. They keep no queue. */
export class RedlockStore implements LockStore {
  guarantees: Guarantees = REDLOCK;
  readonly batching = BATCHING;
  readonly #host: StoreHost;
  readonly #layout: Layout;
  readonly #cluster: Cluster;
  readonly #nodes: readonly Node[];
  readonly #marks: Marks;
  readonly #turns: Turns;
  readonly #strict: boolean;
  readonly #quorum: number;
  /** Each sending of an add has an id of its own, so that clearing up after one cannot undo the next. */
  readonly #resends = new WeakMap<Claim, number>();
  /** Every node has noted the leases that begin before this time. */
  #notedUntil = -Infinity;

  constructor(host: StoreHost, endpoints: readonly Endpoint[], { strict, allowEviction }: RedlockSettings) {
    const layout = new Layout(host.namespace, 'rl');
    const cluster = new Cluster(host, { mode: 'standalone', allowEviction });
    const leasesElsewhere = (): Promise<number> => this.#leasesLeft();
    const vet = (server: Server): void => this.#checkIndependent(server);
    const isWaiting = (): boolean => this.#turns.isAwaited;
    this.#host = host;
    this.#layout = layout;
    this.#cluster = cluster;
    this.#nodes = endpoints.map(
      (endpoint) => new Node(host, endpoint, { layout, cluster, strict, leasesElsewhere, isWaiting, vet }),
    );
    this.#marks = new Marks(layout, (steps, decided) => this.#sendAside(steps, decided));
    this.#turns = new Turns(host, this.#nodes, () => this.#turnKeeper());
    this.#strict = strict;
    this.#quorum = majorityOf(endpoints.length);
  }

  async open(): Promise<void> {
    const servers = await this.#servers();
    this.guarantees = servers.every(({ info }) => info?.runId) ? REDLOCK : { ...REDLOCK, ...WITHOUT_INFO };
    for (const server of servers) this.#checkIndependent(server);
    this.#cluster.upkeep.tend(this.#nodes);
  }

  rest(): void {
    this.#cluster.rest();
  }

  async resume(): Promise<void> {
    this.#cluster.resume();
    await this.#gather(
      this.#nodes.map((node) => node.wake()),
      () => true,
    );
  }

  async apply(requests: readonly Request[]): Promise<(Answer | Error)[]> {
    const steps = new Steps();
    const placed = requests.map(({ op, claim }): Placed => {
      const key = this.#layout.lock(claim.name);
      const id = op === 'add' ? this.#nextId(claim, key) : this.#idOf(claim);
      if (op === 'add') steps.add(Op.try, key, formatClaim(claim, id));
      else steps.add(op === 'check' ? Op.check : Op.withdraw, key, id);
      return [id, key];
    });
    const now = requests.some(({ op }) => op === 'add') ? this.#host.now() : -Infinity;
    const notes = now > this.#notedUntil;
    if (notes) this.#noteLeases(steps);
    const round = this.#vote(steps, requests);
    if (notes) this.#trackNote(round, now);
    let answers: (Answer | Error)[] = [];
    try {
      const outcomes = await round.outcomes;
      const lease = leaseOf(outcomes);
      const unsettled: number[] = [];
      const verdicts = requests.map((request, step) => {
        const isAdd = request.op === 'add';
        const votes = count(outcomes, step, isAdd);
        if (isAdd && votes.won && votes.atHighest < this.#quorum) unsettled.push(step);
        return this.#judge(request, outcomes, votes, lease);
      });
      if (unsettled.length > 0) answerWithdrawals(this.#host, requests, verdicts);
      answers = unsettled.length === 0 ? verdicts : await this.#writeBack(unsettled, placed, verdicts);
      return answers;
    } finally {
      this.#clearUp(round, requests, placed, answers);
      this.#bookTurns(requests, answers);
    }
  }

  untilTurn(name: string): number {
    return this.#turns.until(name);
  }

  async renew(claims: readonly Claim[]): Promise<(Answer | Error)[]> {
    const steps = new Steps();
    for (const claim of claims) steps.add(Op.renew, this.#layout.lock(claim.name), this.#idOf(claim));
    this.#noteLeases(steps);
    const outcomes = await this.#vote(steps, [], this.#host.renewTimeout).outcomes;
    const lease = leaseOf(outcomes);
    return claims.map((claim, step) => standing(claim, count(outcomes, step, false), lease));
  }

  /** The claims that have a majority, or would with the nodes that did not answer. */
  async read(name: string): Promise<StoredClaim[]> {
    const outcomes = await this.#sendAside(new Steps().add(Op.read, this.#layout.lock(name)));
    const replies = outcomes.filter(isAnswer);
    const needed = Math.max(1, this.#quorum - (this.#nodes.length - replies.length));
    return mergeClaims(
      replies.flatMap(({ results }) => toClaims(results[0])),
      needed,
      this.#quorum,
    );
  }

  list(prefix: string): ReturnType<LockStore['list']> {
    // Any majority has a node in common with each holder's.
    const majority = async (): Promise<Server[]> => (await this.#servers()).slice(0, this.#quorum);
    return listLocks(this, majority, this.#host.namespace, prefix);
  }

  async evict(name: string, ids: readonly string[]): Promise<number> {
    const steps = ids.reduce((all, id) => all.add(Op.evict, this.#layout.lock(name), id), new Steps());
    const outcomes = await this.#send(steps).outcomes;
    return ids.filter((_, step) => count(outcomes, step, false).yes > 0).length;
  }

  mark(name: string, ms: number, value?: string): Promise<void> {
    return this.#marks.write(name, ms, value);
  }

  async marked(name: string): Promise<boolean> {
    return (await this.#marks.find(name)) !== undefined;
  }

  readMark(name: string): Promise<{ value?: string } | undefined> {
    return this.#marks.find(name);
  }

  unmark(name: string): Promise<void> {
    return this.#marks.remove(name);
  }

  listMarks(prefix: string): AsyncIterable<StoredMark[]> {
    const remainingOf = async (name: string): Promise<number> =>
      (await this.#marks.find(name))?.remaining ?? 0;
    return listMarks(remainingOf, () => this.#servers(), this.#host.namespace, prefix);
  }

  async diagnose(): Promise<Finding[]> {
    const outcomes = await this.#gather(this.#nodes.map((node) => node.open()));
    const forecasts = (await this.#gather(this.#nodes.map((node) => node.shard.forecast()))).filter(isAnswer);
    const findings = outcomes.flatMap((outcome, index): Finding[] => {
      if (isAnswer(outcome)) return diagnoseServer(outcome.server);
      const detail = `node ${index + 1} has no vote: ${outcome?.message ?? 'it does not answer'}`;
      return [{ subject: 'nodes', detail, fix: 'Mend it. Locking stops when no majority is left.' }];
    });
    return [...findings, ...diagnoseHoldOffs(forecasts, this.#strict)];
  }

  async purge(): Promise<void> {
    // Looking after the markers would bring them back.
    this.#cluster.upkeep.tend([]);
    await purgeKeys(await this.#servers(), this.#host.namespace);
  }

  close(): Promise<void> {
    return this.#cluster.close(this.#nodes.map((node) => node.shard));
  }

  #judge(
    { op, claim }: Request,
    outcomes: readonly Outcome<Reply>[],
    votes: Votes,
    lease: Lease,
  ): Answer | Error {
    if (op === 'check') return standing(claim, votes, lease);
    if (op === 'withdraw') return votes.lost ? GONE : { state: 'withdrawn' };
    if (votes.won) return { state: 'granted', token: votes.highest, lease };
    const split =
      !claim.queue && votes.yes > 0 && votes.no > 0 && Number(this.#resends.get(claim)) < SPLIT_RETRIES;
    const defeat = split ? new Error('the nodes split their votes') : explainDefeat(outcomes, votes);
    if (this.#strict && 'holdOff' in defeat) warnOfStrict(defeat);
    return defeat;
  }

  /** Each node notes that leases are running, for the sake of any other that is wiped. */
  #noteLeases(steps: Steps, counter = 0): void {
    steps.add(Op.note, this.#layout.marker, String(counter));
  }

  /** A note costs a node more than a claim does. So one that all of them have taken serves for a while. */
  #trackNote({ replies }: Round, sentAt: number): void {
    const covered = (): void => {
      this.#notedUntil = Math.max(this.#notedUntil, sentAt + NOTE_COVERS);
    };
    Promise.all(replies).then(covered, () => {});
  }

  /**
   * A token is the greatest that the majority drew. A majority that has the claim must count at least that
   * far, so that the next holder, who must pass one of those nodes, draws a greater one. Where they did not
   * all draw it, it is written back.
   */
  async #writeBack(
    unsettled: readonly number[],
    placed: readonly Placed[],
    verdicts: readonly (Answer | Error)[],
  ): Promise<(Answer | Error)[]> {
    const steps = new Steps();
    let highest = 0;
    for (const step of unsettled) {
      const [id, key] = placed[step] as Placed;
      const { token } = verdicts[step] as Granted;
      steps.add(Op.settle, key, `${id} ${token}`);
      highest = Math.max(highest, token);
    }
    // Past what the next batch has drawn meanwhile, so that the counters end up equal and stay in step.
    this.#noteLeases(steps, highest + 2 * (placed.length + 1));
    const outcomes = await this.#vote(steps).outcomes.catch(toError);
    const answers = [...verdicts];
    for (const [index, step] of unsettled.entries()) {
      if (outcomes instanceof Error) answers[step] = outcomes;
      else if (!count(outcomes, index, false).won)
        answers[step] = unreachable('a node was lost in the middle of a grant');
    }
    return answers;
  }

  /** Once a node's answer is in or lost, removes each failed add that it did not clearly refuse. */
  #clearUp(
    { replies }: Round,
    requests: readonly Request[],
    placed: readonly Placed[],
    answers: readonly (Answer | Error)[],
  ): void {
    const failed = (step: number): boolean => requests[step]?.op === 'add' && !isGranted(answers[step]);
    const anyFailed = requests.some((_, step) => failed(step));
    if (!anyFailed && !requests.some(({ op }) => op === 'withdraw')) return;
    for (const [index, node] of this.#nodes.entries()) {
      replies[index]?.then(
        ({ results }) =>
          anyFailed && node.discard(placed.filter((_, step) => failed(step) && results[step] !== NO)),
        () => node.discard(placed.filter((_, step) => failed(step) || requests[step]?.op === 'withdraw')),
      );
    }
  }

  #bookTurns(requests: readonly Request[], answers: readonly (Answer | Error)[]): void {
    const waiting = requests.filter(({ claim }, step) => claim.queue && isOutvoted(answers[step]));
    if (waiting.length > 0) void this.#turns.book(waiting.map(({ claim }) => claim.name));
  }

  /** The first node that is well, so that all providers share one schedule. */
  #turnKeeper(): Node | undefined {
    return this.#nodes.find(({ shard, silence }) => shard.master && silence <= this.#grace());
  }

  #idOf(claim: Claim): string {
    const resends = this.#resends.get(claim);
    return (resends ? `${claim.id}.${resends}` : claim.id) + suffixOf(claim);
  }

  #nextId(claim: Claim, key: string): string {
    const resends = this.#resends.get(claim);
    // The last sending may have won after core had stopped waiting for it.
    if (resends !== undefined) for (const node of this.#nodes) node.discard([[this.#idOf(claim), key]]);
    this.#resends.set(claim, (resends ?? -1) + 1);
    return this.#idOf(claim);
  }

  /** Ends as soon as each step is won or lost. A lost try hears out the rest, to learn if the vote was split. */
  #vote(steps: Steps, requests: readonly Request[] = [], limit?: number): Round {
    const decided = (outcomes: readonly Outcome<Reply>[]): boolean =>
      steps.keys.every((_, step) => {
        const add = requests[step]?.op === 'add' ? requests[step] : undefined;
        const votes = count(outcomes, step, add !== undefined);
        return votes.won || (votes.lost && add?.claim.queue !== false);
      });
    return this.#send(steps, decided, limit);
  }

  #send(steps: Steps, decided?: (outcomes: readonly Outcome<Reply>[]) => boolean, limit?: number): Round {
    const replies = this.#nodes.map((node) => node.run(steps, limit));
    return { replies, outcomes: this.#gather(replies, decided) };
  }

  #sendAside(
    steps: Steps,
    decided?: (outcomes: readonly Outcome<Reply>[]) => boolean,
  ): Promise<Outcome<Reply>[]> {
    return this.#gather(
      this.#nodes.map((node) => node.runAside(steps)),
      decided,
    );
  }

  /** A node that has already overrun its time is not waited for again. */
  #gather<T>(
    replies: readonly Promise<T>[],
    decided?: (outcomes: readonly Outcome<T>[]) => boolean,
  ): Promise<Outcome<T>[]> {
    const grace = this.#grace();
    const enough = (outcomes: readonly Outcome<T>[]): boolean =>
      decided?.(outcomes) ||
      this.#nodes.every((node, index) => outcomes[index] !== undefined || node.silence > grace);
    return gather(replies, { quorum: this.#quorum, grace, enough });
  }

  #grace(): number {
    return Math.min(MAX_NODE_TIMEOUT, this.#host.renewTimeout / 2);
  }

  async #servers(): Promise<Server[]> {
    const masters = await this.#gather(this.#nodes.map((node) => node.open()));
    return masters.filter(isAnswer).map(({ server }) => server);
  }

  /** A wiped node must not vote until each lease that it may have backed is over. */
  async #leasesLeft(): Promise<number> {
    return Math.max(...(await this.#gather(this.#nodes.map((node) => node.leasesLeft()))).filter(isAnswer));
  }

  #checkIndependent({ address, info }: Server): void {
    const twin = this.#cluster.live.find(
      (other) => other.address !== address && info?.runId && other.info?.runId === info.runId,
    );
    if (twin)
      throw refused(
        `Redlock needs independent servers, but ${address} and ${twin.address} are the same one.`,
      );
  }
}

function standing({ token }: Claim, votes: Votes, lease: Lease): Answer | Error {
  if (votes.won) return { state: 'granted', token: Number(token), lease };
  return votes.lost ? GONE : unreachable('too few of the nodes that hold the claim answer');
}

function isOutvoted(answer: Answer | Error | undefined): boolean {
  return isAnswer(answer) && answer.state === 'busy' && !answer.holdOff;
}

function isGranted(answer: Answer | Error | undefined): answer is Granted {
  return isAnswer(answer) && answer.state === 'granted';
}
