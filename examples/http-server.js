// A handler that leaves the queue when its client goes away, in a server that shuts down cleanly on SIGTERM.
//   LOCK_URL=sqlite:locks.db node examples/http-server.js
//   curl -X POST http://127.0.0.1:PORT/1001
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from 'anylock';

const STATUS = { LOCK_INVALID: 400, LOCK_TIMEOUT: 409, LOCK_UNAVAILABLE: 503, LOCK_CLOSED: 503 };
const locks = await connect(process.env.LOCK_URL);

async function refund(lock) {
  console.log(`refunding ${lock.name}`);
  // Stands for the payment call. It takes the lock's signal, not the request's: once begun, it finishes.
  await sleep(2000, undefined, { signal: lock.signal });
}

const server = createServer(async (request, response) => {
  const clientLeft = new AbortController();
  response.on('close', () => clientLeft.abort());
  try {
    await locks.withLock(`order:${request.url.slice(1)}`, refund, { wait: '10s', signal: clientLeft.signal });
    response.end('refunded\n');
  } catch (error) {
    if (error === clientLeft.signal.reason) console.log('the client left before its turn');
    else response.writeHead(STATUS[error.code] ?? 500).end();
  }
});

server.listen(Number(process.env.PORT ?? 0), '127.0.0.1', () => {
  console.log(`listening on http://127.0.0.1:${server.address().port}`);
});

process.once('SIGTERM', async () => {
  server.close();
  // Waiters are turned away now; refunds under way get this long to finish.
  await locks.close({ grace: '10s' });
  setImmediate(() => server.closeIdleConnections());
});
