import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '@anylock/connect';
import { switchable } from '@anylock/core';
import { instrument } from '@anylock/otel';
import { freePort } from '@anylock/testbed';
import { context, SpanStatusCode } from '@opentelemetry/api';
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks';
import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics';
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-base';
import { expect, onTestFinished, test } from 'vitest';

context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());

class Reader extends MetricReader {
  async onForceFlush() {}
  async onShutdown() {}
}

async function setUp({
  url = `memory:${randomUUID()}`,
  group = undefined,
  policy = () => 'enforce',
  ...options
} = {}) {
  const reader = new Reader();
  const exporter = new InMemorySpanExporter();
  const tracerProvider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
  const locks = switchable(await connect(url, { reentrant: true, ...options }), policy);
  onTestFinished(() => locks.close({ grace: 0 }));
  const meterProvider = new MeterProvider({ readers: [reader] });
  const stop = instrument(locks, { group, tracerProvider, meterProvider });
  const points = async (name) => {
    const { metrics } = (await reader.collect()).resourceMetrics.scopeMetrics[0] ?? { metrics: [] };
    return metrics.find(({ descriptor }) => descriptor.name === name)?.dataPoints ?? [];
  };
  const byOutcome = async (name) =>
    Object.fromEntries(
      (await points(name)).map(({ attributes, value }) => [attributes['anylock.outcome'], value]),
    );
  return {
    locks,
    stop,
    meterProvider,
    points,
    byOutcome,
    tracer: tracerProvider.getTracer('test'),
    spans: () => exporter.getFinishedSpans(),
  };
}

test('each outcome is counted once', async () => {
  let policy = 'enforce';
  const { locks, byOutcome, stop } = await setUp({ policy: () => policy });
  await locks.acquire('a');
  await locks.tryAcquire('a');
  await locks.acquire('a', { wait: 1 }).catch(() => {});
  await locks.acquire('a', { signal: AbortSignal.timeout(1) }).catch(() => {});
  await locks.forceRelease('a');
  policy = 'bypass';
  await locks.acquire('a');
  stop();
  await locks.acquire('a');
  expect(await byOutcome('anylock.outcomes')).toEqual({
    acquired: 1,
    busy: 1,
    timed_out: 1,
    cancelled: 1,
    lost: 1,
    bypassed: 1,
  });
});

test('an outage is counted as unavailable', async () => {
  const { locks, byOutcome } = await setUp({
    url: `redis://127.0.0.1:${await freePort()}`,
    lazy: true,
    timeout: 100,
  });
  await locks.tryAcquire('a').catch(() => {});
  expect(await byOutcome('anylock.outcomes')).toEqual({ unavailable: 1 });
});

test('waits, holds, depth and renewals are measured, in seconds', async () => {
  const { locks, points, byOutcome } = await setUp({ ttl: 3000 });
  const holder = locks.withLock('a', () =>
    locks.withLock('a', () => new Promise((resolve) => locks.on('renewed', resolve))),
  );
  await Promise.all([holder, locks.withLock('a', () => {})]);
  const { acquired } = await byOutcome('anylock.wait.duration');
  const { released } = await byOutcome('anylock.hold.duration');
  expect([acquired.count, released.count]).toEqual([3, 2]);
  for (const { max } of [acquired, released]) expect(max > 0.9 && max < 30).toBe(true);
  expect((await points('anylock.reentry.depth'))[0].value).toMatchObject({ count: 3, max: 2 });
  expect(await byOutcome('anylock.renewals')).toEqual({ renewed: 2 });
});

test('names are labels only through groups', async () => {
  for (const [group, extra] of [
    [undefined, {}],
    [(name) => name.split(':')[0], { 'anylock.group': 'order' }],
  ]) {
    const { locks, points } = await setUp({ group });
    for (const name of ['order:1', 'order:2']) await locks.withLock(name, () => {});
    const [only, ...more] = await points('anylock.outcomes');
    expect([only.attributes, more]).toEqual([
      { 'anylock.backend': 'memory', 'anylock.outcome': 'acquired', ...extra },
      [],
    ]);
  }
});

test("each wait and hold is a span under its own caller's, and a lost hold is an error", async () => {
  const { locks, tracer, spans } = await setUp();
  const request = (label, work) =>
    tracer.startActiveSpan(label, async (span) => {
      await locks.withLock('a', work).catch(() => {});
      span.end();
    });
  await Promise.all([request('first', () => sleep(20)), request('second', () => locks.forceRelease('a'))]);
  const parentOf = (span) =>
    spans().find((other) => other.spanContext().spanId === span.parentSpanContext?.spanId)?.name;
  const ours = spans().filter(({ name }) => name.startsWith('anylock'));
  expect(
    ours.map((span) => [span.name, parentOf(span), span.status.code === SpanStatusCode.ERROR]).sort(),
  ).toEqual([
    ['anylock.hold', 'first', false],
    ['anylock.hold', 'second', true],
    ['anylock.wait', 'first', false],
    ['anylock.wait', 'second', false],
  ]);
});

test('the gauges show held and waiting claims and the oldest hold, summed over providers', async () => {
  const { locks, points, meterProvider } = await setUp({ reentrant: false });
  const other = await connect(`memory:${randomUUID()}`);
  instrument(other, { meterProvider });
  const gauges = async () => {
    const values = [];
    for (const name of ['claims.held', 'claims.waiting', 'hold.oldest'])
      values.push(...(await points(`anylock.${name}`)).map(({ value }) => value));
    return values;
  };
  expect(await gauges()).toEqual([0, 0, 0]);

  const before = performance.now();
  const first = await locks.acquire('a');
  await sleep(50);
  await other.acquire('b');
  const second = locks.acquire('a');
  const [held, waiting, oldest] = await gauges();
  expect([held, waiting]).toEqual([2, 1]);
  expect(oldest).toBeGreaterThan(0.045);
  expect(oldest).toBeLessThanOrEqual((performance.now() - before) / 1000);

  await first.release();
  await (await second).release();
  await other.close({ grace: 0 });
  expect(await gauges()).toEqual([0, 0, 0]);
});

test('no listener is added that would keep an idle provider probing its backend', async () => {
  await using locks = await connect(`memory:${randomUUID()}`);
  const events = [];
  instrument({ ...locks, on: (event, listener) => events.push(event) && locks.on(event, listener) });
  expect(events).toContain('acquired');
  expect(events.filter((event) => /connected/.test(event))).toEqual([]);
});
