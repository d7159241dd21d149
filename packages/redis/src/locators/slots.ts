import { type StoreHost, unreachable } from '@anylock/core/adapter';
import type { ClusterTarget } from '../config.js';
import { addressOf, type Connection, type Endpoint } from '../connection.js';
import { NO_RIGHT, wrongMode } from '../errors.js';
import { type Location, type Locator, translate } from './locator.js';
import { Poller } from './poller.js';

type SlotRange = [first: number, last: number, ...nodes: [host: string | null, port: number][]];

/** What one node believes: for each slot in use its master and then its replicas. Empty while it sees the cluster as down. */
type View = Map<number, Endpoint[]>;

export class SlotLocator extends Poller<View> implements Locator {
  readonly #target: ClusterTarget;
  readonly #slots: readonly number[];
  /** The nodes that last served each slot. They are the first to know of a change. */
  readonly #known: View = new Map();

  constructor(target: ClusterTarget, slots: readonly number[], host: StoreHost) {
    super(host);
    this.#target = target;
    this.#slots = slots;
  }

  async locate(slot: number): Promise<Location> {
    const opinions = (await this.poll()).value.map((view) => view.get(slot) ?? []);
    const masters = opinions.map(([master]) => master && addressOf(master));
    const support = masters.map((master) => masters.filter((other) => other && other === master).length);
    const nodes = opinions[support.indexOf(Math.max(...support))];
    if (nodes?.[0] === undefined) throw unreachable(`the cluster is down, or no node serves slot ${slot}`);
    this.#known.set(slot, nodes);
    return { endpoint: nodes[0] };
  }

  async vouch(slot: number, address: string, notBefore: number): Promise<number> {
    const { askedAt, value } = await this.poll(notBefore);
    const masters = value.flatMap((view) => view.get(slot)?.[0] ?? []);
    if (masters.length > 0 && masters.every((master) => addressOf(master) === address)) return askedAt;
    throw unreachable(`neither its replicas nor the cluster confirm that ${address} is still a master`);
  }

  protected endpoints(): readonly Endpoint[] {
    return [...this.#target.seeds, ...[...this.#known.values()].flat()];
  }

  protected async ask(node: Connection, endpoint: Endpoint): Promise<View> {
    const { natMap, login } = this.#target;
    const [ranges, state] = await Promise.all([
      node.call<SlotRange[]>('cluster', 'slots'),
      node.call<string>('cluster', 'info'),
    ]).catch(async (error: Error) => {
      if (error.message.includes('cluster support disabled'))
        throw wrongMode(node.address, 'standalone', endpoint.secure);
      if (NO_RIGHT.test(error.message)) await node.checkMode();
      throw error;
    });
    const view: View = new Map();
    if (!state.includes('cluster_state:ok')) return view;
    for (const [first, last, ...nodes] of ranges) {
      for (const slot of this.#slots.filter((slot) => slot >= first && slot <= last)) {
        // A node that does not know its own host name leaves it out.
        const places = nodes.map(([host, port]) => translate(natMap, host || String(endpoint.host), port));
        view.set(
          slot,
          places.map((place) => ({ ...login, ...place })),
        );
      }
    }
    return view;
  }
}
