import { inspect } from 'node:util';
import { Link } from '@anylock/conformance';
import type { Order, Report } from './member.js';
import { type Setup, Workload } from './workload.js';

function send(report: Report): void {
  process.send?.(report, undefined, undefined, () => {});
}

const setup: Setup = JSON.parse(process.env.ANYLOCK_CHAOS_SETUP ?? '');
const starting = Promise.all(setup.proxy ? [Link.start(false), Link.start(true)] : []);
const ready = starting.then((links) => new Workload(setup, links, (seen) => send({ seen })));

process.on('message', async ({ id, command, args }: Order) => {
  const workload = await ready;
  try {
    send({ id, value: await Reflect.apply(workload[command], workload, args) });
  } catch (error) {
    send({ id, error: inspect(error) });
  }
});

process.on('disconnect', () => process.exit(1));
