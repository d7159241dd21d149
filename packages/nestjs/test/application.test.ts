import { randomUUID } from 'node:crypto';
import { until } from '@anylock/conformance';
import { connect } from '@anylock/connect';
import { switchable } from '@anylock/core';
import { currentLock, InjectLocks, LOCKS, LockModule, Scheduled, WithLock } from '@anylock/nestjs';
import { freePort } from '@anylock/testbed';
import { Catch, Controller, Get, HttpCode, Injectable, Module, Param, Scope } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { of } from 'rxjs';
import { describe, expect, onTestFinished, test } from 'vitest';

const freshUrl = () => `memory:${randomUUID()}`;
const invalid = (wording) => ({ code: 'LOCK_INVALID', message: expect.stringMatching(wording) });

/** What a method waits at until the test opens it. */
function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

async function start(lockModule, parts = {}, prepare = (_) => {}) {
  @Module({ imports: [lockModule], ...parts })
  class AppModule {}
  const logs = [];
  const record = (...line) => logs.push(line.join(' '));
  const logger = { log() {}, warn: record, error: record };
  const app = await NestFactory.create(AppModule, {
    logger,
    abortOnError: false,
    forceCloseConnections: false,
  });
  onTestFinished(() => app.close());
  prepare(app);
  await app.listen(0, '127.0.0.1');
  const base = await app.getUrl();
  async function get(path) {
    const response = await fetch(base + path, { headers: { connection: 'close' } });
    return { status: response.status, body: await response.json() };
  }
  return { app, get, logs, locks: app.get(LOCKS) };
}

@Injectable()
class Orders {
  entered = [];
  gate;

  constructor(@InjectLocks() readonly locks) {}

  @WithLock((id) => `order:${id}`)
  async refund(_id) {
    this.entered.push(currentLock());
    await this.gate?.opened;
    return { name: currentLock().name, held: currentLock().held };
  }

  @WithLock('any')
  async call(task) {
    return task();
  }
}

@Controller()
class Routes {
  constructor(@InjectLocks() readonly locks) {}

  @Get('above/:id')
  @WithLock((id) => `order:${id}`, { wait: 0 })
  async above(@Param('id') id) {
    return { id };
  }

  @WithLock((id) => `order:${id}`, { wait: 0 })
  @Get('below/:id')
  @HttpCode(202)
  async below(@Param('id') id) {
    return { id };
  }

  @Get('lost')
  @WithLock('lost')
  async lost() {
    await this.locks.forceRelease('lost');
    await until('the loss is known', () => !currentLock().held);
  }

  @Get('bug')
  bug() {
    return this.locks.acquire('');
  }
}

describe('the module', () => {
  test('passes options from an async factory on, and injects the provider into other modules', async () => {
    const url = freshUrl();
    @Module({ providers: [{ provide: 'URL', useValue: url }], exports: ['URL'] })
    class Config {}
    @Module({ providers: [Orders] })
    class Feature {}
    const lockModule = LockModule.forRootAsync({
      imports: [Config],
      inject: ['URL'],
      useFactory: async (url) => ({ url, owner: 'shop' }),
    });
    const { app } = await start(undefined, { imports: [Feature, lockModule] });
    await using _ = await app.get(Orders).locks.acquire('a');
    await using other = await connect(url);
    expect((await other.inspect('a')).holders).toMatchObject([{ owner: 'shop' }]);
  });

  test.each([
    [undefined, /needs a url/],
    [{ url: undefined }, /needs a url/],
    [{ url: 'memory:', tll: 1 }, /"tll"/],
    [{ url: 'memory:', grace: 'soon' }, /grace/],
    [{ provider: {} }, /A LockProvider is needed/],
    [{ provider: {}, ttl: 1 }, /ttl belongs to the provider/],
  ])('fails the start for the options %j', async (options, wording) => {
    await expect(start(LockModule.forRoot(options))).rejects.toMatchObject(invalid(wording));
  });
});

describe('@WithLock', () => {
  test('keeps calls with one name apart, across applications, and lets other names through', async () => {
    const url = freshUrl();
    const replica = async () =>
      (await start(LockModule.forRoot({ url }), { providers: [Orders] })).app.get(Orders);
    const [a, b] = [await replica(), await replica()];
    a.gate = gate();
    const calls = [a.refund(1)];
    await until('it has entered', () => a.entered.length === 1);
    calls.push(b.refund(1));
    await until('one waits', async () => (await a.locks.inspect('order:1')).waiters.length === 1);
    expect(await b.refund(2)).toEqual({ name: 'order:2', held: true });
    expect(b.entered).toHaveLength(1);
    a.gate.open();
    expect(await Promise.all(calls)).toEqual([0, 1].map(() => ({ name: 'order:1', held: true })));
  });

  test("uses each application's own provider, also in a subclass and in request scope", async () => {
    @Injectable({ scope: Scope.REQUEST })
    class PerRequest extends Orders {}
    const [one, two] = [
      await start(LockModule.forRoot({ url: freshUrl() }), { providers: [PerRequest] }),
      await start(LockModule.forRoot({ url: freshUrl() }), { providers: [PerRequest] }),
    ];
    const holders = async ({ locks }) => (await locks.inspect('any')).holders.length;
    const orders = await one.app.resolve(PerRequest);
    expect(await orders.call(() => Promise.all([one, two].map(holders)))).toEqual([1, 0]);
  });

  test('refuses what would run with no lock', async () => {
    const orders = (await start(LockModule.forRoot({ url: freshUrl() }), { providers: [Orders] })).app.get(
      Orders,
    );
    await expect(new Orders(undefined).refund(1)).rejects.toMatchObject(
      invalid(/Orders.refund.*Nest must make/),
    );
    await expect(orders.call(() => of(1))).rejects.toMatchObject(invalid(/Observable/));
    const later = gate();
    const [stray] = await orders.call(() => [later.opened.then(currentLock)]);
    later.open();
    await expect(stray).rejects.toMatchObject(invalid(/only while/));
  });
});

describe('over HTTP', () => {
  const withRoutes = (options, prepare = undefined) =>
    start(LockModule.forRoot(options), { controllers: [Routes] }, prepare);

  test('a busy or lost lock is 409, in either order of decorators, and a bug is 500', async () => {
    const { get, locks } = await withRoutes({ url: freshUrl(), owner: 'secret-host' });
    expect([await get('/above/1'), await get('/below/1')]).toEqual(
      [200, 202].map((status) => ({ status, body: { id: '1' } })),
    );
    await using _ = await locks.acquire('order:1');
    const body = { statusCode: 409, code: 'LOCK_TIMEOUT', message: 'The resource is busy. Try again later.' };
    for (const path of ['/above/1', '/below/1']) expect(await get(path)).toEqual({ status: 409, body });
    expect(await get('/lost')).toMatchObject({ status: 409, body: { code: 'LOCK_LOST' } });
    expect(await get('/bug')).toMatchObject({ status: 500 });
  });

  test('an outage is 503, and its details go to the log alone', async () => {
    const url = `redis://127.0.0.1:${await freePort()}`;
    const { get, logs } = await withRoutes({ url, lazy: true, timeout: 300 });
    expect(await get('/above/1')).toEqual({
      status: 503,
      body: { statusCode: 503, code: 'LOCK_UNAVAILABLE', message: 'Locks are unavailable. Try again later.' },
    });
    expect(logs).toEqual([expect.stringMatching(/Cannot reach/)]);
  });

  test('a provider of your own is used, and is 503 once closed', async () => {
    const provider = switchable(await connect(freshUrl()), () => 'enforce');
    const { get } = await withRoutes({ provider });
    await provider.close();
    expect(await get('/above/1')).toMatchObject({ status: 503, body: { code: 'LOCK_CLOSED' } });
  });

  test.each([
    [true, ['HttpException', 'LOCK_TIMEOUT']],
    [false, ['LockError', null]],
  ])("with httpErrors: %s the application's own filter sees %j", async (httpErrors, seen) => {
    @Catch()
    class Filter {
      catch(error, host) {
        host.switchToHttp().getResponse().status(418).json([error.name, error.cause?.code]);
      }
    }
    const { get, locks } = await withRoutes({ url: freshUrl(), httpErrors }, (app) =>
      app.useGlobalFilters(new Filter()),
    );
    await using _ = await locks.acquire('order:1');
    expect(await get('/above/1')).toEqual({ status: 418, body: seen });
  });
});

function everySecond(job, expression = '* * * * * *', scope = Scope.DEFAULT) {
  @Injectable({ scope })
  class Jobs {
    job = job;

    @Scheduled('report', expression)
    run(run) {
      return this.job(run);
    }
  }
  return Jobs;
}

describe('@Scheduled', () => {
  test('runs each tick in one of two applications, and logs a failure', async () => {
    const [url, ticks] = [freshUrl(), []];
    const Jobs = everySecond(({ tick }) => {
      if (ticks.push(tick.getTime()) === 2) throw new Error('boom');
    });
    const providers = [Jobs, { provide: 'alias', useExisting: Jobs }];
    const both = [
      await start(LockModule.forRoot({ url }), { providers }),
      await start(LockModule.forRoot({ url }), { providers }),
    ];
    await until('three ticks have run', () => ticks.length >= 3);
    expect([...new Set(ticks)]).toEqual(ticks);
    expect(both.flatMap(({ logs }) => logs)).toContainEqual(
      expect.stringMatching(/of "report" failed Error: boom/),
    );
  });

  test.each([
    [/Cannot read the cron expression/, [everySecond(() => {}, 'hourly')]],
    [/Jobs.run is the second job named "report"/, [everySecond(() => {}), everySecond(() => {})]],
    [/request-scoped/, [everySecond(() => {}, '@daily', Scope.REQUEST)]],
  ])('fails the start with %s', async (wording, providers) => {
    @Module({ imports: [LockModule.forRoot({ url: freshUrl() })], providers })
    class AppModule {}
    await expect(
      NestFactory.createApplicationContext(AppModule, { logger: false, abortOnError: false }),
    ).rejects.toMatchObject(invalid(wording));
  });
});

describe('shutdown', () => {
  test.each(['job', 'call'])(
    'waits for a %s before other modules close, and leaves no claim',
    async (kind) => {
      const [url, steps, finish] = [freshUrl(), [], gate()];
      const work = async (lock) => {
        steps.push('started');
        await finish.opened;
        steps.push(`ended, held: ${lock.held}`);
      };
      @Injectable()
      class Database {
        onModuleDestroy() {
          steps.push('stopping');
        }
        onApplicationShutdown() {
          steps.push('database closed');
        }
      }
      const providers = [Database, kind === 'job' ? everySecond(work) : Orders];
      const { app, locks } = await start(LockModule.forRoot({ url }), { providers });
      if (kind === 'call') app.get(Orders).call(() => work(currentLock()));
      await until('it has started', () => steps.length === 1);
      const closed = app.close();
      await until('shutdown has begun', () => steps.includes('stopping'));
      await locks.withLock('still-open', () => new Promise((resolve) => setTimeout(resolve, 50)));
      finish.open();
      await closed;
      expect(steps).toEqual(['started', 'stopping', 'ended, held: true', 'database closed']);
      await expect(locks.acquire('a')).rejects.toMatchObject({ code: 'LOCK_CLOSED' });
      await using other = await connect(url);
      expect((await other.list()[Symbol.asyncIterator]().next()).done).toBe(true);
    },
  );

  test('aborts work that outlasts the grace', async () => {
    const { app, locks } = await start(LockModule.forRoot({ url: freshUrl(), grace: 100 }), {
      providers: [Orders],
    });
    const orders = app.get(Orders);
    orders.gate = gate();
    orders.refund(1);
    const held = [await until('it has started', () => orders.entered[0]), await locks.acquire('a')];
    await app.close();
    expect(held.map(({ signal }) => signal.reason.code)).toEqual(['LOCK_LOST', 'LOCK_LOST']);
  });
});
