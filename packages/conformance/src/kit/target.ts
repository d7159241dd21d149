import type { Guarantees, LockProvider, ProviderOptions } from '@anylock/core';

/** What an adapter may leave out, beside what its `guarantees` disclaim. */
export const FEATURES = ['weights', 'labels', 'results', 'rest', 'thread'] as const;
export type Feature = (typeof FEATURES)[number];

/** A backend under test. Workers load it too, which is why it is a module's path and not a function. */
export interface Target {
  readonly url: string;
  /** The absolute path of a module that Node can `require`, exporting `connect(url, options)`. */
  readonly module: string;
  /** What the backend claims. The suite holds it to that, and leaves out only what it disclaims. */
  readonly guarantees: Guarantees;
  /**
   * What the adapter leaves out. The suite checks that each is refused clearly, or does no harm. Default: nothing
   * if `guarantees` states `transfer`, and otherwise all, as for an adapter that is older than these features.
   */
  readonly lacks?: readonly Feature[];
  /** Gives `thread: true` to the providers under test. */
  readonly thread?: boolean;
  /** Who can share its locks. Default `network`. Nothing can be cut off from a `host` store, or spawned for a `process` one. */
  readonly reach?: 'network' | 'host' | 'process';
  /** Scratch namespaces start with this and `-scratch-`, for a user whose rights end there. Default `anylock`. */
  readonly namespace?: string;
  /** A short ttl that the server grants as asked. Default 2000. */
  readonly ttl?: number;
  /** Lists the namespace's keys, nodes or rows, less its fixed ones, by looking at the server itself. */
  readonly stored?: (namespace: string) => Promise<string[]>;
}

export function hasFeature({ lacks, guarantees }: Target, feature: Feature): boolean {
  return lacks ? !lacks.includes(feature) : guarantees.transfer !== undefined;
}

export function openTarget(
  target: Pick<Target, 'url' | 'module'>,
  options: ProviderOptions,
): Promise<LockProvider> {
  return require(target.module).connect(target.url, options);
}
