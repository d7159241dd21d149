import type { Address, CredentialSource } from '@anylock/core/adapter';
import type { RedisOptions } from 'ioredis';

/** What a server runs as. */
export type Mode = 'standalone' | 'sentinel' | 'cluster';

/** What may change from one connection to the next. */
export interface Login {
  readonly username?: string;
  readonly password?: string;
  /** Asked once the socket is open. It wins over the two above. */
  readonly credentials?: CredentialSource;
  readonly tls?: RedisOptions['tls'];
}

/** What a URL or a client says, whatever its library: the options of ioredis, and those that it lacks. */
export interface Options extends Omit<RedisOptions, 'sentinelTLS'> {
  readonly sentinelTLS?: RedisOptions['tls'];
  /** Makes it a Cluster. */
  readonly seeds?: readonly Address[];
  readonly credentials?: CredentialSource;
  readonly sentinelCredentials?: CredentialSource;
}

/** The scheme to suggest. A hint must never lead from a URL with TLS to one without. */
export function schemeFor(kind: Mode | 'redlock', secure: boolean): string {
  const s = secure ? 's' : '';
  if (kind === 'redlock') return `redlock${s}://`;
  return kind === 'standalone' ? `redis${s}://` : `redis${s}+${kind}://`;
}
