import type { Finding } from '@anylock/core/adapter';
import type { MemberClocks } from './clocks.js';
import type { Cluster } from './cluster.js';
import type { EtcdConfig } from './config.js';
import { isCompacted } from './errors.js';

/** A cluster with less history than this may simply not have had its first compaction yet. */
const LONG_HISTORY = 10_000;

export async function diagnose(
  cluster: Cluster,
  clocks: MemberClocks,
  config: EtcdConfig,
  key: Buffer,
): Promise<Finding[]> {
  const { header } = await cluster.call('range', { key });
  // A user who may take locks may not be allowed to ask these.
  const unknown =
    (subject: string) =>
    (error: Error): Finding => ({ subject, detail: `not known: ${error.message}`, unseen: true });
  return Promise.all([
    server(cluster).catch(unknown('server')),
    members(cluster, config.endpoints.length).catch(unknown('members')),
    compaction(cluster, key, Number(header.revision)),
    clocks.read().then(describeClocks),
  ]);
}

async function server(cluster: Cluster): Promise<Finding> {
  const { version, dbSize, errors } = await cluster.call('status', {});
  const detail = `etcd ${version}, with a database of ${Math.ceil(Number(dbSize) / 2 ** 20)} MiB`;
  if (errors.length === 0) return { subject: 'server', detail };
  return {
    subject: 'server',
    detail: `${detail}, reports ${errors.join('; ').trim()}`,
    fix: 'Remove the cause (for NOSPACE: etcdctl compact, then defrag), and run etcdctl alarm disarm.',
  };
}

async function members(cluster: Cluster, endpoints: number): Promise<Finding> {
  const voters = (await cluster.call('memberList', {})).members.filter((member) => !member.isLearner).length;
  const finding = { subject: 'members', detail: `${voters} voting, ${endpoints} in the URL` };
  if (voters < 3) return { ...finding, fix: 'Run three members, so that locking goes on when one is down.' };
  if (endpoints > 1) return finding;
  return { ...finding, fix: 'List every member in the URL, unless this address is a load balancer.' };
}

async function compaction(cluster: Cluster, key: Buffer, revision: number): Promise<Finding> {
  const subject = 'compaction';
  try {
    await cluster.call('range', { key, revision: 1 });
  } catch (error) {
    if (isCompacted(error)) return { subject, detail: 'history has been compacted' };
    throw error;
  }
  const detail = `none yet, in ${revision} revisions`;
  const fix =
    'Start etcd with --auto-compaction-retention=5m, or its quota will fill and no lock be granted.';
  return revision < LONG_HISTORY ? { subject, detail, unseen: true } : { subject, detail, fix };
}

function describeClocks(times: readonly number[]): Finding {
  const subject = 'clocks';
  if (times.length === 0) {
    const detail = 'too few members answer HTTP, so an election or a restart lengthens done-marks';
    return { subject, detail, fix: 'Use addresses that serve both gRPC and HTTP, as etcd does by default.' };
  }
  const spread = Math.max(...times) - Math.min(...times);
  if (spread <= 2)
    return { subject, detail: 'they can be read, so done-marks end on time after an election' };
  const detail = `they differ by ${spread} s, by which an election or a restart can lengthen done-marks`;
  return { subject, detail, fix: "Keep the members' clocks in step, with NTP." };
}
