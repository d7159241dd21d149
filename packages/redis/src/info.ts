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
  /** Those that are in step. */
  readonly replicas: number;
  /** The policy by which it evicts keys, if it can. */
  readonly eviction: string | undefined;
}

export function parseInfo(text: string): Info {
  const field = (name: string): string | undefined => new RegExp(`^${name}:(.*)`, 'm').exec(text)?.[1];
  const policy = field('maxmemory_policy');
  return {
    version: field('redis_version') ?? 'unknown',
    runId: field('run_id') ?? '',
    mode: field('redis_mode') ?? field('server_mode') ?? 'standalone',
    isReplica: field('role') === 'slave',
    uptime: Number(field('uptime_in_seconds') ?? 0),
    promotion: field('master_replid2')?.replace(/^0+$/, ''),
    replicas: text.match(/^slave\d+:.*state=online.*lag=[01]\b/gm)?.length ?? 0,
    // Some managed servers have a memory limit and do not show it.
    eviction: field('maxmemory') !== '0' && policy !== 'noeviction' ? policy : undefined,
  };
}
