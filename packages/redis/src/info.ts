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
  /** What a replica would show as its `promotion` if it took this server's place. */
  readonly history: string;
  /** Whether anything shows that it, or the data that it started from, once followed a master. */
  readonly hasFollowed: boolean;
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
  /** Whether it counts the replicas that have come and gone. */
  readonly countsSyncs: boolean;
  /** Its `maxmemory-policy`, unless it hides that. */
  readonly policy: string | undefined;
  /** Whether it shows a policy by which it can evict keys now. */
  readonly evicts: boolean;
  readonly evicted: number;
}

/** All that `parseInfo` reads, besides the uptime and a line for each replica. */
// biome-ignore format: a list
export const FIELDS = [
  'redis_version', 'dragonfly_version', 'redis_mode', 'server_mode', 'run_id', 'maxmemory', 'maxmemory_policy',
  'total_net_repl_input_bytes', 'sync_full', 'sync_partial_ok', 'evicted_keys',
  'role', 'connected_slaves', 'master_replid', 'master_replid2', 'repl_backlog_active',
] as const;

export function parseInfo(text: string): Info {
  const field = (name: (typeof FIELDS)[number] | 'uptime_in_seconds'): string | undefined =>
    new RegExp(`^${name}:(.*)`, 'm').exec(text)?.[1];
  const policy = field('maxmemory_policy') || undefined;
  const promotion = field('master_replid2')?.replace(/^0+$/, '');
  const received = field('total_net_repl_input_bytes');
  const dragonfly = field('dragonfly_version');
  const history = field('master_replid') ?? '';
  // Dragonfly has no run_id, and draws its replication id anew at each start.
  const runId = field('run_id') ?? (dragonfly ? history : '');
  const connected = Number(field('connected_slaves') ?? 0);
  const syncs = Number(field('sync_full') ?? 0) + Number(field('sync_partial_ok') ?? 0);
  return {
    version: dragonfly
      ? `Dragonfly ${dragonfly}`
      : `Redis ${field('redis_version') ?? 'of an unknown version'}`,
    runId,
    mode: field('redis_mode') ?? field('server_mode') ?? 'standalone',
    isReplica: field('role') === 'slave' || field('role') === 'replica',
    uptime: Number(field('uptime_in_seconds') ?? 0),
    promotion,
    history,
    hasFollowed: Boolean(promotion) || Number(received) > 0,
    wasReplica: received === undefined ? Boolean(promotion) : received !== '0',
    connected,
    replicas: text.match(/^slave\d+:.*state=online.*lag=[01]\b/gm)?.length ?? 0,
    syncs,
    hasBacklog: field('repl_backlog_active') === '1',
    replication: `${runId} ${syncs} ${connected}`,
    countsSyncs: field('sync_full') !== undefined,
    policy,
    // Some managed servers have a memory limit and do not show it.
    evicts: field('maxmemory') !== '0' && policy !== undefined && policy !== 'noeviction',
    evicted: Number(field('evicted_keys') ?? 0),
  };
}
