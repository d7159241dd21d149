import { connect, type OnReadOpts, type Socket } from 'node:net';
import { type ConnectionOptions, connect as connectTls } from 'node:tls';
import type { RedisOptions } from 'ioredis';
import { loadDriver } from './driver.js';

type Connector = NonNullable<RedisOptions['Connector']>;

/** Each read is copied out before the next, so all sockets share it. */
const READ_BUFFER = Buffer.allocUnsafeSlow(65_536);

let connector: Connector | undefined;

/**
 * Dials as the driver's own connector does, but replies bypass Node's stream. That would allocate 64 KB and schedule a
 * tick for each, which is a twentieth of a lock's time. The driver listens from the moment that the socket connects.
 */
export function directConnector(): Connector {
  connector ??= class extends loadDriver().AbstractConnector {
    readonly #options: RedisOptions;

    constructor(options: unknown) {
      super(0);
      this.#options = options as RedisOptions;
    }

    async connect(): Promise<Socket> {
      const socket = dial(this.#options).once('error', (error) => {
        this.firstError = error;
      });
      this.stream = socket;
      return socket;
    }
  };
  return connector;
}

function dial({ path, host, port = 0, family, tls }: RedisOptions): Socket {
  const onread: OnReadOpts = {
    buffer: READ_BUFFER,
    callback(length) {
      const data = Buffer.allocUnsafe(length);
      READ_BUFFER.copy(data, 0, 0, length);
      socket.emit('data', data);
      return true;
    },
  };
  const options = {
    ...(path ? { path } : { host, port, family }),
    ...(tls as ConnectionOptions | undefined),
    onread,
  };
  const socket = tls ? connectTls(options) : connect(options);
  return socket;
}
