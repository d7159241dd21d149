import { inspect } from 'node:util';
import { interceptConnections } from '@anylock/conformance';
import type { Order, Report } from './member.js';
import { type Setup, Workload } from './workload.js';

function send(report: Report): void {
  process.send?.(report, undefined, undefined, () => {});
}

const setup: Setup = JSON.parse(process.env.ANYLOCK_CHAOS_SETUP ?? '');
const proxy = setup.proxy ? interceptConnections() : Promise.resolve(undefined);
const ready = proxy.then((link) => new Workload(setup, link, (seen) => send({ seen })));

process.on('message', async ({ id, command, args }: Order) => {
  const workload = await ready;
  try {
    send({ id, value: await Reflect.apply(workload[command], workload, args) });
  } catch (error) {
    send({ id, error: inspect(error) });
  }
});

process.on('disconnect', () => process.exit(1));
