import type { ClaimInfo, Guarantees, LockState } from '@anylock/core';
import { quote } from '@anylock/core/adapter';
import { formatAge, table } from './output.js';

/** So many of each queue get a row. */
const WAITERS_SHOWN = 10;

/** The holders, and below them the front of each queue. A claim records when it was asked for, not when granted. */
export function claimTables(states: readonly LockState[], { fifo }: Guarantees): string {
  const holders = states.flatMap((state) =>
    state.holders.map((holder, index) => [
      ...cellsOf(state.name, holder),
      index === 0 ? queueLength(state, fifo) : '',
      holder.label ?? '',
    ]),
  );
  const waiters = states.flatMap(({ name, waiters }) =>
    waiters.slice(0, WAITERS_SHOWN).map((waiter) => [...cellsOf(name, waiter), waiter.label ?? '']),
  );
  const notes = states
    .filter((state) => state.waiters.length > WAITERS_SHOWN)
    .map(({ name }) => `Only the first ${WAITERS_SHOWN} waiters for ${quote(name)} are shown.`);
  if (states.some((state) => state.moreWaiters))
    notes.push(
      'A process stores only the front of a long queue, so any number may wait behind those counted.',
    );
  if (!fifo) notes.push('This backend keeps no queue, so waiters and deadlocks cannot be seen.');
  return [
    table(['NAME', 'MODE', 'HOLDER', 'TOKEN', 'ASKED', 'WAITERS', 'LABEL'], holders),
    waiters.length > 0 && table(['WAITING FOR', 'MODE', 'WAITER', 'TOKEN', 'ASKED', 'LABEL'], waiters),
    notes.join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function cellsOf(name: string, claim: ClaimInfo): string[] {
  const { owner, mode, since, token, permits, weight = 1, detached } = claim;
  return [
    name,
    permits === undefined ? mode : `${mode}, ${weight} of ${permits}`,
    detached ? `${owner} (detached)` : owner,
    String(token ?? '-'),
    `${formatAge(since)} ago`,
  ];
}

function queueLength({ waiters, moreWaiters }: LockState, fifo: boolean): string {
  if (!fifo) return 'unknown';
  return moreWaiters ? `${waiters.length} or more` : String(waiters.length);
}
