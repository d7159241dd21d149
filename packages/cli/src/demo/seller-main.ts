import { once } from 'node:events';
import { connect } from '@anylock/connect';
import { Shop } from './shop.js';

export interface SellerOptions {
  readonly url: string;
  readonly namespace: string;
  readonly folder: string;
  readonly locked: boolean;
}

/** Reports that it is ready, waits for the start message, and sells until the stock is gone. */
async function sell({ url, namespace, folder, locked }: SellerOptions): Promise<void> {
  await using locks = await connect(url, { namespace });
  const shop = new Shop(folder);
  process.send?.({});
  await once(process, 'message');
  const sellOne = (): Promise<boolean> =>
    locked ? locks.withLock('stock', () => shop.sellOne()) : shop.sellOne();
  while (await sellOne());
}

process.on('disconnect', () => process.exit());
process.once('message', (options: SellerOptions) =>
  sell(options).then(
    () => process.send?.({}),
    (error: Error) => process.send?.({ error: error.message }),
  ),
);
