import { until } from '@anylock/conformance';
import { expect, test } from 'vitest';

test('until does not count a stall of its own process, in which no reply could be read', async () => {
  let arrived = false;
  setImmediate(() => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1200);
    setTimeout(() => {
      arrived = true;
    }, 20);
  });
  expect(await until('it has arrived', () => arrived, 1000)).toBe(true);
});

test('until gives up after its limit', async () => {
  await expect(until('never', () => false, 100)).rejects.toThrow('Waited 100 ms in vain until never');
});
