import { quote, refused, type StoreHost, unreachable } from '@anylock/core/adapter';
import type { SentinelTarget } from '../config.js';
import { addressOf, type Connection, type Endpoint } from '../connection.js';
import { wrongMode } from '../errors.js';
import { type Location, type Locator, translate } from './locator.js';
import { Poller } from './poller.js';

/** What one Sentinel believes. */
interface View {
  readonly master: Endpoint;
  /** Rises with each failover. */
  readonly epoch: number;
  readonly replacing: boolean;
  /** Whether it can reach enough others to know of a failover. */
  readonly informed: boolean;
  readonly promotedAgo: number;
}

export class SentinelLocator extends Poller<View> implements Locator {
  readonly #target: SentinelTarget;

  constructor(target: SentinelTarget, host: StoreHost) {
    super(host);
    this.#target = target;
  }

  async locate(): Promise<Location> {
    const views = latest((await this.poll()).value);
    const { master, epoch } = views[0] as View;
    const promotedAgo = Math.min(...views.map((view) => view.promotedAgo));
    return epoch > 0 ? { endpoint: master, promotedAgo } : { endpoint: master };
  }

  async vouch(_slot: number, address: string, notBefore: number): Promise<number> {
    const { askedAt, value } = await this.poll(notBefore);
    const views = latest(value);
    const undisputed = views.every(({ master, replacing }) => addressOf(master) === address && !replacing);
    if (undisputed && views.some((view) => view.informed)) return askedAt;
    throw unreachable(`neither its replicas nor the Sentinels confirm that ${address} is still the master`);
  }

  protected endpoints(): readonly Endpoint[] {
    return this.#target.sentinels;
  }

  protected async ask(sentinel: Connection, { secure }: Endpoint): Promise<View> {
    const { name, natMap, login } = this.#target;
    const [fields, named, informed] = await Promise.all([
      sentinel.call<string[]>('sentinel', 'master', name).catch((error: Error) => {
        if (!error.message.includes('No such master')) throw error;
        throw refused(
          `The Sentinel at ${sentinel.address} watches no master named ${quote(name)}. Check the name.`,
        );
      }),
      // In a failover this names the new master before the fields above do.
      sentinel.call<[string, string]>('sentinel', 'get-master-addr-by-name', name),
      sentinel.call('sentinel', 'ckquorum', name).then(Boolean, () => false),
    ]).catch(async (error: Error) => {
      if (!/unknown command/i.test(error.message)) throw error;
      await sentinel.checkMode();
      throw wrongMode(sentinel.address, 'standalone', secure);
    });
    const field = (key: string): string => String(fields[fields.lastIndexOf(key) + 1]);
    const [host, port] = named;
    const switched = host === field('ip') && port === field('port');
    return {
      master: { ...login, ...translate(natMap, host, Number(port)) },
      epoch: Number(field('config-epoch')),
      replacing: switched && /o_down|failover_in_progress/.test(field('flags')),
      informed,
      promotedAgo: switched ? Number(field('role-reported-time')) : 0,
    };
  }
}

function latest(views: View[]): View[] {
  const epoch = Math.max(...views.map((view) => view.epoch));
  return views.filter((view) => view.epoch === epoch);
}
