import { once } from 'node:events';
import { connect } from '@anylock/connect';
import { Shop } from './shop.js';

export interface Briefing {
  readonly url: string;
  readonly namespace: string;
  readonly folder: string;
  readonly locked: boolean;
}

/** Says when it is ready, sells from the word to start until nothing is left, and says so. */
async function sell({ url, namespace, folder, locked }: Briefing): Promise<void> {
  await using locks = await connect(url, { namespace });
  const shop = new Shop(folder);
  process.send?.({});
  await once(process, 'message');
  const sellOne = (): Promise<boolean> =>
    locked ? locks.withLock('stock', () => shop.sellOne()) : shop.sellOne();
  while (await sellOne());
}

process.on('disconnect', () => process.exit());
process.once('message', (briefing: Briefing) =>
  sell(briefing).then(
    () => process.send?.({}),
    (error: Error) => process.send?.({ error: error.message }),
  ),
);
