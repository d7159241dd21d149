import { connect } from '@anylock/connect';
import type { LockProvider } from '@anylock/core';
import { checkFunction, checkOptions, invalid, traitsOf } from '@anylock/core/adapter';
import { type DynamicModule, Module } from '@nestjs/common';
import { APP_INTERCEPTOR, DiscoveryModule, DiscoveryService } from '@nestjs/core';
import { LockErrorInterceptor } from './http-errors.js';
import { Lifecycle, readGrace } from './lifecycle.js';
import { LOCKS, type LockModuleAsyncOptions, type LockModuleOptions, OPTIONS } from './options.js';

/** A global module: import it once, in the root module. */
// biome-ignore lint/complexity/noStaticOnlyClass: Nest knows a module by its class
export class LockModule {
  /**
   * @example
   * LockModule.forRoot({ url: 'redis://localhost', namespace: 'shop' })
   */
  static forRoot(options: LockModuleOptions): DynamicModule {
    return LockModule.forRootAsync({ useFactory: () => options });
  }

  /**
   * @example
   * LockModule.forRootAsync({ inject: [ConfigService], useFactory: (config) => ({ url: config.get('LOCK_URL') }) })
   */
  static forRootAsync(options: LockModuleAsyncOptions): DynamicModule {
    checkOptions(options, ['imports', 'inject', 'useFactory']);
    checkFunction(options?.useFactory, 'useFactory');
    const { imports = [], inject = [], useFactory } = options;
    return {
      module: LockModule,
      global: true,
      imports: [DiscoveryModule, ...imports],
      providers: [
        { provide: OPTIONS, inject, useFactory },
        { provide: LOCKS, inject: [OPTIONS], useFactory: open },
        {
          provide: Lifecycle,
          inject: [LOCKS, OPTIONS, DiscoveryService],
          useFactory: (locks, { grace }, discovery) => new Lifecycle(locks, readGrace(grace), discovery),
        },
        {
          provide: APP_INTERCEPTOR,
          inject: [OPTIONS],
          useFactory: (given) => new LockErrorInterceptor(given?.httpErrors ?? true),
        },
      ],
      exports: [LOCKS, Lifecycle],
    };
  }
}
Module({})(LockModule);

async function open(options: LockModuleOptions): Promise<LockProvider> {
  const { url, provider, grace, httpErrors = true, ...rest } = options ?? {};
  readGrace(grace);
  if (typeof httpErrors !== 'boolean') throw invalid('httpErrors must be true or false.');
  if (provider === undefined) {
    if (url === undefined) throw invalid('LockModule needs a url, such as redis://localhost, or a provider.');
    return await connect(url, rest);
  }
  checkOptions(options, ['provider', 'grace', 'httpErrors']);
  traitsOf(provider);
  return provider;
}
