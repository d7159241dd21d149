import { once } from 'node:events';
import { connect } from 'node:net';
import { addAbortSignal } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ConnectionOptions } from 'node:tls';
import { type Address, formatAddress } from '@anylock/core/adapter';
import { isTlsRecord, isTlsRefusal, needsClientCertificate, TurnedAway, wrongEndpoint } from './errors.js';
import { openSocket } from './socket.js';

// Looks at an address from outside a session. No probe sends credentials.

type Tls = ConnectionOptions | undefined;

/** How long a reset may come after the end of a connection. */
const RESET_DELAY = 100;
/** ZooKeeper answers a four-letter command at once. A server that reads lines is sent a line's end after this. */
const LINE_DELAY = 100;
/** Every answer to `srvr` has one of these, also when it is not allowed or the server is not serving. */
const FROM_ZOOKEEPER = /zookeeper|whitelist/i;

/** The answer to a four-letter command, which is empty if there is none. */
export async function ask(address: Address, tls: Tls, command: string, signal: AbortSignal): Promise<Buffer> {
  const socket = addAbortSignal(
    signal,
    openSocket(address, tls, () => socket.write(command)),
  );
  const parts: Buffer[] = [];
  socket.on('error', () => {}).on('data', (data: Buffer) => parts.push(data));
  if (command === 'srvr') {
    socket.setTimeout(LINE_DELAY, () => socket.connecting || socket.write('\r\n'));
    socket.once('data', () => socket.destroy());
  }
  await new Promise((resolve) => socket.once('close', resolve));
  return Buffer.concat(parts);
}

/** For an address that leaves a handshake unanswered. Redis does, since it waits for the end of a line. */
export async function findStranger(address: Address, signal: AbortSignal): Promise<Error | undefined> {
  const answer = await ask(address, undefined, 'srvr', signal);
  return answer.length === 0 || FROM_ZOOKEEPER.test(String(answer))
    ? undefined
    : wrongEndpoint(address, answer);
}

/** Why an address has hung up on a handshake. Undefined if it is down or not serving, which is an outage. */
export async function explainHangUp(
  address: Address,
  tls: Tls,
  signal: AbortSignal,
): Promise<Error | undefined> {
  const name = formatAddress(address);
  const answer = await ask(address, tls, 'srvr', signal);
  if (answer.length > 0)
    return FROM_ZOOKEEPER.test(String(answer)) ? undefined : wrongEndpoint(address, answer);

  const greeting = await greetInTls(address, tls ?? {}, signal);
  if (tls === undefined && greeting !== 'no TLS') return wrongEndpoint(address, 'tls');
  if (greeting === 'refusal') return needsClientCertificate(address);
  if (greeting === 'TLS') return undefined;
  const plain = tls && (await ask(address, undefined, 'srvr', signal));
  if (plain?.length && !isTlsRecord(plain))
    return FROM_ZOOKEEPER.test(String(plain))
      ? wrongEndpoint(address, 'plain')
      : wrongEndpoint(address, plain);
  if (!(await resetsUnprovoked(address, signal))) return undefined;
  return new TurnedAway(
    `${name} resets each new connection, as ZooKeeper does when a host has maxClientCnxns of them. Share one provider, or raise that limit`,
  );
}

/** A refusal is an alert from the server. A proxy with no server behind it only hangs up. */
function greetInTls(
  address: Address,
  tls: ConnectionOptions,
  signal: AbortSignal,
): Promise<'TLS' | 'refusal' | 'no TLS'> {
  return new Promise((resolve) => {
    let result: 'TLS' | 'refusal' | 'no TLS' = 'no TLS';
    const socket = openSocket(address, tls, () => {
      result = 'TLS';
      // Under TLS 1.3 the alert comes after the handshake.
      socket.setTimeout(RESET_DELAY, () => socket.destroy());
    });
    addAbortSignal(signal, socket)
      .resume()
      .on('error', (error) => {
        if (isTlsRefusal(error, socket)) result = 'refusal';
      })
      .on('close', () => resolve(result));
  });
}

/**
 * A proxy with no server behind it resets a connection only when it is sent data. A server to which this host has
 * `maxClientCnxns` connections ends it and resets it unprovoked.
 */
async function resetsUnprovoked({ host, port = 0 }: Address, signal: AbortSignal): Promise<boolean> {
  const quiet = addAbortSignal(signal, connect({ host, port, allowHalfOpen: true }));
  await once(
    quiet
      .on('error', () => {})
      .unref()
      .resume(),
    'end',
  )
    .then(() => sleep(RESET_DELAY, undefined, { signal, ref: false }))
    .then(() => new Promise((resolve) => quiet.write('\0', resolve)))
    .catch(() => {});
  const error: NodeJS.ErrnoException | null = quiet.errored;
  quiet.destroy();
  return error?.code === 'ECONNRESET' || error?.code === 'EPIPE';
}
