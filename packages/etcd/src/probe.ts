import net from 'node:net';
import { addAbortSignal } from 'node:stream';
import tls from 'node:tls';
import type { Endpoint } from './config.js';
import type { Tls } from './driver.js';

/** HTTP/2's opening and an empty SETTINGS frame. A server answers with SETTINGS of its own. */
const PREFACE = 'PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0';
const SETTINGS = 4;

/** Resolves once the address has reacted in any way to a new connection, or `signal` aborts. */
export async function reach(endpoint: Endpoint, secure: Tls | undefined, signal: AbortSignal): Promise<void> {
  const { rootCertificate: ca, certChain: cert, privateKey: key } = secure ?? {};
  if (secure) await outcome(tls.connect({ ...endpoint, ca, cert, key }), 'secureConnect', signal);
  else await outcome(net.connect(endpoint), 'connect', signal);
}

/** A handshake that fails over a certificate, the server's or ours, shows it as well as one that succeeds. */
export async function speaksTls(endpoint: Endpoint, signal: AbortSignal): Promise<boolean> {
  const socket = tls.connect(endpoint);
  const { error } = await outcome(socket, 'secureConnect', signal);
  return socket.authorized || Boolean(socket.authorizationError) || /ERR_SSL_.*ALERT/.test(`${error?.code}`);
}

export async function speaksPlainGrpc(endpoint: Endpoint, signal: AbortSignal): Promise<boolean> {
  const socket = net.connect(endpoint);
  socket.write(PREFACE);
  return (await outcome(socket, 'data', signal)).data?.[3] === SETTINGS;
}

type Outcome = { data?: Buffer; error?: NodeJS.ErrnoException };

/** Hangs up at `event`. */
function outcome(socket: net.Socket, event: string, signal: AbortSignal): Promise<Outcome> {
  return new Promise<Outcome>((resolve) => {
    addAbortSignal(signal, socket)
      .once(event, (data) => resolve({ data }))
      .on('error', (error) => resolve({ error }))
      .once('close', () => resolve({}));
  }).finally(() => socket.destroy());
}
