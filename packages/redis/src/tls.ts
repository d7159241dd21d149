import { isIP } from 'node:net';
import { type ConnectionOptions, checkServerIdentity } from 'node:tls';
import { withServerName } from '@anylock/core/adapter';

/**
 * The options for one handshake. Sentinels and Cluster nodes announce addresses that no certificate lists. So an
 * announced server may show a certificate for its own address, or for a host that the user named: whoever holds
 * that one is trusted to say where the locks are anyway.
 */
export function tlsFor(
  given: ConnectionOptions | string | true,
  host: string,
  announcedBy: readonly string[] = [],
): ConnectionOptions {
  // ioredis also takes `true`, and the name of a set of authorities that it knows.
  const options: ConnectionOptions =
    typeof given === 'object' ? given : given === true ? {} : ({ profile: given } as ConnectionOptions);
  const hosts = [options.host ?? host, ...announcedBy];
  const named = withServerName(options, hosts.find((name) => !isIP(name)) ?? host);
  if (options.servername || options.checkServerIdentity || announcedBy.length === 0) return named;
  return {
    ...named,
    checkServerIdentity(_, certificate) {
      const mismatches = hosts.map((name) => checkServerIdentity(name, certificate));
      return mismatches.includes(undefined) ? undefined : mismatches[0];
    },
  };
}
