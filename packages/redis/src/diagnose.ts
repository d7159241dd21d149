import type { Finding } from '@anylock/core/adapter';
import { cureForEviction } from './eviction.js';
import type { Server } from './server.js';
import type { Forecast } from './shard.js';

/** What holds for any server, alone or as a Redlock node. */
export function diagnoseServer(server: Server): Finding[] {
  const { address, info } = server;
  const eviction = { subject: 'eviction', ...diagnoseEviction(server) };
  if (info === undefined) {
    const detail = `${address} refuses INFO, so a restart or a failover can go unnoticed`;
    return [{ subject: 'rights', detail, fix: 'Allow it: ACL SETUSER NAME +info', unseen: true }, eviction];
  }
  const detail = `${address} runs ${info.version}`;
  if (info.runId) return [{ subject: 'server', detail }, eviction];
  const risk = `${detail}, but shows no run_id, so a restart from saved data or a failover can go unnoticed`;
  return [
    { subject: 'server', detail: risk, fix: 'Fence the writes that must not be made twice.', unseen: true },
    eviction,
  ];
}

function diagnoseEviction({ address, info, keeping }: Server): Omit<Finding, 'subject'> {
  const policy = info?.policy;
  if (keeping === 'expiring') return { detail: `${address} evicts no keys` };
  if (keeping === 'lasting' && policy)
    return { detail: `${address} evicts only keys with an expiry (${policy}), and locks there have none` };
  if (keeping === 'lasting') {
    return {
      detail: `${address} hides its eviction policy. Locks there have no expiry, but allkeys-* would evict them`,
      fix: "Check in the service's console that maxmemory-policy is noeviction or volatile-*.",
      unseen: true,
    };
  }
  return {
    detail: `${address} ${policy ? `can evict a held lock (${policy})` : 'hides its eviction policy, and may evict a held lock'}`,
    fix: cureForEviction(policy),
  };
}

export function diagnoseHoldOffs(forecasts: readonly Forecast[], strict: boolean): Finding[] {
  const subject = 'hold-off';
  const longest = new Map<string, Finding>();
  for (const { address, holdOff, reason } of forecasts.toSorted((a, b) => a.holdOff - b.holdOff)) {
    const detail = `${address} ${reason ?? 'may have missed claims'}, and grants no lock for ${holdOff} ms more`;
    if (holdOff > 0) longest.set(address, { subject, detail });
  }
  if (strict) return [...longest.values()];
  const detail = 'strict is off, so a holder that is cut off during an empty restart can meet a second one';
  return [
    ...longest.values(),
    { subject, detail, fix: 'Unless this is a throw-away server, remove lock.strict=false.' },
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
  if (!info || !(info.replicas || info.countsSyncs))
    return { subject, detail: `${address} does not say whether it has had replicas`, unseen: true };
  if (!info.replicas) return { subject, detail: `${address} shows no replica in step` };
  const detail = `${address} has ${info.replicas} in step`;
  if (!replicaAck) {
    const risk = `${detail}, but a master that is replaced and runs on can keep granting`;
    return { subject, detail: risk, fix: 'Remove lock.replicaAck=false.' };
  }
  if ((await main.callIfAllowed('wait', 0, 1)) !== undefined) return { subject, detail };
  const cost = `${detail}, but they cannot confirm it, which costs a new connection or a poll each second`;
  return { subject, detail: cost, fix: 'Allow WAIT: ACL SETUSER NAME +wait' };
}
