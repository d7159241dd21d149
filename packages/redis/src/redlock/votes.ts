import type { Answer, Lease, StoredClaim } from '@anylock/core/adapter';
import { outOfMemory } from '../errors.js';
import { isAnswer, type Outcome } from '../gather.js';
import { FULL, NO } from '../lua/ops.js';
import type { Reply } from '../shard.js';

/** How the nodes that have answered stand on one step of a batch. */
export interface Votes {
  yes: number;
  no: number;
  /** Whether a majority is for, or can no longer be. */
  won: boolean;
  lost: boolean;
  /** The greatest result among those for, and how many gave it. */
  highest: number;
  atHighest: number;
}

export function majorityOf(nodes: number): number {
  return (nodes >> 1) + 1;
}

/** A node in a hold-off, or one that must take no claim, has no vote on a new claim. */
export function count(outcomes: readonly Outcome<Reply>[], step: number, isNew: boolean): Votes {
  const votes = { yes: 0, no: 0, won: false, lost: false, highest: 0, atHighest: 0 };
  for (const reply of outcomes) {
    if (!isAnswer(reply)) continue;
    const result = reply.results[step] as number;
    if (isNew && (reply.holdOff > 0 || result === FULL || reply.master.server.refusal)) continue;
    if (result === NO) votes.no++;
    else votes.yes++;
    if (result > votes.highest) {
      votes.highest = result;
      votes.atHighest = 0;
    }
    if (result === votes.highest) votes.atHighest++;
  }
  votes.won = votes.yes >= majorityOf(outcomes.length);
  votes.lost = outcomes.length - votes.no < majorityOf(outcomes.length);
  return votes;
}

/** The claims of which there are `needed` copies. Each has its token, unless the copies leave that in doubt. */
export function mergeClaims(copies: readonly StoredClaim[], needed: number, majority: number): StoredClaim[] {
  const byId = new Map<string, { claim: StoredClaim; tokens: StoredClaim['token'][] }>();
  for (const claim of copies) {
    const known = byId.get(claim.id);
    if (known) known.tokens.push(claim.token);
    else byId.set(claim.id, { claim, tokens: [claim.token] });
  }
  return [...byId.values()]
    .filter(({ tokens }) => tokens.length >= needed)
    .map(({ claim, tokens }) => {
      const enough = Math.min(majority, tokens.length);
      return {
        ...claim,
        token: tokens.find((one) => tokens.filter((other) => other === one).length >= enough),
      };
    });
}

/** The lease that ends first, which is right for whichever nodes make up a majority. */
export function leaseOf(outcomes: readonly Outcome<Reply>[]): Lease {
  const leases = outcomes.filter(isAnswer).map((reply) => reply.lease);
  return leases.reduce((first, lease) => (lease.from < first.from ? lease : first));
}

/** Why a new claim had no majority: the name is taken, too many nodes hold off, or too many refuse. */
export function explainDefeat(outcomes: readonly Outcome<Reply>[], votes: Votes): Answer | Error {
  const missing = majorityOf(outcomes.length) - votes.yes - votes.no;
  if (missing <= 0) return { state: 'busy' };
  const replies = outcomes.filter(isAnswer);
  const holdingOff = replies.filter((reply) => reply.holdOff > 0).sort((a, b) => a.holdOff - b.holdOff);
  const { holdOff, holdOffReason } = holdingOff[missing - 1] ?? {};
  if (holdOff)
    return { state: 'busy', holdOff, holdOffReason: holdOffReason && `needs a node that ${holdOffReason}` };
  const servers = replies.map((reply) => reply.master.server);
  const full = replies.find((reply) => reply.results.includes(FULL));
  return (
    servers.find((server) => server.refusal)?.refusal ?? outOfMemory(String(full?.master.server.address))
  );
}
