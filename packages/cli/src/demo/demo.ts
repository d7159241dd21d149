import { type ChildProcess, fork } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { printable } from '@anylock/core/adapter';
import { type CommonOptions, labelOf } from '../backend.js';
import { EXIT, Exit } from '../exit.js';
import { printJson, table } from '../output.js';
import { inScratch, targetOf } from '../scratch.js';
import type { SellerOptions } from './seller-main.js';
import { Shop } from './shop.js';

const STOCK = 100;
const PROCESSES = 3;

export async function demo(chosen: string | undefined, options: CommonOptions): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'anylock-demo-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  const target = await targetOf(chosen ?? `sqlite:${encodeURIComponent(join(folder, 'locks.db'))}`);
  const { url } = target;
  const where = chosen ? printable(labelOf(url)) : 'SQLite in a temporary folder';
  if (!options.json) console.log(`A flash sale in ${PROCESSES} processes, with locks on ${where}\n`);

  const { unlocked, locked } = await inScratch(target, async ({ namespace }) => ({
    unlocked: await sale({ url, namespace, folder, locked: false }),
    locked: await sale({ url, namespace, folder, locked: true }),
  }));
  const row = (label: string, counts: object): string[] => [label, ...Object.values(counts).map(String)];
  if (options.json) printJson({ unlocked, locked });
  else
    console.log(
      table(['', 'stock', 'sold', 'oversold'], [row('no lock', unlocked), row('with lock', locked)]),
    );
  if (locked.sold !== STOCK)
    throw new Exit(EXIT.failure, 'The sale under the lock did not sell exactly the stock.');
}

async function sale(options: SellerOptions): Promise<{ stock: number; sold: number; oversold: number }> {
  const shop = new Shop(options.folder);
  await shop.restock(STOCK);
  const sellers = Array.from({ length: PROCESSES }, () => fork(join(__dirname, 'seller-main.js')));
  try {
    await Promise.all(sellers.map((seller) => ask(seller, options)));
    await Promise.all(sellers.map((seller) => ask(seller, 'start')));
  } finally {
    for (const seller of sellers) seller.kill();
  }
  const sold = await shop.sold();
  return { stock: STOCK, sold, oversold: Math.max(0, sold - STOCK) };
}

function ask(seller: ChildProcess, message: SellerOptions | 'start'): Promise<void> {
  return new Promise((resolve, reject) => {
    seller.once('message', ({ error }: { error?: string }) =>
      error ? reject(new Exit(EXIT.unavailable, error)) : resolve(),
    );
    seller.once('exit', () => reject(new Exit(EXIT.internal, 'A selling process ended early.')));
    seller.send(message);
  });
}
