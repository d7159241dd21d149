// A hot item's stock is split into segments, each with a lock of its own, so that buyers rarely wait.
//   LOCK_URL=sqlite:locks.db node examples/flash-sale.js
import { setTimeout as sleep } from 'node:timers/promises';
import { connect, stripe } from 'anylock';

const SEGMENTS = 4;
const locks = await connect(process.env.LOCK_URL);

// Stands for rows in your database. Each segment's lock guards only that segment's count.
const stock = new Map(Array.from({ length: SEGMENTS }, (_, index) => [`sneakers:${index}`, 25]));

function takeFrom(segment) {
  return locks.withLock(segment, async () => {
    const left = stock.get(segment);
    if (left === 0) return false;
    await sleep(1);
    stock.set(segment, left - 1);
    return true;
  });
}

async function buy(buyer) {
  // The buyer's own segment first. It is sold out only when every segment is.
  for (const segment of new Set([stripe('sneakers', buyer, SEGMENTS), ...stock.keys()])) {
    if (await takeFrom(segment)) return true;
  }
  return false;
}

const orders = await Promise.all(Array.from({ length: 130 }, (_, index) => buy(`buyer-${index}`)));
console.log(`sold ${orders.filter(Boolean).length} of ${SEGMENTS * 25} to ${orders.length} buyers`);
await locks.close();
