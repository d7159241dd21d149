import net from 'node:net';
import tls from 'node:tls';
import type { Endpoint, Tls } from './config.js';

export interface Probe {
  /** Resolves once the address has reacted in any way, or the probe is cancelled. */
  readonly ended: Promise<void>;
  cancel(): void;
}

/**
 * gRPC cannot abandon a socket that is still connecting or shaking hands, and one to a silent address would
 * keep the process alive long after `close`. So it is given an address only once that has answered this.
 */
export function probe({ host, port }: Endpoint, secure: Tls | undefined): Probe {
  const socket = secure
    ? tls.connect({ host, port, ca: secure.rootCertificate, cert: secure.certChain, key: secure.privateKey })
    : net.connect({ host, port });
  const cancel = (): void => void socket.destroy();
  // A failure is left for gRPC to meet again and report.
  socket.on('error', () => {}).once(secure ? 'secureConnect' : 'connect', cancel);
  return { ended: new Promise((resolve) => socket.once('close', () => resolve())), cancel };
}
