import { refused, toError, unreachable } from '@anylock/core/adapter';

/** gRPC's CANCELLED, UNKNOWN, DEADLINE_EXCEEDED, INTERNAL and UNAVAILABLE: the member's trouble, not the request's. */
const MEMBER_CODES: readonly unknown[] = [1, 2, 4, 13, 14];

/** A failure that another member, or a new connection, may not have. The request may still take effect. */
export class MemberFailure extends Error {}

/** No answer came in time. */
export class Silence extends MemberFailure {}

/** The address is up, and cannot serve this URL. The message has the fix. */
export class Misfit extends MemberFailure {}

export function fromGrpc(
  status: { code?: number; details?: string; message?: string },
  endpoint: string,
): Error {
  const text = (status.details || status.message || `gRPC status ${status.code}`)
    .replace(
      /^No connection established\. Last error: (Error: )?|\s*Resolution note:\s*$|\s*\(\d{4}-[\dT:.-]+Z\)/g,
      '',
    )
    .trim();
  const isRefusal =
    /auth|permission|lease not found|space exceeded/.test(text) && /^(etcdserver|auth):/.test(text);
  return MEMBER_CODES.includes(status.code) && !isRefusal
    ? new MemberFailure(`${endpoint}: ${text}`)
    : new Error(text);
}

export const needsNewToken = saying(
  /invalid auth token|user name is empty|revision (of auth store|in header) is old/,
);
export const isAuthOff = saying(/authentication is not enabled/);
export const isLeaseGone = saying(/lease not found/);
export const isFull = saying(/database space exceeded/);
export const isCompacted = saying(/revision has been compacted/);

/** What core is told: a refusal with its fix, an outage, or an error to retry. */
export function explain(error: unknown, namespace: string): Error {
  const { message } = toError(error);
  if (error instanceof Misfit) return refused(`The etcd address ${message}`);
  if (error instanceof MemberFailure) {
    const cause = message.replace(/\.$/, '');
    // Without the addresses, since a host's name may have one of these words in it.
    if (/certificate|altnames|SSL routines/i.test(cause.replace(/\S+:\d+\b/g, '')))
      return refused(`TLS with etcd failed at ${cause}. Check etcds://, cacert, cert and key.`, error);
    return unreachable(error);
  }
  const fix = fixFor(message, namespace);
  return fix === undefined ? toError(error) : refused(`etcd refused a request (${message}). ${fix}`, error);
}

function fixFor(message: string, namespace: string): string | undefined {
  if (/authentication failed/.test(message)) return 'Check the user and the password.';
  if (/user name is empty/.test(message))
    return 'Put USER:PASSWORD@ before the host in the URL, or set credentials.';
  if (/permission denied/.test(message))
    return `Give the user's role the right: etcdctl role grant-permission ROLE --prefix readwrite ${namespace}/`;
  if (/too many operations|request is too large/.test(message))
    return 'Set --max-txn-ops and --max-request-bytes to at least their defaults.';
  if (/database space exceeded/.test(message))
    return 'Its quota is full: run etcdctl compact, defrag and alarm disarm, and start etcd with --auto-compaction-retention=5m so that it does not fill again.';
  return undefined;
}

function saying(pattern: RegExp): (error: unknown) => boolean {
  return (error) => error instanceof Error && pattern.test(error.message);
}
