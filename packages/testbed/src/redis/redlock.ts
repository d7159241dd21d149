import { setTimeout as sleep } from 'node:timers/promises';
import type { Topology } from '../server.js';
import { addresses, type RedisNode, startNodes, stopNodes } from './node.js';

export interface RedlockTopology extends Topology {
  readonly nodes: readonly RedisNode[];
}

/** Five independent servers. */
export async function startRedlock(): Promise<RedlockTopology> {
  const nodes = await startNodes(5);
  let turn = 0;
  const strike = async (count: number, fault: (node: RedisNode) => Promise<unknown>): Promise<void> => {
    const first = turn++ % nodes.length;
    await Promise.all([...nodes, ...nodes].slice(first, first + count).map(fault));
  };
  return {
    nodes,
    url: `redlock://${addresses(nodes)}`,
    stop: () => stopNodes(nodes),
    faults: {
      'empty restart of a node': () => strike(1, (node) => node.restart('empty')),
      'flushed node': () => strike(1, (node) => node.call('FLUSHALL')),
      'two nodes dead': (length = 2500) =>
        strike(2, async (node) => {
          await node.stop();
          await sleep(length);
          await node.restart('empty');
        }),
      'two nodes frozen': (length = 2500) =>
        strike(2, async ({ daemon }) => {
          daemon.freeze();
          await sleep(length);
          daemon.resume();
        }),
    },
  };
}
