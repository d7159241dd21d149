import { setTimeout as sleep } from 'node:timers/promises';
import { LockError, type LockProvider, type LockState } from '@anylock/core';
import { quote } from '@anylock/core/adapter';
import { type CommonOptions, describePlace, openBackend, withPrefix } from './backend.js';
import { claimTables } from './claim-tables.js';
import { findCircles, type Wait } from './deadlock.js';
import { paint, printJson, tell } from './output.js';

export async function status(
  prefix: string | undefined,
  options: CommonOptions & { watch?: boolean },
): Promise<void> {
  const { json, watch } = options;
  await using locks = await openBackend(options);
  const place = describePlace(locks, options);
  const none = `No locks are held${withPrefix(prefix)} ${place}.`;
  const show = async (): Promise<void> => {
    const states = await listAll(locks, prefix);
    const circles = findCircles(states);
    if (json) {
      const stuck = new Set(circles.flat().map(({ name }) => name));
      if (states.length === 0 && !watch) tell(none);
      return printJson(
        states.map((state) => (stuck.has(state.name) ? { ...state, possibleDeadlock: true } : state)),
      );
    }
    if (watch) console.clear();
    if (states.length === 0) return console.log(none);
    const parts = [claimTables(states, locks.guarantees), ...circles.map(describeCircle), `Looked ${place}.`];
    console.log(parts.join('\n\n'));
  };
  let hasReader = true;
  process.stdout.once('error', () => {
    hasReader = false;
  });
  await show();
  while (watch && hasReader) {
    await sleep(1000);
    await show().catch((error: unknown) => {
      if (!(error instanceof LockError)) throw error;
      tell(error.message);
    });
  }
}

async function listAll(locks: LockProvider, prefix: string | undefined): Promise<LockState[]> {
  const states: LockState[] = [];
  for await (const state of locks.list(prefix)) states.push(state);
  return states.sort((a, b) => (a.name < b.name ? -1 : 1));
}

function describeCircle(circle: Wait[]): string {
  const steps = circle.map(
    ({ waiter, name, holder }) => `  ${quote(waiter)} waits for ${quote(name)}, held by ${quote(holder)}`,
  );
  return [paint('yellow', 'Possible deadlock:'), ...steps].join('\n');
}
