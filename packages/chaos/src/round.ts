import { setTimeout as sleep } from 'node:timers/promises';
import { hostTime } from '@anylock/conformance';
import { checkLosses } from './checks.js';
import { CLIENT_FAULTS, type ClientFault } from './client-faults.js';
import type { Calls, Crew } from './crew.js';
import type { Script } from './deck.js';
import type { Member } from './member.js';
import { costsNoLock, mayLoseMarks, runsOn } from './topologies.js';
import type { Parcel } from './workload.js';

/** Fresh locks are taken quickly at the start of a server fault, when a replica may lag, and then slowly. */
const FRESH_LOCKS = { quick: 8, quickPause: 200, slowPause: 2000 };
/** Nothing can be begun inside a server fault that is shorter than this. */
const INSTANT = 250;

export interface ServerFault {
  strike(length: number): Promise<void>;
  /** How long it took when it last struck. */
  readonly took: number | undefined;
}

export interface Played {
  /** Whether both faults were in force at one moment. */
  readonly overlapped: boolean;
  /** How long the server fault lasted. */
  readonly took: number;
  /** From the end of the faults until every caller had been served. */
  readonly recovery: number;
}

/**
 * One server fault and one client fault, with holders and rivals placed where a wrong grant would show:
 * 1. The process to be struck takes a long hold, a long job, and a lone hold in a namespace that no other
 *    provider has open. A bystander takes a long hold too, and each queues behind the other. A lock is
 *    detached, and a rival queues behind that.
 * 2. Both faults strike. Meanwhile crowds, fresh locks, idle providers and newcomers arrive. The ticket is
 *    offered as the server fault begins, at times as it ends, and once more when locks are granted again.
 * 3. The holders keep all that they have not lost until both faults are over.
 * 4. Every caller, and every provider in use, must then be served within the bound.
 */
export class Round {
  readonly #crew: Crew;
  readonly #script: Script;
  readonly #server: ServerFault;
  readonly #client: ClientFault;
  readonly #number: number;
  /** The process that is struck. */
  readonly #holder: Member;
  readonly #bystander: Member;
  readonly #calls: Calls = new Map();
  #newcomer: Member | undefined;
  #parcel: Parcel | undefined;

  constructor(crew: Crew, script: Script, server: ServerFault, number: number) {
    this.#crew = crew;
    this.#script = script;
    this.#server = server;
    this.#client = CLIENT_FAULTS[script.client] as ClientFault;
    this.#number = number;
    this.#holder = crew.victim;
    this.#bystander = crew.bystander(script.turn);
  }

  /** Undefined if the round could not begin, which the history then shows as a problem. */
  async play(): Promise<Played | undefined> {
    const crew = this.#crew;
    const { server = '' } = this.#script;
    if (!(await this.#takeHolds())) return undefined;

    const struck = [crew.victim.label];
    const span = { from: hostTime(), until: Infinity };
    if (mayLoseMarks(server)) crew.history.marksAtRisk.push(span);
    const { overlapped, took } = await this.#strike();
    struck.push(crew.victim.label);

    const endedAt = hostTime();
    const resumed = await this.#resume();
    const recovery = hostTime() - endedAt;
    if (resumed && (await crew.crowdsServed(endedAt))) await this.#tidy();
    span.until = hostTime();
    if (costsNoLock(server)) {
      await crew.gather();
      for (const loss of checkLosses(
        crew.history.holds.values(),
        span.from,
        struck,
        this.#client.sparesThreads,
      ))
        crew.history.found(loss);
    }
    return { overlapped, took, recovery };
  }

  async #takeHolds(): Promise<boolean> {
    const holder = this.#holder;
    const bystander = this.#bystander;
    const provider = this.#script.turn % 4 < 2 ? 'busy' : 'crowded';
    this.#crew.open(holder, 'lone holder', 'lone', this.#script.turn);
    const taken = await this.#crew.served(
      new Map<Promise<unknown>, string>([
        [holder.call('keep', provider, 'long'), `${holder.label}/${provider} on long`],
        [bystander.call('keep', 'busy', 'undisturbed'), `${bystander.label}/busy on undisturbed`],
        [holder.call('keep', 'lone holder', 'long'), `${holder.label}/lone holder`],
        [holder.call('keepJob', 'busy', 'long job', this.#number), `${holder.label}/busy on the long job`],
        [this.#detach(), `${holder.label}/crowded on the parcel`],
      ]),
    );
    if (!taken) return false;
    this.#visit(bystander, 'busy', 'long');
    this.#visit(holder, 'busy', 'undisturbed');
    if (this.#parcel) this.#visit(bystander, 'crowded', `parcel ${this.#number}`);
    return true;
  }

  /** For longer than any hold-off, so that a server which missed the adoption still has the detached claim after it. */
  async #detach(): Promise<void> {
    if (!this.#crew.handsOver) return;
    this.#parcel = await this.#holder.call(
      'give',
      'crowded',
      `parcel ${this.#number}`,
      10 * this.#crew.bound,
    );
  }

  #offerTicket(member: Member, ms: number, after: Promise<unknown> = Promise.resolve()): void {
    const parcel = this.#parcel;
    if (!parcel) return;
    const offered = after.then(() => member.call('take', 'busy', parcel, ms));
    this.#calls.set(offered, `${member.label}/busy on the ticket`);
  }

  async #strike(): Promise<Omit<Played, 'recovery'>> {
    const { history, shortestTtl, longestTtl } = this.#crew;
    const { server = '', client, shares } = this.#script;
    // An old master must outlast the new one's hold-off, or its grants meet no rival.
    const length = longestTtl * (runsOn(server) ? 1.5 + shares.length / 2 : 0.2 + shares.length ** 2);
    const expected = Math.min(length, this.#server.took ?? 0);
    const order = expected < INSTANT ? 'client first' : this.#script.order;
    const aftermath = 0.3 * shortestTtl;
    const overlap = aftermath + (this.#client.cutsOff ? shares.overlap * 0.9 * longestTtl : 0);

    const strikeClient = async (): Promise<{ at: number; mend(): Promise<unknown> }> => {
      this.#crew.sendCrowds(this.#bystander);
      // Time for the crowds to queue.
      await sleep(Math.random() * 100);
      const mend = await this.#client.strike(this.#crew);
      history.note(`${client} strikes ${this.#holder.label}`);
      return { at: hostTime(), mend };
    };
    const early = order === 'client first' ? await strikeClient() : undefined;
    if (early) await sleep(shares.offset ** 2 * 0.4 * shortestTtl);

    const serverEnded = this.#strikeServer(length, expected);
    // Time in which a server that is back may grant too early.
    const settled = serverEnded.then(() => sleep(aftermath));
    const clientEnded = async (): Promise<number> => {
      if (!early) await sleep(shares.offset ** 2 * 0.8 * expected);
      const { at, mend } = early ?? (await strikeClient());
      await Promise.allSettled([sleep(overlap), order !== 'within' && settled]);
      await mend();
      history.note(`${client} is over`);
      return at;
    };
    const clientStruck = clientEnded();
    await Promise.allSettled([settled, clientStruck]);
    const { from, until } = await serverEnded;
    return { overlapped: (await clientStruck) < until, took: until - from };
  }

  async #strikeServer(length: number, expected: number): Promise<{ from: number; until: number }> {
    const { history } = this.#crew;
    const { server = 'no server fault', shares, earlyRivals } = this.#script;
    const from = hostTime();
    history.note(`${server} strikes`);
    const over = new AbortController();
    const pause = (ms: number): Promise<unknown> => sleep(ms, undefined, over).catch(() => {});
    const arrived = pause(shares.arrival * expected).then(() => this.#arrive());
    const fresh = async (): Promise<void> => {
      for (let count = 0; !over.signal.aborted; count++) {
        this.#contendFresh(count);
        if (count === 1) this.#offerTicket(this.#crew.bystander(this.#script.turn + 1), Infinity);
        await pause(count < FRESH_LOCKS.quick ? FRESH_LOCKS.quickPause : FRESH_LOCKS.slowPause);
      }
    };
    await Promise.all([this.#server.strike(length).finally(() => over.abort()), fresh()]);
    const until = hostTime();
    history.note(`${server} is over`);
    // An offer during a hold-off may spend the ticket, and hide what one after it would show.
    if (this.#script.turn % 3 === 0) this.#offerTicket(this.#crew.victim, Infinity);
    // These have slept through the fault, and know nothing of it.
    for (const member of this.#crew.members)
      if (this.#crew.isResting(member)) this.#visit(member, 'idle', 'long');
    const newcomer = await arrived;
    if (!earlyRivals) this.#rivalLoneHold(newcomer);
    return { from, until };
  }

  /** A grant made just now is the one that a replica or a snapshot may miss. A rival queues behind it. */
  #contendFresh(count: number): void {
    const name = `fresh ${count}`;
    const holder = count % 2 ? this.#crew.bystander(this.#script.turn + 1) : this.#crew.victim;
    // A replica may also miss all that a provider writes when it wakes.
    const wakes = count === 2 && this.#crew.isResting(holder);
    const kept = holder.call('keep', wakes ? 'idle' : 'busy', name, 0.6 * this.#crew.shortestTtl);
    const rivalled = (wakes ? this.#crew.whileAwake(holder, kept) : kept).then((granted) =>
      granted ? this.#bystander.call('visit', 'busy', name) : undefined,
    );
    this.#calls.set(rivalled, `${this.#bystander.label}/busy on ${name}`);
  }

  #arrive(): Member {
    const crew = this.#crew;
    const { newProcess, turn, wakeIdle, earlyRivals } = this.#script;
    const newcomer = newProcess ? crew.spawn() : this.#bystander;
    this.#newcomer = newcomer;
    crew.open(newcomer, 'newcomer', 'shared', turn + 1);
    for (const name of ['long', 'undisturbed']) this.#visit(newcomer, 'newcomer', name);
    // Not awaited: its queue is slow with no fault at all.
    newcomer.call('visit', 'newcomer', 'slow');
    if (wakeIdle) for (const member of crew.members) this.#visit(member, 'idle', 'long');
    if (earlyRivals) {
      this.#rivalLoneHold(newcomer);
      this.#visitJob(this.#bystander);
    }
    return newcomer;
  }

  /** With the holder's ttl: nothing could tell a newcomer to an emptied server of a longer one. */
  #rivalLoneHold(newcomer: Member): void {
    this.#crew.open(newcomer, 'lone rival', 'lone', this.#script.turn);
    this.#visit(newcomer, 'lone rival', 'long');
  }

  #resume(): Promise<boolean> {
    const crew = this.#crew;
    crew.history.note('the holders let go');
    for (const member of crew.members) {
      member.call('letGo');
      for (const name of ['mutex', 'read-write']) this.#visit(member, 'busy', name);
      this.#visit(member, 'crowded', 'mutex');
    }
    this.#visitJob(this.#bystander);
    this.#offerTicket(this.#bystander, 0, this.#bystander.call('visit', 'busy', 'after the faults'));
    return crew.served(this.#calls);
  }

  async #tidy(): Promise<void> {
    const newcomer = this.#newcomer as Member;
    await this.#crew.served(
      new Map([
        [this.#holder.call('close', 'lone holder'), 'closing the lone holder'],
        [newcomer.call('close', 'lone rival'), 'closing the lone rival'],
        [newcomer.call('close', 'newcomer'), 'closing the newcomer'],
      ]),
    );
    if (this.#script.newProcess) await this.#crew.dismiss(newcomer);
  }

  #visit(member: Member, provider: string, name: string): void {
    const call = member.call('visit', provider, name);
    this.#calls.set(
      provider === 'idle' ? this.#crew.whileAwake(member, call) : call,
      `${member.label}/${provider} on ${name}`,
    );
  }

  #visitJob(member: Member): void {
    const call = member.call('visitJob', 'busy', 'long job', this.#number);
    this.#calls.set(call, `${member.label}/busy on the long job`);
  }
}
