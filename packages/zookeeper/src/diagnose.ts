import type { Finding } from '@anylock/core/adapter';
import type { Acl } from './driver.js';
import { isStandalone } from './lease.js';
import type { Context } from './requests.js';

const READ_ONLY = 1;

export function diagnose({ connection, acl }: Context, root: string, servers: number): Finding[] {
  return [describeServers(isStandalone(connection), servers), describeAccess(root, acl)];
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
  const records = acl.map((entry) => entry.toRecord());
  if (!records.some(({ id, perms }) => id.scheme === 'world' && perms !== READ_ONLY))
    return { subject, detail: `only the users in its ACL may change ${root}` };
  return {
    subject,
    detail: `anyone who can reach ZooKeeper may change ${root}`,
    fix: 'Put user:password@ in the URL, and either use a new namespace or restrict this one with setAcl -R.',
  };
}
