/** What is known about a call that has no lock yet. Times are on the monotonic clock. */
export interface Situation {
  readonly now: number;
  readonly startedAt: number;
  readonly wait: number;
  readonly timeout: number;
  /** For how long this process has been paused since the call began. */
  readonly paused: number;
  /** Busy is null for it, not an error. */
  readonly isTry: boolean;
  /** The store has said that it must wait. From then on only `wait` ends the call, not `timeout`. */
  readonly heard: boolean;
  /** `parked` in memory, `queued` in the store, or `asking` for a place there. */
  readonly stage: 'parked' | 'asking' | 'queued';
  /** Its own last request failed, or else the last batch of its partition did. */
  readonly failure: 'own' | 'batch' | undefined;
  /** When the store last answered any batch of its partition. */
  readonly storeHeardAt: number;
  /** How many ms its last answer took, other than to withdrawals that overtook. */
  readonly turnaround: number;
  /** How many requests the call has yet to send, if it is waiting to send one now. Otherwise 0. */
  readonly unsent: number;
  /** How many ms of its timeout its earlier steps have used. */
  readonly spent: number;
  /** How many ms of its wait they have used, which a pause takes the place of first. */
  readonly waited?: number;
  /** How many ms early it must end, to leave time for ending those that are due after it. */
  readonly lead: number;
  /** Since it began, adds have been held until more claims could be shown to last. */
  readonly wasHeld?: boolean;
  /** A whole batch is waiting to be sent. */
  readonly isBacklogged: boolean;
  /** -Infinity unless the store's last "busy" for this name came with a hold-off, which may be over by now. */
  readonly holdOffUntil: number;
}

export type Verdict =
  /** Decide again at `until`. `probe`: ask the store about the name now. `overdue`: and end if it is busy. */
  | { readonly do: 'wait'; readonly until: number; readonly also?: 'probe' | 'overdue' }
  /** End the call: with the failure, with the hold-off, with null, or because too many calls are ahead of it. */
  | { readonly do: 'fail' | 'hold-off' | 'busy' | 'backlog' }
  /** End it as busy if the store has answered since its wait ended or does within `limit` ms, and as an outage if not. */
  | { readonly do: 'confirm-busy'; readonly limit: number };

/** The least time that the store gets to show that it is alive, when a wait has run out. */
const MIN_PROOF_TIME = 1000;
/** The share of its `timeout` that a call behind a backlog keeps for giving up its claim. */
export const LEAVING = 1 / 20;
/** The share for which it waits for that. The rest is for late timers, and for the rejection itself. */
export const LINGERING = LEAVING / 2;
/** In ms. Deadlines are rounded, so even a lone call can be given nearly so much lead. */
const SMALL_LEAD = 60;
/** The share that it needs at least for each request that it has yet to send, and at most for all. */
const SENDING = { each: 1 / 10, all: 1 / 2 };

/** For how many ms a call that has failed waits for a store that seems well to take its claim back. */
export function withdrawalPatience(timeout: number): number {
  return Math.max(timeout / 10, Math.min(timeout, 250));
}

export type Unanswered = Omit<Situation, 'isTry' | 'heard' | 'isBacklogged' | 'holdOffUntil'>;
type Timing = Pick<
  Situation,
  'startedAt' | 'wait' | 'timeout' | 'paused' | 'turnaround' | 'unsent' | 'spent' | 'waited' | 'lead'
>;

/** When a call must have ended. A pause may use up its wait, but not its timeout. */
export function deadlineOf(
  startedAt: number,
  wait: number,
  timeout: number,
  spent: number,
  paused = 0,
): number {
  return startedAt + Math.max(wait, paused) + timeout - spent;
}

/**
 * When a call behind a backlog gives up, so as to have ended by its deadline. A request that could not be answered in
 * time is not sent: if calls keep coming, each would be sent at its last moment, and none would succeed.
 */
export function givesUpAt(timing: Timing): number {
  const { startedAt, wait, timeout, paused, turnaround, unsent, spent, waited = 0, lead } = timing;
  const each = Math.max(SENDING.each * timeout, 1.25 * turnaround);
  const early = Math.max(Math.min(unsent * each, SENDING.all * timeout), lead);
  return deadlineOf(startedAt, wait, timeout, spent, paused - waited) - LEAVING * timeout - early;
}

/** Decides what a call does when its timer fires, or when the store has said that its name is busy. */
export function decide(situation: Situation): Verdict {
  const { now, startedAt, wait, timeout, heard, holdOffUntil } = situation;
  // A try waits for the end of a hold-off, if that comes within its `timeout`.
  const outlastsHoldOff = wait === 0 && now < holdOffUntil && holdOffUntil < startedAt + timeout;
  // It is then kept by the store, not by other calls, and has its timeout to the end.
  const isHeldOff = wait === 0 && holdOffUntil > startedAt && !situation.isBacklogged;
  if (!heard || outlastsHoldOff) return beforeAnswer(situation, isHeldOff ? Infinity : givesUpAt(situation));
  if (now >= startedAt + wait) return afterWait(situation);
  const until = Math.min(startedAt + wait, givesUpAt(situation));
  return now < until ? { do: 'wait', until } : { do: 'backlog' };
}

/** For an end that had to wait for its turn. That a fault has passed meanwhile does not show a busy name. */
export function reconsider(earlier: Verdict, later: Verdict): Verdict {
  const looksBusy = later.do === 'busy' || later.do === 'confirm-busy';
  return earlier.do === 'fail' && looksBusy ? { do: 'backlog' } : later;
}

/** For any request that the store has not answered yet. */
export function beforeAnswer(situation: Unanswered, due: number = givesUpAt(situation)): Verdict {
  const {
    now,
    startedAt,
    wait,
    timeout,
    paused,
    spent,
    waited = 0,
    stage,
    failure,
    storeHeardAt,
  } = situation;
  // Restart the timeout whenever the store answers any batch, unless this call's own request is failing.
  const limit = (failure === 'own' ? startedAt : Math.max(startedAt, storeHeardAt)) + timeout + paused;
  if (now >= limit && failure) return { do: 'fail' };
  // A request that would show an outage may have left too late to fail in this call's time.
  if (now >= due && situation.wasHeld && !failure) return { do: 'backlog' };
  // The store answers, but this call's turn has not come.
  const hasAnswered = storeHeardAt > startedAt - spent && !failure;
  // If it has fallen silent since, an outage has until the last moment to show. But a large crowd cannot all end then.
  const mayBeOutage =
    now - storeHeardAt > timeout / 2 && situation.lead <= Math.max(LEAVING * timeout, SMALL_LEAD);
  if (now >= due && hasAnswered && !mayBeOutage) return { do: 'backlog' };
  // Answers to others must not keep it for ever, even if they alternate with failures.
  const isKept = storeHeardAt > startedAt - spent && failure !== 'own';
  const latest = isKept ? deadlineOf(startedAt, wait, timeout, spent, paused - waited) : Infinity;
  if (now >= latest && now < limit) return { do: failure ? 'fail' : 'backlog' };
  // Only a failed request shows an outage. With none yet, a request is about to fail, or nothing was asked.
  const last = now < limit ? Math.min(limit, latest) : now + timeout / 20;
  // The store may answer again. There can be very many such calls, so each looks less and less often.
  const again = now + Math.max(timeout / 20, now - Math.max(due, startedAt + paused));
  const next = Math.min(last, now < due ? due : again);
  const waitIsOver = now >= startedAt + wait;
  const until = waitIsOver ? next : Math.min(next, startedAt + wait);
  if (stage !== 'parked' || (!waitIsOver && now < limit)) return { do: 'wait', until };
  return { do: 'wait', until, also: waitIsOver ? 'overdue' : 'probe' };
}

/** An outage or a hold-off must never look like "busy". */
function afterWait(situation: Situation): Verdict {
  const { now, startedAt, wait, timeout, isTry, stage, failure, storeHeardAt, holdOffUntil } = situation;
  if (holdOffUntil > -Infinity) return { do: 'hold-off' };
  if (failure === 'own' && stage !== 'queued') return { do: 'fail' };
  if (isTry && wait === 0) return { do: 'busy' };
  const endsAt = Math.min(storeHeardAt, startedAt + wait) + timeout;
  const limit = Math.max(Math.min(MIN_PROOF_TIME, timeout), endsAt - now);
  return { do: 'confirm-busy', limit };
}
