import { AsyncLocalStorage } from 'node:async_hooks';
import type { AcquireOptions, Lock } from '@anylock/core';
import { checkName, invalid } from '@anylock/core/adapter';
import { Inject } from '@nestjs/common';
import { isObservable } from 'rxjs';
import { Lifecycle } from './lifecycle.js';

/** The property through which an instance reaches the module of its own application. */
const LIFECYCLE = Symbol('anylock.lifecycle');

const calls = new AsyncLocalStorage<{ lock: Lock | undefined }>();

/** The lock of the innermost `@WithLock` method that is running, for `fence` and for its `signal`. */
export function currentLock(): Lock {
  const lock = calls.getStore()?.lock;
  if (lock === undefined) throw invalid('currentLock() works only while a @WithLock method is running.');
  return lock;
}

// biome-ignore lint/suspicious/noExplicitAny: a decorator cannot infer the parameters of its method
type Arguments = any[];

/**
 * Holds a lock while an async method runs. `name` may be a function of the method's arguments.
 *
 * @example
 * @WithLock((id: string) => `order:${id}`, { wait: '5s' })
 * async refund(id: string) {}
 */
export function WithLock(name: string | ((...args: Arguments) => string), options?: AcquireOptions) {
  if (typeof name !== 'function') checkName(name);
  return <Method extends (...args: Arguments) => PromiseLike<unknown>>(
    target: object,
    key: string | symbol,
    descriptor: TypedPropertyDescriptor<Method>,
  ): void => {
    const method = descriptor?.value;
    if (typeof method !== 'function' || typeof target === 'function')
      throw invalid('@WithLock goes on a method that is not static, and needs experimentalDecorators.');
    const where = `${target.constructor.name}.${String(key)}`;

    async function locked(this: { [LIFECYCLE]?: Lifecycle }, ...args: Arguments): Promise<unknown> {
      const lifecycle = this?.[LIFECYCLE];
      if (lifecycle === undefined)
        throw invalid(
          `${where} has @WithLock, so Nest must make its instance, and end the constructor first.`,
        );
      const work = async (lock: Lock): Promise<unknown> => {
        const call: { lock: Lock | undefined } = { lock };
        try {
          const result = await calls.run(call, () => method?.apply(this, args));
          if (isObservable(result))
            throw invalid(
              `${where} gave an Observable, which would run after the release. Await lastValueFrom().`,
            );
          return result;
        } finally {
          call.lock = undefined;
        }
      };
      const lockName = typeof name === 'function' ? name.apply(this, args) : name;
      return await lifecycle.track(lifecycle.locks.withLock(lockName, work, options));
    }

    Inject(Lifecycle)(target, LIFECYCLE);
    // Decorators below this one, such as @Post, have left their metadata on the method itself.
    for (const item of Reflect.getOwnMetadataKeys(method))
      Reflect.defineMetadata(item, Reflect.getOwnMetadata(item, method), locked);
    descriptor.value = Object.defineProperty(locked, 'name', { value: method.name }) as unknown as Method;
  };
}
