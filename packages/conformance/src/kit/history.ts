import type { LockMode, LockState } from '@anylock/core';

/** Milliseconds on the host's monotonic clock, which all of its processes share. */
export function hostTime(): number {
  return Number(process.hrtime.bigint()) / 1e6;
}

/** What a worker saw of one hold. Times are `hostTime`. */
export interface HoldRecord {
  readonly id: string;
  readonly name: string;
  readonly mode: LockMode;
  readonly permits?: number;
  readonly weight?: number;
  readonly token: number;
  /** It began with `adopt`. The hold that it continues is the one before it with the same token. */
  readonly adopted?: boolean;
  /** It ended with a call of `detach`. */
  detached?: boolean;
  /** The first and last moments at which `held` was seen to be true. */
  readonly from: number;
  until: number;
  /** The last moment at which the worker was running, had not released, and had not been told of a loss. */
  untoldAt: number;
  /** When its signal aborted. */
  toldAt?: number;
}

export interface Violation {
  readonly kind: 'overlap' | 'token order' | 'told late' | 'adopted twice' | 'orphan';
  readonly name: string;
  readonly detail: string;
}

/** `leftovers` is what `list` still shows once every worker has finished. */
export function checkHistory(holds: Iterable<HoldRecord>, leftovers: readonly LockState[] = []): Violation[] {
  const byName = new Map<string, HoldRecord[]>();
  for (const hold of holds) {
    const same = byName.get(hold.name) ?? [];
    if (same.push(hold) === 1) byName.set(hold.name, same);
  }
  const orphans = leftovers.map(({ name, holders, waiters }): Violation => {
    const owners = [...holders, ...waiters].map((claim) => claim.owner);
    return { kind: 'orphan', name, detail: `claims of ${owners.join(', ')} remain` };
  });
  return [...[...byName.values()].flatMap(checkName), ...orphans];
}

function checkName(holds: HoldRecord[]): Violation[] {
  const { joined, violations } = joinHandOvers(holds.sort((a, b) => a.from - b.from));
  const highestByKind = new Map<string, HoldRecord>();
  let open: HoldRecord[] = [];
  for (const hold of joined) {
    const { name, id, from, token } = hold;
    open = open.filter((earlier) => Math.max(earlier.until, earlier.untoldAt) > from);
    const stillHeld = inTheWay(
      hold,
      open.filter((earlier) => earlier.until > from),
    );
    const untold = inTheWay(hold, open);
    if (stillHeld) {
      const detail = `${id} entered ${(stillHeld.until - from).toFixed(1)} ms before ${stillHeld.id} stopped holding`;
      violations.push({ kind: 'overlap', name, detail });
    } else if (untold) {
      const detail = `${untold.id} ran on untold for ${(untold.untoldAt - from).toFixed(1)} ms after ${id} entered`;
      violations.push({ kind: 'told late', name, detail });
    }
    for (const earlier of highestByKind.values()) {
      if (!conflict(earlier, hold) || earlier.token < token) continue;
      if (hold.adopted && earlier.token === token) continue;
      const detail = `${id} got token ${token} after ${earlier.id} got ${earlier.token}`;
      violations.push({ kind: 'token order', name, detail });
    }
    const kind = `${hold.mode} ${hold.permits} ${hold.weight}`;
    if (token > (highestByKind.get(kind)?.token ?? -Infinity)) highestByKind.set(kind, hold);
    open.push(hold);
  }
  return violations;
}

/** A lock that was adopted has been taken all along, so its giver's hold is stretched up to the adopter's. */
function joinHandOvers(inOrder: HoldRecord[]): { joined: HoldRecord[]; violations: Violation[] } {
  const violations: Violation[] = [];
  const latestByToken = new Map<number, HoldRecord>();
  const joined = inOrder.map((hold) => ({ ...hold }));
  for (const hold of joined) {
    const giver = hold.adopted ? latestByToken.get(hold.token) : undefined;
    if (giver?.detached) giver.until = Math.max(giver.until, hold.from);
    else if (giver) {
      const detail = `${hold.id} adopted token ${hold.token}, which ${giver.id} had not given up`;
      violations.push({ kind: 'adopted twice', name: hold.name, detail });
    }
    latestByToken.set(hold.token, hold);
  }
  return { joined, violations };
}

/** Written apart from core's rule, which it is there to check. */
function canShare(holds: HoldRecord[]): boolean {
  const weight = holds.reduce((sum, hold) => sum + (hold.weight ?? 1), 0);
  return holds.every(({ mode, permits = Infinity }) => mode === 'shared' && weight <= permits);
}

function conflict(a: HoldRecord, b: HoldRecord): boolean {
  return !canShare([a, b]);
}

function inTheWay(hold: HoldRecord, others: HoldRecord[]): HoldRecord | undefined {
  if (canShare([...others, hold])) return undefined;
  return others.find((other) => conflict(other, hold)) ?? others[0];
}
