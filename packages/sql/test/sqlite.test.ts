import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '@anylock/conformance';
import { createSqlLockProvider, schemaSql } from '@anylock/sql';
import { scratchFolder } from '@anylock/testbed';
import Database from 'libsql';
import { expect, test } from 'vitest';
import { failure } from './support.js';

const folder = scratchFolder('sqlite');

test('a missing folder or a file of another kind is refused by name', async () => {
  writeFileSync(join(folder, 'notes.txt'), 'not a database '.repeat(100));
  for (const file of ['missing/locks.db', 'notes.txt']) {
    const error = await failure(createSqlLockProvider(`sqlite:${join(folder, file)}`));
    expect(error).toMatchObject({ code: 'LOCK_UNAVAILABLE', outage: false });
    expect(error.message).toContain(file);
  }
});

test('each way to write a path reaches the same file, also one made by the printed script', async () => {
  const file = join(folder, 'my locks.db');
  new Database(file).exec(schemaSql('sqlite').repeat(2));
  await using locks = await createSqlLockProvider(`sqlite:${file}`);
  await using _lock = await locks.acquire('a');
  for (const url of [`sqlite://${file}`, `SQLite:${encodeURI(file)}?lock.ttl=5s`]) {
    await using rival = await createSqlLockProvider(url);
    expect(await rival.tryAcquire('a')).toBeNull();
  }
});

test('a locked file blocks no event loop, is never busy, and is waited out', async () => {
  const file = join(folder, 'locked.db');
  await using hasty = await createSqlLockProvider(`sqlite:${file}`, { timeout: 200 });
  await using patient = await createSqlLockProvider(`sqlite:${file}`, { timeout: 30_000 });
  const other = new Database(file);
  other.exec('BEGIN IMMEDIATE');
  const waiting = patient.tryAcquire('b');
  expect(await failure(hasty.tryAcquire('a'))).toMatchObject({ code: 'LOCK_UNAVAILABLE' });
  other.exec('COMMIT');
  await using lock = await waiting;
  expect(lock).not.toBeNull();
});

test('a tight loop of locks lets timers run', async () => {
  await using locks = await createSqlLockProvider(`sqlite:${join(folder, 'loop.db')}`);
  let fired = false;
  void sleep(1).then(() => {
    fired = true;
  });
  for (let round = 0; round < 2000 && !fired; round++) await locks.withLock('a', () => {});
  expect(fired).toBe(true);
});

test('tokens rise even after the counter is lost', async () => {
  const file = join(folder, 'counter.db');
  await using locks = await createSqlLockProvider(`sqlite:${file}`);
  const before = await locks.withLock('a', (lock) => sleep(5, lock.token));
  new Database(file).exec('UPDATE anylock_meta SET counter = 0');
  expect(await locks.withLock('a', ({ token }) => token)).toBeGreaterThan(before);
});

test('once its file is deleted or replaced, a provider grants nothing and its holds end', async () => {
  const file = join(folder, 'replaced.db');
  await using stale = await createSqlLockProvider(`sqlite:${file}`, { ttl: 1000 });
  const { signal } = await stale.acquire('a');
  for (const suffix of ['', '-wal', '-shm']) rmSync(file + suffix);
  expect((await failure(stale.tryAcquire('b'))).message).toMatch(/deleted or replaced/);
  await using fresh = await createSqlLockProvider(`sqlite:${file}`);
  await fresh.withLock('b', async () => {
    expect((await failure(stale.tryAcquire('b'))).message).toMatch(/deleted or replaced/);
  });
  await until('the holder is told', () => signal.aborted);
});
