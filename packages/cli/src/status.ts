import { setTimeout as sleep } from 'node:timers/promises';
import { LockError, type LockProvider, type LockState } from '@anylock/core';
import { quote } from '@anylock/core/adapter';
import { type CommonOptions, openBackend } from './backend.js';
import { formatAge, printJson, table, tell } from './output.js';

export async function status(
  prefix: string | undefined,
  options: CommonOptions & { watch?: boolean },
): Promise<void> {
  const { url, json, watch } = options;
  await using locks = await openBackend(url);
  const show = async (): Promise<void> => {
    const states = await listAll(locks, prefix);
    if (json) return printJson(states);
    if (watch) console.clear();
    const none = `No locks are held${prefix ? ` whose names start with ${quote(prefix)}` : ''}.`;
    console.log(states.length === 0 ? none : stateTable(states));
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

export function stateTable(states: LockState[]): string {
  const rows = states.flatMap(({ name, holders, waiters }) =>
    holders.map(({ owner, mode, since }, index) => [
      name,
      mode,
      owner,
      formatAge(since),
      index === 0 ? String(waiters.length) : '',
    ]),
  );
  return table(['NAME', 'MODE', 'HOLDER', 'AGE', 'WAITERS'], rows);
}
