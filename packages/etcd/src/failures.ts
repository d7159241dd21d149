import { refused, toError, unreachable } from '@anylock/core/adapter';

/** gRPC's CANCELLED, UNKNOWN, DEADLINE_EXCEEDED, INTERNAL and UNAVAILABLE: the member's trouble, not the request's. */
const MEMBER_CODES: readonly unknown[] = [1, 2, 4, 13, 14];

/** A failure that another member, or a new connection, may not have. The request may still take effect. */
export class MemberFailure extends Error {}

/** No answer came in time. */
export class Silence extends MemberFailure {}

export function fromGrpc(error: Error & { code?: number; details?: string }, endpoint: string): Error {
  const text = (error.details || error.message)
    .replace(
      /^No connection established\. Last error: (Error: )?|\s*Resolution note:\s*$|\s*\(\d{4}-[\dT:.-]+Z\)/g,
      '',
    )
    .trim();
  const isRefusal =
    /auth|permission|lease not found|space exceeded/.test(text) && /^(etcdserver|auth):/.test(text);
  return MEMBER_CODES.includes(error.code) && !isRefusal
    ? new MemberFailure(`${endpoint}: ${text}`)
    : new Error(text);
}

export function needsNewToken(error: unknown): boolean {
  return says(error, /invalid auth token|user name is empty|revision (of auth store|in header) is old/);
}

export function isAuthOff(error: unknown): boolean {
  return says(error, /authentication is not enabled/);
}

export function isLeaseGone(error: unknown): boolean {
  return says(error, /lease not found/);
}

export function isFull(error: unknown): boolean {
  return says(error, /database space exceeded/);
}

export function isCompacted(error: unknown): boolean {
  return says(error, /revision has been compacted/);
}

/** What core is told: a refusal with its fix, an outage, or an error to retry. */
export function explain(error: unknown, root: string): Error {
  const { message } = toError(error);
  if (error instanceof MemberFailure) {
    const cause = message.replace(/\.$/, '');
    // Without the addresses, since a host's name may have one of these words in it.
    if (/certificate|altnames|SSL routines/i.test(cause.replace(/\S+:\d+\b/g, '')))
      return refused(`TLS with etcd failed at ${cause}. Check etcds://, cacert, cert and key.`, error);
    // A server that is going down hangs up in the same way, so this stays an outage.
    if (says(error, /Failed to connect|before secure TLS/))
      return unreachable(`${cause}, as happens when etcd:// and etcds:// are mixed up`);
    return unreachable(error);
  }
  const fix = fixFor(error, root);
  return fix === undefined ? toError(error) : refused(`etcd refused a request (${message}). ${fix}`, error);
}

function fixFor(error: unknown, root: string): string | undefined {
  if (says(error, /authentication failed/)) return 'Check the user and the password.';
  if (says(error, /user name is empty/)) return 'Put USER:PASSWORD@ before the host in the URL.';
  if (says(error, /permission denied/))
    return `Give the user's role the right: etcdctl role grant-permission ROLE --prefix readwrite ${root}`;
  if (says(error, /too many operations|request is too large/))
    return 'Set --max-txn-ops and --max-request-bytes to at least their defaults.';
  if (isFull(error))
    return 'Its quota is full: run etcdctl compact, defrag and alarm disarm, and start etcd with --auto-compaction-retention=5m so that it does not fill again.';
  return undefined;
}

function says(error: unknown, pattern: RegExp): boolean {
  return error instanceof Error && pattern.test(error.message);
}
