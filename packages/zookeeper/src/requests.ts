import {
  type Answer,
  countAdmitted,
  isPlainReader,
  type Request,
  type StoreHost,
  toError,
} from '@anylock/core/adapter';
import { mayChain, type Placement, pathOf, type SessionClaims } from './claims.js';
import type { Connection } from './connection.js';
import { NO_NODE, NODE_EXISTS, NOT_EMPTY, OK } from './errors.js';
import { firstHint, SHORT_QUEUE } from './hints.js';
import {
  ALIAS_PREFIX,
  aliasOf,
  claimData,
  type Entry,
  type Layout,
  parseEntry,
  parseQueue,
  splitPath,
} from './layout.js';
import { catchUp } from './lease.js';
import { check, create, enqueue, remove, set, statOf, succeeded } from './operations.js';
import type { Acl, Listing, NodeData, Operation, Stat } from './records.js';
import type { Summary } from './summary.js';
import type { Waiters } from './watcher.js';

/** A session on a connection where the namespace has been checked. */
export interface Context {
  readonly connection: Connection;
  /** The root's, as last read. */
  acl: readonly Acl[];
  readonly claims: SessionClaims;
  readonly waiters: Waiters;
  readonly layout: Layout;
  readonly host: StoreHost;
}

/** A request on its way to an answer. */
interface Task {
  readonly op: Request['op'];
  readonly placement: Placement;
  /** An earlier add for it got no reply, so it may have a node that no reply has shown. */
  readonly unsure: boolean;
  /** The queue's, from the write that appended it. A quiet add has none. */
  stat?: Stat;
  answer?: Answer | Error;
}

/** A provider with more shared claims on a name lets them share a listing. */
const MAX_WINDOWS = 4;
/** A note names up to as many claims as there are permits. */
const MAX_WINDOW_PERMITS = 256;

const GONE: Answer = { state: 'gone' };
const BUSY: Answer = { state: 'busy' };
const WITHDRAWN: Answer = { state: 'withdrawn' };

/**
 * Adds, checks and withdraws one session's claims over one connection. A claim's place is its sequence number,
 * and its token is the zxid of the write that made it, so two claims on a name never share a write.
 */
export class RequestRunner {
  readonly #connection: Connection;
  readonly #claims: SessionClaims;
  readonly #context: Context;
  /** By queue, if the batch has more than withdrawals. The rest may take several round trips more. */
  #groups: ReadonlyMap<string, readonly Task[]> | undefined;

  constructor(context: Context) {
    this.#connection = context.connection;
    this.#claims = context.claims;
    this.#context = context;
  }

  async apply(requests: readonly Request[]): Promise<(Answer | Error)[]> {
    const byQueue = new Map<string, Task[]>();
    if (requests.some(({ op }) => op !== 'withdraw')) this.#groups = byQueue;
    const tasks = requests.map((request) => {
      const task = this.#begin(request);
      if ('placement' in task) {
        const group = byQueue.get(task.placement.queue) ?? [];
        if (group.push(task) === 1) byQueue.set(task.placement.queue, group);
      }
      return task;
    });

    const uncontended: Task[] = [];
    const running: Promise<void>[] = [];
    for (const [queue, group] of byQueue) {
      if (group.every((task) => task.op === 'check' && this.#needsNoListing(task)))
        running.push(this.#run(group, this.#confirm(group)));
      else if (group.length === 1 && this.#seemsUncontended(group[0] as Task))
        uncontended.push(group[0] as Task);
      else running.push(this.#run(group, this.#writeAndRead(queue, group)));
    }
    if (uncontended.length > 0) running.push(this.#run(uncontended, this.#writeUncontended(uncontended)));
    await Promise.all(running);

    const answers = tasks.map(({ answer }) => answer ?? new Error('its queue changed under it'));
    // A lost connection is no fault of one claim.
    if (!this.#connection.isOpen && answers.some((answer) => answer instanceof Error))
      throw await this.#connection.closed;
    return answers;
  }

  #begin({ op, claim }: Request): Task | { answer: Answer | Error } {
    const known = this.#claims.get(claim.id);
    if (op === 'check') return known?.node ? { op, placement: known, unsure: false } : { answer: GONE };
    if (known?.busy) return { answer: new Error('an earlier request for this claim is still running') };
    // If an earlier session stored it, it ends with that session.
    if (known === undefined && op === 'withdraw') return { answer: GONE };
    const placement = known ?? this.#claims.add(claim);
    if (placement instanceof Error) return { answer: placement };
    placement.busy = true;
    return { op, placement, unsure: known !== undefined && known.node === undefined };
  }

  /** Records what `work` has done, and never rejects. */
  async #run(tasks: readonly Task[], work: Promise<void>): Promise<void> {
    const failure = await work.catch(toError);
    for (const task of tasks) {
      const { op, placement } = task;
      if (failure) task.answer ??= failure;
      if (op === 'check') continue;
      placement.busy = false;
      // Someone else has removed its node, and has left its alias.
      const evicted = task.answer === GONE && !placement.removing;
      if (evicted) this.#context.waiters.forget(placement);
      if (task.answer instanceof Error || task.unsure || (evicted && placement.aliased))
        this.#claims.doubt(placement.queue, this.#context.host.now());
      if (task.answer === BUSY || task.answer === WITHDRAWN || task.answer === GONE)
        this.#claims.delete(placement);
    }
  }

  /** A holder needs only its own node, however long the queue is. So does a waiter that watches look after. */
  async #confirm(tasks: readonly Task[]): Promise<void> {
    const stats = await Promise.all(tasks.map(({ placement }) => this.#isThere(placement)));
    for (const [index, task] of tasks.entries())
      task.answer = stats[index] ? this.#standing(task.placement) : GONE;
  }

  /** A waiter with no listing looks at what keeps it out instead, so that its turn does not depend on a watch. */
  async #isThere(placement: Placement): Promise<boolean> {
    const { waiters } = this.#context;
    if (!placement.admitted && (await waiters.check(placement))) return true;
    return (await this.#connection.stat(pathOf(placement))) !== undefined;
  }

  #seemsUncontended({ op, placement, unsure }: Task): boolean {
    if (op === 'check' || unsure || placement.aliased) return false;
    // A try has most to gain: if it fails here, a read is enough to refuse it.
    if (op === 'add' && !placement.claim.queue) return placement.node === undefined;
    return (op === 'add') === (placement.node === undefined) && !this.#claims.isCrowded(placement.queue);
  }

  /**
   * One write for all uncontended names. A claim that is made together with its queue is first in it, so nothing
   * needs reading; a release takes its queue with it. If one name proves contended, nothing is written.
   */
  async #writeUncontended(tasks: readonly Task[]): Promise<void> {
    const operations: Operation[] = [];
    // A create does not tell its zxid, and a set does. That also writes the hint.
    const added = tasks.find(({ op }) => op === 'add');
    for (const { op, placement } of tasks) {
      if (op === 'add')
        operations.push(
          create(
            placement.queue,
            this.#context.acl,
            placement === added?.placement ? '' : firstHint(placement),
          ),
          this.#enqueue(placement),
        );
      else operations.push(remove(pathOf(placement)), remove(placement.queue));
    }
    if (added) operations.push(set(added.placement.queue, firstHint(added.placement)));
    const outcome = await this.#connection.write(operations);

    if (outcome.code !== OK) {
      const retries = tasks.map((task) =>
        (tasks.length > 1 && task.placement.queue !== outcome.path
          ? this.#writeUncontended([task])
          : this.#retryContended(task)
        ).catch((error: unknown) => {
          task.answer ??= toError(error);
        }),
      );
      await Promise.all(retries);
      return;
    }
    for (const [index, task] of tasks.entries()) {
      if (task.op === 'withdraw') this.#removed(task, true);
      else {
        place(task.placement, outcome.created[2 * index + 1], statOf(outcome).mzxid);
        task.placement.admitted = true;
        task.answer = this.#standing(task.placement);
      }
    }
  }

  /** For a task whose `#writeUncontended` has just failed. That was a write, so this session's reads are up to date. */
  async #retryContended(task: Task): Promise<void> {
    const { claim, queue } = task.placement;
    this.#claims.setCrowded(queue, true);
    if (task.op === 'add' && !claim.queue && !this.#needsNoListing(task)) {
      const ahead = parseQueue(await this.#connection.children(queue));
      if (countAdmitted([...ahead, claim]) <= ahead.length) {
        task.answer = BUSY;
        return;
      }
    }
    await this.#writeAndRead(queue, [task]);
  }

  /** The general way: writes for one name in order, with a read of its queue behind them in the same round trip. */
  async #writeAndRead(queue: string, tasks: readonly Task[]): Promise<void> {
    if (tasks.some(({ unsure }) => unsure)) await this.#recover(queue, tasks);
    const [first] = tasks;
    // Another claim of ours keeps the queue in use, and has its watches, so a release has nothing to read.
    // Nor has one with an alias, whose write counts the queue.
    const lone = tasks.length === 1 && first?.op === 'withdraw' && !first.unsure;
    if (lone && (first.placement.aliased || this.#context.waiters.forget(first.placement))) {
      await this.#remove(first);
      return;
    }
    let adds = tasks.filter(isUnplaced);
    const list = () => this.#connection.list(queue);
    const summary = this.#context.waiters.summary(queue);
    let frugal: Promise<boolean | Listing> | undefined;
    if (tasks.every((task) => this.#suitsChain(task))) frugal = this.#writeAndChain(queue, tasks);
    else if (summary && tasks.every((task) => this.#needsNoListing(task)))
      frugal = this.#writeAndCount(queue, tasks, summary);
    else if (this.#suitWindows(queue, tasks, summary)) frugal = this.#writeAndLookBack(queue, tasks);
    const settled = frugal && ((await frugal) || (await this.#joinFarBack(queue, tasks)));
    if (settled === true) return;
    let listing = settled || (await (frugal ? list() : this.#change(queue, tasks, list)));
    // The last to leave has removed the queue, or an anchor has left. If that happens yet again, core retries.
    for (let attempt = 0; attempt < 3 && adds.some(isUnplaced); attempt++) {
      this.#claims.setCrowded(queue, false);
      this.#context.waiters.dropSummary(queue);
      adds = adds.slice(adds.findIndex(isUnplaced));
      // If another process made it again in mid-batch, later adds got in first.
      await Promise.all(adds.map(({ placement }) => this.#unplace(placement)));
      listing = await this.#change(queue, adds, list);
    }
    const entries = await this.#removeRefused(tasks, parseQueue(listing.nodes));
    this.#answer(queue, tasks, entries, listing.stat);
    if (entries.length === 0 && tasks.some(({ op }) => op !== 'check')) await this.#removeQueue(queue);
  }

  /** Whether its answer can probably be had without listing its queue. */
  #needsNoListing({ op, placement, unsure }: Task): boolean {
    const { claim, queue, node } = placement;
    const { waiters, host } = this.#context;
    if (op === 'check' && (placement.admitted || waiters.awaited(placement))) return true;
    const summary = waiters.summary(queue);
    if (summary === undefined || unsure) return false;
    if (op === 'withdraw') return true;
    if (op === 'check') return summary.isRecent(host.now()) && waiters.hasWaiter(queue);
    // An exclusive claim is told who is ahead of it, for the hand-off.
    if (node !== undefined || claim.mode === 'exclusive') return false;
    return summary.mayAdmit(claim) || (claim.queue && waiters.hasWaiter(queue));
  }

  #suitsChain(task: Task): boolean {
    if (task.op === 'check') return this.#needsNoListing(task);
    return !task.unsure && (task.op === 'withdraw' || (isUnplaced(task) && mayChain(task.placement.claim)));
  }

  #suitWindows(queue: string, tasks: readonly Task[], summary: Summary | undefined): boolean {
    const { waiters } = this.#context;
    const adds = tasks.filter(isUnplaced);
    if (waiters.windows.count(queue) + adds.length > MAX_WINDOWS) return false;
    if (waiters.hasWaiter(queue) || this.#claims.seemsShort(queue)) return false;
    return tasks.every((task) => {
      if (!isUnplaced(task)) return this.#suitsChain(task);
      const { claim } = task.placement;
      if (task.unsure || claim.mode === 'exclusive' || !claim.queue || summary?.hasRoom(claim)) return false;
      return (claim.permits ?? 0) <= MAX_WINDOW_PERMITS;
    });
  }

  /** For withdrawals, and adds that can wait in the chain. False if some add needs a listing after all. */
  async #writeAndChain(queue: string, tasks: readonly Task[]): Promise<boolean> {
    const adds = tasks.filter(isUnplaced);
    const checks = tasks.filter(({ op }) => op === 'check');
    const [stat] = await this.#change(queue, tasks, () =>
      Promise.all([adds.length > 0 ? undefined : this.#connection.stat(queue), this.#confirm(checks)]),
    );
    if (this.#foundNoQueue(queue, adds)) await this.#change(queue, adds, async () => {});
    if (stat) for (const { placement } of tasks) this.#noteLength(placement, stat);
    if (adds.length === 0 && !stat?.numChildren) await this.#removeQueue(queue);
    if (!adds.every(({ placement }) => placement.aliased && isInOrder(placement))) return false;
    await Promise.all(
      adds.map(async (add) => {
        const stat = add.stat as Stat;
        if (stat.numChildren > 2) this.#claims.setCrowded(queue, true);
        const joined = await this.#context.waiters.chain.join(add.placement, stat);
        if (joined) add.answer = this.#standing(add.placement, joined.behind);
      }),
    );
    return adds.every(({ answer }) => answer);
  }

  /** For a few shared adds. False, or a listing, if some add needs that after all. */
  async #writeAndLookBack(queue: string, tasks: readonly Task[]): Promise<boolean | Listing> {
    const adds = tasks.filter(isUnplaced);
    const checks = tasks.filter(({ op }) => op === 'check');
    const readers = adds.filter(({ placement }) => isPlainReader(placement.claim));
    for (const add of adds) if (!readers.includes(add)) this.#claims.reserveAlias(add.placement);
    const read = async () => (readers.length > 0 ? this.#connection.get(queue) : undefined);
    let [node] = await this.#change(queue, tasks, () => Promise.all([read(), this.#confirm(checks)]));
    if (this.#foundNoQueue(queue, adds)) node = await this.#change(queue, adds, read);
    if (!adds.every(({ placement }) => isInOrder(placement))) return false;

    const { windows } = this.#context.waiters;
    const [listing] = await Promise.all([
      node && this.#joinReaders(queue, readers, node),
      ...adds.map(async (add) => {
        const { placement, stat } = add;
        if (!stat || !placement.aliased || !(await windows.join(placement, stat))) return;
        this.#claims.setShort(queue, placement.admitted);
        add.answer = this.#standing(placement);
      }),
    ]);
    if (((node?.stat ?? adds[0]?.stat)?.numChildren ?? 0) > 2) this.#claims.setCrowded(queue, true);
    return adds.every(({ answer }) => answer) || (listing ?? false);
  }

  /** `node` is the queue's, read behind their adds. Returns the listing, if one was needed. */
  async #joinReaders(queue: string, readers: readonly Task[], node: NodeData): Promise<Listing | undefined> {
    const { hints, windows } = this.#context.waiters;
    const join = async (task: Task, writers: Entry[], { stat }: NodeData): Promise<void> => {
      const { placement } = task;
      const sequence = parseEntry(placement.node ?? '')?.sequence ?? Infinity;
      if (writers.some((writer) => writer.sequence < sequence)) {
        if (!(await windows.waitBehind(placement, writers, true))) return;
      } else {
        // A hint that is newer than the claim may be of a queue from which it has been evicted.
        if (stat.mzxid > placement.token && !(await this.#connection.stat(pathOf(placement)))) return;
        placement.admitted = true;
      }
      task.answer = this.#standing(placement);
    };
    const found = await hints.writers(queue, node, async (writers, post) => {
      await Promise.all(readers.map((task) => task.answer ?? join(task, writers, post)));
      return readers.every(({ answer }) => answer) || undefined;
    });
    return 'value' in found ? undefined : found;
  }

  /** For a lone add that has an alias, but has found none to wait behind. False, or a listing, if it needs that. */
  async #joinFarBack(queue: string, [task, ...others]: readonly Task[]): Promise<boolean | Listing> {
    const { waiters } = this.#context;
    if (!task?.stat || !task.placement.aliased || others.length > 0 || waiters.hasWaiter(queue)) return false;
    const { placement, stat } = task;
    // With their aliases, the holders and the next turn take four nodes for each permit.
    const far = stat.numChildren > SHORT_QUEUE + 4 * (placement.claim.permits ?? 0);
    if (!far || !isInOrder(placement)) return false;
    const found = await waiters.behindHolders(placement);
    if (!('value' in found)) return found;
    task.answer = this.#standing(placement);
    return true;
  }

  /** The last to leave has removed the queue, so these adds have failed. */
  #foundNoQueue(queue: string, adds: readonly Task[]): boolean {
    const missing = adds.length > 0 && adds.every(isUnplaced);
    if (missing) this.#claims.setCrowded(queue, false);
    return missing;
  }

  /** For a long queue: the writes, with only a stat behind them. False if the adds need a listing after all. */
  async #writeAndCount(queue: string, tasks: readonly Task[], summary: Summary): Promise<boolean> {
    const { waiters } = this.#context;
    const adds = tasks.filter(isUnplaced);
    const checks = tasks.filter(({ op }) => op === 'check');
    const [stat] = await this.#change(queue, tasks, () =>
      Promise.all([this.#connection.stat(queue), this.#confirm(checks)]),
    );
    if (!adds.every(({ placement }) => isInOrder(placement))) return false;
    const undecided = adds.filter(({ placement: { claim }, stat: own }) =>
      own ? !summary.admits(claim, own) : !summary.admitsQuiet(claim, stat, adds.length),
    );
    if (undecided.some(({ placement }) => !placement.claim.queue)) return false;
    if (undecided.length > 0 && !waiters.hasWaiter(queue)) return false;

    for (const add of adds) {
      if (undecided.includes(add)) waiters.addUnlisted(add.placement);
      else add.placement.admitted = true;
      add.answer = this.#standing(add.placement);
    }
    if (!stat?.numChildren) await this.#removeQueue(queue);
    return true;
  }

  /** Sends the writes, and `read` behind them. */
  async #change<T>(queue: string, tasks: readonly Task[], read: () => Promise<T>): Promise<T> {
    const connection = this.#connection;
    const writes: Promise<unknown>[] = [];
    let exists = this.#claims.isCrowded(queue);
    for (const task of tasks) {
      if (task.op === 'withdraw') writes.push(this.#remove(task));
      else if (isUnplaced(task)) {
        if (!exists)
          writes.push(
            connection
              .write([create(queue, this.#context.acl, firstHint())])
              .then((made) => succeeded(made, NODE_EXISTS)),
          );
        exists = true;
        writes.push(this.#append(task));
      }
    }
    const reading = read();
    // All must have ended before any failure is recorded.
    for (const result of await Promise.allSettled([...writes, reading]))
      if (result.status === 'rejected') throw result.reason;
    return reading;
  }

  /** The `set` tells the zxid. `Summary` relies on which node it changes. */
  async #append(task: Task): Promise<void> {
    const { placement } = task;
    const { claim, queue } = placement;
    if (mayChain(claim)) this.#claims.reserveAlias(placement);
    const anchor = placement.aliased ? undefined : this.#context.waiters.summary(queue)?.anchorFor(claim);
    const quiet = anchor !== undefined || isPlainReader(claim);
    const operations = [this.#enqueue(placement)];
    if (placement.aliased)
      operations.push(enqueue(`${queue}/${ALIAS_PREFIX}`, this.#context.acl, placement.prefix));
    operations.push(set(quiet ? this.#context.layout.clock : queue));
    if (anchor) operations.push(check(`${queue}/${anchor}`));
    const outcome = await this.#connection.write(operations);
    if (!succeeded(outcome, NO_NODE)) return;
    place(placement, outcome.created[0], statOf(outcome).mzxid);
    task.stat = quiet ? undefined : outcome.stat;
  }

  /** For a withdrawal, or an add that may not stay. */
  async #remove(task: Task): Promise<void> {
    const wasLive = await this.#delete(task.placement);
    if (task.op === 'withdraw') this.#removed(task, wasLive);
    else task.answer = BUSY;
  }

  /** A queue's withdrawals are answered together: one may confirm a hand-off that the next shows to be void. */
  #removed(task: Task, wasLive: boolean): void {
    task.answer = wasLive ? WITHDRAWN : GONE;
    const group = this.#groups?.get(task.placement.queue) ?? [];
    if (group.some(({ op, answer }) => op === 'withdraw' && !answer)) return;
    for (const { op, placement, answer } of group)
      if (op === 'withdraw' && !(answer instanceof Error))
        this.#context.host.withdrawn(placement.claim.id, answer === WITHDRAWN);
  }

  async #unplace(placement: Placement): Promise<void> {
    await this.#delete(placement);
    placement.node = undefined;
    placement.removing = false;
  }

  async #delete(placement: Placement): Promise<boolean> {
    if (placement.node === undefined) return false;
    placement.removing = true;
    const note = this.#context.waiters.windows.noteOf(placement);
    const inUse = this.#context.waiters.forget(placement);
    const removal = remove(pathOf(placement));
    if (!placement.aliased) return succeeded(await this.#connection.write([removal]), NO_NODE);

    const { queue } = placement;
    const alias = `${queue}/${aliasOf(placement.node)}`;
    const operations = [removal, remove(alias)];
    // This tells the next claim that it is admitted: see `Chain`.
    if (placement.admitted) operations.unshift(set(alias));
    if (note) operations.push(note);
    // And this tells whether the queue is empty, for less than a read would cost.
    if (!inUse) operations.push(set(queue));
    const outcome = await this.#connection.write(operations);
    if (succeeded(outcome, NO_NODE)) {
      if (!inUse) this.#noteLength(placement, statOf(outcome));
      if (!inUse && statOf(outcome).numChildren === 0) await this.#removeQueue(queue);
      return true;
    }
    // One of the two is gone, as after an eviction. In a queue that was made again the alias may be another claim's,
    // which costs a listing: only a set of an alias admits anyone, never its removal.
    const alone = async (operation: Operation) =>
      succeeded(await this.#connection.write([operation]), NO_NODE);
    const [removed] = await Promise.all([alone(removal), alone(remove(alias)), this.#removeQueue(queue)]);
    return removed;
  }

  /** Finds the nodes that unanswered adds have made, so that none is made twice. */
  async #recover(queue: string, tasks: readonly Task[]): Promise<void> {
    const connection = this.#connection;
    const [, nodes] = await Promise.all([catchUp(connection, queue), connection.children(queue)]);
    for (const { id, key } of parseQueue(nodes)) {
      const placement = tasks.find((task) => task.placement.claim.id === id)?.placement;
      if (placement === undefined || placement.node !== undefined) continue;
      const path = `${queue}/${key}`;
      const stat = await connection.stat(path);
      if (stat?.ephemeralOwner === this.#claims.session.id) place(placement, path, stat.czxid);
    }
  }

  /** Removes the new claims that may not stay, and returns the queue without them. */
  async #removeRefused(tasks: readonly Task[], entries: Entry[]): Promise<Entry[]> {
    let staying = entries;
    const leaving = tasks.filter(({ op, placement, answer }) => {
      if (op !== 'add' || answer) return false;
      const index = staying.findIndex(({ key }) => key === placement.node);
      if (index < 0) return false;
      const barred = placement.removing || staying[index]?.sequence === Infinity;
      if (!barred && (placement.claim.queue || index < countAdmitted(staying))) return false;
      staying = staying.toSpliced(index, 1);
      return true;
    });
    await Promise.all(leaving.map((task) => this.#remove(task)));
    return staying;
  }

  /** Answers the tasks that remain, and lets this provider's other waiters profit from the same read. */
  #answer(queue: string, tasks: readonly Task[], entries: readonly Entry[], stat: Stat | undefined): void {
    if (entries.length > 1) this.#claims.setCrowded(queue, true);
    const admitted = countAdmitted(entries);
    const waiting: Entry[] = [];
    for (const task of tasks) {
      const { placement } = task;
      if (task.answer || placement.node === undefined) continue;
      const index = entries.findIndex(({ key }) => key === placement.node);
      if (index >= 0 && index < admitted) placement.admitted = true;
      const { claim } = placement;
      if (task.op === 'add' && claim.mode === 'shared' && claim.queue)
        this.#claims.setShort(
          queue,
          isPlainReader(claim) ? entries.length <= SHORT_QUEUE : placement.admitted,
        );
      task.answer = index < 0 ? GONE : this.#standing(placement, entries[index - 1]);
      const entry = entries[index];
      if (entry && !placement.admitted && !placement.removing) waiting.push(entry);
    }
    this.#context.waiters.listed(queue, entries, stat, waiting);
  }

  /** The first of a crowd finds the queue short, and learns better when it leaves. */
  #noteLength({ claim, queue }: Placement, { numChildren }: Stat): void {
    if (claim.mode === 'shared' && numChildren > SHORT_QUEUE) this.#claims.setShort(queue, false);
  }

  async #removeQueue(queue: string): Promise<void> {
    const outcome = await this.#connection.write([remove(queue)]);
    if (outcome.code === NOT_EMPTY) return;
    succeeded(outcome, NO_NODE);
    this.#claims.setCrowded(queue, false);
    this.#context.waiters.dropSummary(queue);
  }

  #enqueue({ claim, queue, prefix }: Placement): Operation {
    return enqueue(`${queue}/${prefix}`, this.#context.acl, claimData(claim));
  }

  #standing(placement: Placement, ahead?: Entry): Answer {
    placement.answered = true;
    const { admitted, token } = placement;
    const { lease } = this.#claims.session;
    // Core goes by the id, which the node of a late add has too.
    const behind = ahead && this.#claims.get(ahead.id)?.node === ahead.key ? ahead.id : undefined;
    return admitted ? { state: 'granted', token, lease } : { state: 'waiting', token, lease, behind };
  }
}

function isUnplaced({ op, placement }: Task): boolean {
  return op === 'add' && placement.node === undefined;
}

/** Whether it has a node, with a number that its queue can still order. */
function isInOrder({ node }: Placement): boolean {
  return (parseEntry(node ?? '')?.sequence ?? Infinity) !== Infinity;
}

function place(placement: Placement, path: string | undefined, zxid: number): void {
  // As slices of one string, the two take less memory than they would apart.
  if (path) [placement.queue, placement.node] = splitPath(path);
  placement.token = zxid;
}
