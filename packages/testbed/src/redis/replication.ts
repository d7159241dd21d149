import { until } from '@anylock/conformance';
import { RedisNode } from './node.js';

/** Without this a master waits five seconds for more replicas before it sends its data. */
export const PROMPT_SYNC = 'repl-diskless-sync-delay 0';

export async function startReplica(master: RedisNode): Promise<RedisNode> {
  const replica = await RedisNode.start({ config: [PROMPT_SYNC, `replicaof 127.0.0.1 ${master.port}`] });
  await untilFollowing(replica, master);
  return replica;
}

export async function untilFollowing(replica: RedisNode, master: RedisNode): Promise<void> {
  const following = async (): Promise<boolean> =>
    (await replica.info('master_link_status')) === 'up' &&
    (await master.call('INFO', 'replication')).includes(`port=${replica.port},state=online`);
  await until(`${replica.address} follows ${master.address}`, following, 60_000);
}
