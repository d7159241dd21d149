import type { Finding } from '@anylock/core/adapter';
import type { Server } from './server.js';

/** What holds for any server, alone or as a Redlock node. */
export function diagnoseServer({ address, info }: Server): Finding[] {
  if (info === undefined) {
    const detail = `${address} refuses INFO, so a restart, a failover or an eviction policy can go unnoticed`;
    return [{ subject: 'rights', detail, fix: 'Allow it: ACL SETUSER NAME +info' }];
  }
  const eviction = info.eviction
    ? {
        detail: `${address} can evict a held lock (${info.eviction})`,
        fix: 'Set maxmemory-policy to noeviction.',
      }
    : { detail: `${address} evicts no keys` };
  return [
    { subject: 'server', detail: `${address} runs Redis ${info.version}` },
    { subject: 'eviction', ...eviction },
  ];
}

export function diagnoseChannels(address: string, subscribed: boolean, namespace: string): Finding {
  if (subscribed) return { subject: 'wake-up', detail: `${address} pushes hand-offs` };
  return {
    subject: 'wake-up',
    detail: `${address} refuses this user its channels, so waiters poll`,
    fix: `Allow them: ACL SETUSER NAME &${namespace}:* +publish +subscribe`,
  };
}

export async function diagnoseReplicas(
  { address, info, main }: Server,
  replicaAck: boolean,
): Promise<Finding> {
  const subject = 'replicas';
  if (!info?.replicas) return { subject, detail: `${address} shows no replica in step` };
  const detail = `${address} has ${info.replicas} in step`;
  const risk = `${detail}, but a master that is replaced and runs on can keep granting`;
  if (!replicaAck) return { subject, detail: risk, fix: 'Remove lock.replicaAck=false.' };
  if ((await main.callIfAllowed('wait', 0, 1)) !== undefined) return { subject, detail };
  return { subject, detail: risk, fix: 'Allow WAIT: ACL SETUSER NAME +wait' };
}
