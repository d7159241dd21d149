import type { connect } from '@anylock/connect';
import type { Duration, LockProvider } from '@anylock/core';
import { type FactoryProvider, Inject, type ModuleMetadata } from '@nestjs/common';

/** The injection token of the `LockProvider`. */
export const LOCKS = Symbol.for('anylock.locks');
export const OPTIONS = Symbol('anylock.options');

/**
 * Injects the `LockProvider`.
 *
 * @example
 * constructor(@InjectLocks() private readonly locks: LockProvider) {}
 */
export const InjectLocks = (): PropertyDecorator & ParameterDecorator => Inject(LOCKS);

type ConnectArguments = Parameters<typeof connect>;

/** The arguments of `connect`, or a provider that you made. The module closes either. */
type Source =
  | ({ url: ConnectArguments[0]; provider?: never } & NonNullable<ConnectArguments[1]>)
  | { provider: LockProvider; url?: never };

export type LockModuleOptions = Source & {
  /** How long shutdown waits for work that holds a lock. Default 30 s. */
  grace?: Duration;
  /** Answers a request that a lock error ended with 409 or 503. Default true. */
  httpErrors?: boolean;
};

export interface LockModuleAsyncOptions
  extends Pick<ModuleMetadata, 'imports'>,
    Pick<FactoryProvider<LockModuleOptions>, 'inject' | 'useFactory'> {}
