import { once } from 'node:events';
import { connect } from 'node:net';
import { addAbortSignal } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Address } from '@anylock/core/adapter';

/** How long a reset may come after the end of a connection. */
const RESET_DELAY = 100;

/**
 * Whether a server that has hung up on a handshake did so because this host has `maxClientCnxns` connections.
 * A server that is not serving hangs up too, and so does a proxy with no server behind it. But:
 * 1. The first answers a four-letter command, if only to say that it is not allowed.
 * 2. The second resets a connection only when it is sent data. A full server ends it and resets it unprovoked.
 */
export async function isFull({ host, port = 0 }: Address, signal: AbortSignal): Promise<boolean> {
  const open = () =>
    addAbortSignal(signal, connect({ host, port, allowHalfOpen: true })).on('error', () => {});
  const asking = open();
  asking.write('srvr');
  const answer = await text(asking).catch(() => '');
  asking.destroy();
  if (answer !== '') return false;

  const quiet = open().resume();
  await once(quiet, 'end')
    .then(() => sleep(RESET_DELAY, undefined, { signal }))
    .then(() => new Promise((resolve) => quiet.write('\0', resolve)))
    .catch(() => {});
  const error: NodeJS.ErrnoException | null = quiet.errored;
  quiet.destroy();
  return error?.code === 'ECONNRESET' || error?.code === 'EPIPE';
}
