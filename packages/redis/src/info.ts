/** What INFO says of a server, as far as it bears on locks. */
export interface Info {
  readonly version: string;
  readonly runId: string;
  readonly mode: string;
  readonly isReplica: boolean;
  /** In whole seconds. It may be almost one too many. */
  readonly uptime: number;
  /** Differs for each promotion. Empty if there has been none, and undefined if the server does not say. */
  readonly promotion: string | undefined;
  /** Whether this process has ever followed a master. A restart can look like a promotion otherwise. */
  readonly wasReplica: boolean;
  /** The replicas that are connected, and those of them that are in step. */
  readonly connected: number;
  readonly replicas: number;
  /** How often a replica has attached itself since the statistics were reset. */
  readonly syncs: number;
  /** Whether it keeps writes for replicas to catch up on, as it does for an hour after the last has gone. */
  readonly hasBacklog: boolean;
  /** Changes whenever a replica comes or goes. */
  readonly replication: string;
  /** The policy by which it evicts keys, if it can. */
  readonly eviction: string | undefined;
}

export function parseInfo(text: string): Info {
  const field = (name: string): string | undefined => new RegExp(`^${name}:(.*)`, 'm').exec(text)?.[1];
  const policy = field('maxmemory_policy');
  const promotion = field('master_replid2')?.replace(/^0+$/, '');
  const connected = Number(field('connected_slaves') ?? 0);
  const syncs = Number(field('sync_full') ?? 0) + Number(field('sync_partial_ok') ?? 0);
  return {
    version: field('redis_version') ?? 'unknown',
    runId: field('run_id') ?? '',
    mode: field('redis_mode') ?? field('server_mode') ?? 'standalone',
    isReplica: field('role') === 'slave',
    uptime: Number(field('uptime_in_seconds') ?? 0),
    promotion,
    wasReplica: Boolean(promotion) && field('total_net_repl_input_bytes') !== '0',
    connected,
    replicas: text.match(/^slave\d+:.*state=online.*lag=[01]\b/gm)?.length ?? 0,
    syncs,
    hasBacklog: field('repl_backlog_active') === '1',
    replication: `${field('run_id')} ${syncs} ${connected}`,
    // Some managed servers have a memory limit and do not show it.
    eviction: field('maxmemory') !== '0' && policy !== 'noeviction' ? policy : undefined,
  };
}
