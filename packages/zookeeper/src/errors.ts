import { quote, refused } from '@anylock/core/adapter';

export const OK = 0;
export const NO_NODE = -101;
export const NODE_EXISTS = -110;
export const NOT_EMPTY = -111;
export const SESSION_EXPIRED = -112;
export const SESSION_MOVED = -118;
export const AUTH_REQUIRED = -124;
const NO_AUTH = -102;
const INVALID_ACL = -114;
const EPHEMERAL_ON_LOCAL_SESSION = -120;
const QUOTA_EXCEEDED = -125;

/** A server is up at the address, so this is no outage, but it has not served us. That may pass, so core retries. */
export class TurnedAway extends Error {}

export function explain(code: number, path: string): Error {
  const node = quote(path);
  switch (code) {
    case NO_AUTH:
    case INVALID_ACL:
      return refused(
        `ZooKeeper denied access to ${node}. Give the username and password that created this namespace, or grant this user all rights (cdrwa) on it.`,
      );
    case AUTH_REQUIRED:
      return refused(
        'ZooKeeper admits only authenticated sessions. Put USER:PASSWORD@ before the host in the URL, and have digest in enforce.auth.schemes: the driver has no SASL.',
      );
    case QUOTA_EXCEEDED:
      return refused(`ZooKeeper's quota has no room for ${node}. Raise it with setquota.`);
    case EPHEMERAL_ON_LOCAL_SESSION:
      return refused(
        'ZooKeeper allows this session no ephemeral nodes. Set localSessionsUpgradingEnabled=true.',
      );
    case NO_NODE:
      return new Error(`the node ${node} is missing`);
    default:
      return new Error(`the server answered with error ${code} for ${node}`);
  }
}
