import type { Snapshot } from '../api/traits.js';
import type { ClaimInfo } from '../api/types.js';

/**
 * One name on both sides of a bridge, with each bridged caller shown once. Such a caller holds `old` and has a
 * later claim on `next`. Nothing stored links the two, so they are paired by owner, mode, label and order. Holders are
 * paired first: a wrong pair may then evict a waiter, but never spares a holder.
 */
export function joinSnapshots(old: Snapshot, next: Snapshot): Snapshot {
  const kindOf = ({ mode, owner, label }: ClaimInfo): string => JSON.stringify([mode, owner, label]);
  /** The earliest is last. */
  const candidates = new Map<string, ClaimInfo[]>();
  for (const claim of old.state.holders.toReversed()) {
    const alike = candidates.get(kindOf(claim)) ?? [];
    if (alike.push(claim) === 1) candidates.set(kindOf(claim), alike);
  }
  const oldOnly = new Set(old.state.holders);
  const firstHalves = new Map<ClaimInfo, ClaimInfo>();
  const { name, holders, waiters } = next.state;
  for (const claim of [...holders, ...waiters]) {
    const alike = candidates.get(kindOf(claim));
    const half = alike?.at(-1);
    if (half === undefined || half.since > claim.since) continue;
    alike?.pop();
    oldOnly.delete(half);
    firstHalves.set(claim, half);
  }
  // Tokens come from `old`.
  for (const [claim, { token }] of firstHalves) claim.token = token;
  const more = (old.state.moreWaiters || next.state.moreWaiters) && { moreWaiters: true as const };
  return {
    state: { name, holders: [...holders, ...oldOnly], waiters: [...waiters, ...old.state.waiters], ...more },
    async evict(chosen) {
      const alone = chosen.filter((claim) => oldOnly.has(claim));
      // A waiter's first half cannot be told from a holder on `old` alone that is like it.
      const kinds = new Set(alone.map(kindOf));
      const paired = [...chosen, ...waiters.filter((claim) => kinds.has(kindOf(claim)))];
      const [onOld, onNext] = await Promise.all([
        old.evict([...alone, ...paired.flatMap((claim) => firstHalves.get(claim) ?? [])]),
        next.evict(chosen.filter((claim) => !oldOnly.has(claim))),
      ]);
      return onNext + Math.min(onOld, alone.length);
    },
  };
}
