import { rm } from 'node:fs/promises';
import type { LinkFault } from '@anylock/conformance';
import { scratchFolder } from '@anylock/testbed';
import type { Crew } from './crew.js';

export interface ClientFault {
  /** Whether it needs a network between the client and the store. */
  readonly network: boolean;
  /** Whether it keeps a holder from renewing while it lasts. Such a fault sometimes outlasts the lease. */
  readonly cutsOff: boolean;
  /** Whether a provider with `thread: true` should keep its locks through it. */
  readonly sparesThreads?: boolean;
  /** Resolves once the fault is in force, with the way to end it. It stays in force until then. */
  strike(crew: Crew): Promise<() => Promise<unknown>>;
}

/** `again` is repeated every second or two, for a fault that would otherwise be over at once. */
function linkFault(fault: LinkFault, cutsOff: boolean, again?: LinkFault): ClientFault {
  return {
    network: true,
    cutsOff,
    async strike(crew) {
      const member = crew.victim;
      await member.call('link', fault, (Math.random() * crew.shortestTtl) / 20);
      const repeating = again && setInterval(() => member.call('link', again), 700 + Math.random() * 1500);
      return () => {
        clearInterval(repeating);
        return member.call('link', 'heal');
      };
    },
  };
}

export const CLIENT_FAULTS: Record<string, ClientFault> = {
  silence: linkFault('silence', true),
  'lost replies': linkFault('holdReplies', true, 'reset'),
  refusal: linkFault('refuse', true),
  'dead sockets': linkFault('forget', false),
  delay: linkFault('delay', false),
  'cuts in mid-frame': linkFault('cutMidFrame', false, 'cutMidFrame'),
  'frozen process': {
    network: false,
    cutsOff: true,
    async strike(crew) {
      const member = crew.victim;
      member.freeze();
      return async () => member.resume();
    },
  },
  'killed process': {
    network: false,
    cutsOff: false,
    async strike(crew) {
      await crew.dismiss(crew.victim);
      const replaced = crew.enlist(0);
      return () => replaced;
    },
  },
  'clock jump': {
    network: false,
    cutsOff: false,
    async strike(crew) {
      const member = crew.victim;
      await member.call('skew', (Math.random() * 2 - 1) * 3_600_000);
      return () => member.call('skew', 0);
    },
  },
  'blocked event loop': {
    network: false,
    cutsOff: true,
    sparesThreads: true,
    async strike(crew) {
      const gate = scratchFolder('block');
      await crew.victim.call('block', gate);
      return () => rm(gate, { recursive: true });
    },
  },
};
