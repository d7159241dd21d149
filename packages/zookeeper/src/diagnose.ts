import type { Finding } from '@anylock/core/adapter';
import { isStandalone } from './lease.js';
import type { Acl } from './records.js';
import type { Context } from './requests.js';
import { type Timing, timingFault } from './ticks.js';

const READ_ONLY = 1;

export function diagnose(
  { connection, acl }: Context,
  root: string,
  servers: number,
  timings: Timing[],
): Finding[] {
  const standalone = isStandalone(connection);
  const ticks = standalone ? [] : [describeTicks(timings, servers, connection.ttl)];
  return [describeServers(standalone, servers), ...ticks, describeAccess(root, acl)];
}

function describeTicks(timings: readonly Timing[], servers: number, ttl: number): Finding {
  const subject = 'ticks';
  const fault = timingFault(timings, ttl);
  if (fault) return { subject, detail: 'the ttl is too short for this ensemble', fix: fault };
  if (timings.length < servers) {
    const detail = `${servers - timings.length} of ${servers} members did not show their tickTime. The ttl must be two ticks or more, and four with observers. To have that checked, add conf to 4lw.commands.whitelist`;
    return { subject, detail, unseen: true };
  }
  if (
    new Set(timings.map(({ tickTime, maxSessionTimeout }) => `${tickTime} ${maxSessionTimeout}`)).size > 1
  ) {
    const detail = 'the members differ in tickTime or maxSessionTimeout, so a move can end a hold';
    return { subject, detail, fix: 'Give every member the same values.' };
  }
  return {
    subject,
    detail: `every member has a tickTime of ${timings[0]?.tickTime} ms, which suits the ttl`,
  };
}

function describeServers(standalone: boolean, servers: number): Finding {
  const subject = 'ensemble';
  if (standalone && servers > 1) {
    const detail = `the URL names ${servers} servers, but this one is standalone and shares no locks with the others`;
    return { subject, detail, fix: 'Join the servers into an ensemble, or name only one.' };
  }
  if (standalone) {
    const detail = 'a standalone server: locking stops while it is down';
    return { subject, detail, fix: 'Run an ensemble of three or five servers.' };
  }
  const detail = `an ensemble, of which the URL names ${servers}`;
  return { subject, detail, ...(servers === 1 && { fix: 'Name every member, so that a session can move.' }) };
}

function describeAccess(root: string, acl: readonly Acl[]): Finding {
  const subject = 'access';
  if (!acl.some(({ scheme, perms }) => scheme === 'world' && perms !== READ_ONLY))
    return { subject, detail: `only the users in its ACL may change ${root}` };
  return {
    subject,
    detail: `anyone who can reach ZooKeeper may change ${root}`,
    fix: 'Put user:password@ in the URL, and either use a new namespace or restrict this one with setAcl -R.',
  };
}
