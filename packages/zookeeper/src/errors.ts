import type { Socket } from 'node:net';
import { type Address, formatAddress, quote, refused, unreachable } from '@anylock/core/adapter';

export const OK = 0;
export const NO_NODE = -101;
export const NODE_EXISTS = -110;
export const NOT_EMPTY = -111;
export const SESSION_EXPIRED = -112;
export const SESSION_MOVED = -118;
export const AUTH_REQUIRED = -124;
export const NO_AUTH = -102;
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

/** The first bytes of a TLS alert or handshake. */
export function isTlsRecord(bytes: Buffer): boolean {
  return (bytes[0] === 0x15 || bytes[0] === 0x16) && bytes[1] === 3;
}

/** For a port that wants `tls`, or `plain` text, or that has sent these bytes. */
export function wrongEndpoint(address: Address, sign: 'tls' | 'plain' | Buffer): Error {
  const name = formatAddress(address);
  if (sign === 'plain')
    return new TurnedAway(`${name} does not speak TLS. Name the server's secureClientPort, often 2281`);
  if (sign === 'tls' || isTlsRecord(sign))
    return new TurnedAway(`${name} speaks only TLS. Start the URL with zookeepers://`);
  const start = sign.toString('latin1', 0, 8);
  const hint = /^-[A-Z]{3}/.test(start)
    ? 'looks like Redis, whose URL starts with redis://'
    : start.startsWith('HTTP/')
      ? 'speaks HTTP, as the AdminServer and etcd do'
      : 'answers in another protocol';
  return new TurnedAway(`${name} ${hint}. Name ZooKeeper's client port, usually 2181`);
}

export function needsClientCertificate(address: Address): Error {
  return new TurnedAway(
    `${formatAddress(address)} refused the TLS connection. It may want a client certificate from an authority that it trusts: give tls.cert and tls.key`,
  );
}

/** Whether the other end speaks TLS, and one end has refused the other. */
export function isTlsRefusal({ code = '' }: NodeJS.ErrnoException, socket: Socket): boolean {
  return Boolean(Reflect.get(socket, 'authorizationError')) || /^ERR_SSL_.*ALERT/.test(code);
}

/** A server that we do not trust, or that does not trust us, is up. So that is no outage. */
export function explainSocketError(error: NodeJS.ErrnoException, socket: Socket, address: Address): Error {
  if (!isTlsRefusal(error, socket)) return unreachable(error);
  if (error.code?.startsWith('ERR_SSL_')) return needsClientCertificate(address);
  const fix =
    error.code === 'ERR_TLS_CERT_ALTNAME_INVALID'
      ? 'Use a host name that it has, or give that name as tls.servername'
      : 'If it is from a private authority, give the file of that authority as tls.ca';
  return new TurnedAway(
    `the certificate of ${formatAddress(address)} was refused (${error.message}). ${fix}`,
  );
}
