import net from 'node:net';
import { addAbortSignal } from 'node:stream';
import tls from 'node:tls';
import { withServerName } from '@anylock/core/adapter';
import type { Endpoint, EtcdConfig } from './config.js';

/** HTTP/2's opening and an empty SETTINGS frame. A server answers with SETTINGS of its own. */
const PREFACE = 'PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0';
const SETTINGS = 4;
const WRONG_SCHEME = 'is up, but the URL has the wrong scheme. Write etcds:// for TLS, and etcd:// without.';

/** What Node's TLS needs to reach a member as gRPC does. Undefined without TLS. */
export function tlsOptionsOf(
  { readTls, grpcOptions }: EtcdConfig,
  { host }: Endpoint,
): tls.ConnectionOptions | undefined {
  const secure = readTls();
  if (secure === undefined) return undefined;
  const { rootCertificate: ca, certChain: cert, privateKey: key } = secure;
  return withServerName({ ca, cert, key }, grpcOptions?.['grpc.ssl_target_name_override'] ?? host);
}

/** Questions to one address, each on a connection of its own, until `signal` aborts. */
export class Probe {
  readonly #endpoint: Endpoint;
  readonly #tls: tls.ConnectionOptions | undefined;
  readonly #signal: AbortSignal;

  constructor(endpoint: Endpoint, config: EtcdConfig, signal: AbortSignal) {
    this.#endpoint = endpoint;
    this.#tls = tlsOptionsOf(config, endpoint);
    this.#signal = signal;
  }

  /** Resolves once the address has reacted in any way to a new connection. */
  async reach(): Promise<void> {
    await this.#outcome(this.#dial(this.#tls), this.#tls ? 'secureConnect' : 'connect');
  }

  /** Resolves once a new connection has been answered, or has failed. */
  async roundTrip(): Promise<void> {
    await this.#greet(this.#tls);
  }

  /** If the address is up and cannot serve this URL: why, and the fix, in words that follow the address. */
  async misfit(): Promise<string | undefined> {
    if (this.#tls) {
      const plain = await this.#greet(undefined);
      if (plain?.[3] === SETTINGS) return WRONG_SCHEME;
    } else if (await this.#speaksTls()) return WRONG_SCHEME;
    const reply = await this.#greet(this.#tls);
    const text = reply?.toString('latin1') ?? '';
    // A load balancer answers 502 to 504 for a member that is down.
    if (reply === undefined || reply[3] === SETTINGS || /^HTTP\/1\.\d 50[234]/.test(text)) return undefined;
    if (text.startsWith('HTTP/1'))
      return "speaks HTTP/1, and no gRPC. Use etcd's client port, usually 2379, or a proxy that passes HTTP/2 on.";
    return "is another kind of server. Use that backend's scheme, or etcd's client port, usually 2379.";
  }

  /** A handshake that fails over a certificate, the server's or ours, shows it as well as one that succeeds. */
  async #speaksTls(): Promise<boolean> {
    const socket = tls.connect(withServerName(this.#endpoint, this.#endpoint.host));
    const { error } = await this.#outcome(socket, 'secureConnect');
    return (
      socket.authorized || Boolean(socket.authorizationError) || /ERR_SSL_.*ALERT/.test(`${error?.code}`)
    );
  }

  async #greet(secure: tls.ConnectionOptions | undefined): Promise<Buffer | undefined> {
    const socket = this.#dial(secure);
    socket.write(PREFACE);
    return (await this.#outcome(socket, 'data')).data;
  }

  #dial(secure: tls.ConnectionOptions | undefined): net.Socket {
    if (secure === undefined) return net.connect(this.#endpoint);
    return tls.connect({ ...this.#endpoint, ...secure, ALPNProtocols: ['h2', 'http/1.1'] });
  }

  /** Hangs up at `event`. */
  #outcome(socket: net.Socket, event: string): Promise<{ data?: Buffer; error?: NodeJS.ErrnoException }> {
    return new Promise<object>((resolve) => {
      addAbortSignal(this.#signal, socket.unref())
        .once(event, (data) => resolve({ data }))
        .on('error', (error) => resolve({ error }))
        .once('close', () => resolve({}));
    }).finally(() => socket.destroy());
  }
}
