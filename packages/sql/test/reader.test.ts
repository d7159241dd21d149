import { expect, test, vi } from 'vitest';
import { QueueReader } from '../src/mysql/reader.js';

const context = {
  namespace: 'n',
  clientId: 'c',
  ttl: 1000,
  server: 1,
  lapsedBefore: 0,
  upgraded: true,
  product: 'mariadb',
};
const row = (id, token, holdOff) => ['n/a', id, token, 1000, 1_000_000, 1, 1, holdOff];

test.for([
  ['a row from the same server', [row('x', 50, 0)], 1],
  ['a row from another server', [row('x', 50, null)], 0],
  ['no row', [], 0],
])(
  'MySQL reports its writes ahead of a second read only if it knows who answered: %s',
  async ([, rows, times]) => {
    const reader = new QueueReader();
    const reading = { look: ['n/a'], about: ['x', 'y'], peek: [] };
    const answering =
      (...replies) =>
      async (writes) => [...writes.map(() => []), replies.shift() ?? []];
    // A long queue in which all hold, so that the next read asks for our own rows alone.
    const long = Array.from({ length: 33 }, (_, index) => row(`other-${index}`, index + 1, 0));
    await reader.after([], reading, context, answering(long, [row('', 0, 0), row('x', 50, 0)]));
    const onWritten = vi.fn();
    await reader.after(['DELETE'], reading, context, answering(rows), onWritten);
    expect(onWritten).toHaveBeenCalledTimes(times);
  },
);
