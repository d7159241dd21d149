import { connect, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { withServerName } from '@anylock/core/adapter';
import { GARBLED, isDistrust, lacksTls, needsTls, notRedis } from './errors.js';
import type { Mode } from './options.js';

interface ProbeTarget {
  readonly address: string;
  readonly host: string | undefined;
  readonly port: number;
  readonly family: number | undefined;
  readonly mode: Mode;
  readonly secure: boolean;
}

/**
 * Finds out why an address takes a connection and gives no answer. A server with TLS hangs up on plain text or
 * ignores it, and one without TLS waits for the end of a handshake's "line": both look like an outage. So a second
 * socket tries the other way. It carries no log-in, and is never used for locks.
 */
export class Probe {
  readonly #target: ProbeTarget;
  readonly #limit: number;
  readonly #onMistake: (mistake: Error) => void;
  readonly #timer: NodeJS.Timeout;
  #socket: Socket | undefined;
  #done: Promise<void> | undefined;

  /** `limit` is the ms that the first connection has. This starts unasked after a quarter of them. */
  constructor(target: ProbeTarget, limit: number, onMistake: (mistake: Error) => void) {
    this.#target = target;
    this.#limit = limit;
    this.#onMistake = onMistake;
    this.#timer = setTimeout(() => this.#tryOtherWay(), limit / 4).unref();
  }

  /** The first connection has failed. Resolves once any mistake has been reported. */
  async explain(error: NodeJS.ErrnoException | undefined): Promise<void> {
    const { address } = this.#target;
    if (/^ERR_SSL_(WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG)/.test(error?.code ?? ''))
      return this.#onMistake(lacksTls(address));
    await this.#tryOtherWay();
    if (GARBLED.test(error?.message ?? '')) this.#onMistake(notRedis(address));
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#done ??= Promise.resolve();
    this.#socket?.destroy();
  }

  #tryOtherWay(): Promise<void> {
    this.#done ??= new Promise((resolve) => {
      const { address, host = 'localhost', port, family, mode, secure } = this.#target;
      const place = { host, port, family };
      const socket = secure ? connect(place) : connectTls(withServerName(place, host));
      const spokeTls = (): void => this.#onMistake(needsTls(address, mode));
      this.#socket = socket;
      socket
        .unref()
        .setTimeout(this.#limit / 2, () => socket.destroy())
        .on('close', () => resolve())
        .on('secureConnect', spokeTls)
        .on('error', (error: NodeJS.ErrnoException) => {
          if (!secure && (isDistrust(error) || error.code?.includes('_ALERT_'))) spokeTls();
        })
        .on('data', (reply: Buffer) => {
          if (secure && /^(\+PONG|-NOAUTH|-NOPERM|-DENIED)/.test(String(reply)))
            this.#onMistake(lacksTls(address));
          socket.destroy();
        });
      if (secure) socket.write('*1\r\n$4\r\nPING\r\n');
    });
    return this.#done;
  }
}
