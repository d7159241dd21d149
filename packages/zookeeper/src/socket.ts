import { connect, type Socket } from 'node:net';
import { type ConnectionOptions, connect as connectTls } from 'node:tls';
import { type Address, withServerName } from '@anylock/core/adapter';

/** It never keeps the process alive. Over TLS, `onReady` comes only once the certificate has been accepted. */
export function openSocket(
  { host, port = 0 }: Address,
  tls: ConnectionOptions | undefined,
  onReady?: () => void,
): Socket {
  const socket = tls
    ? connectTls({ ...withServerName(tls, host), host, port }, onReady)
    : connect({ host, port }, onReady);
  return socket.setNoDelay().unref();
}
