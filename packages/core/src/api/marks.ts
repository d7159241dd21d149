import { createHash } from 'node:crypto';
import type { EnginePort } from '../engine/port.js';
import { aboutLock, unsupported } from '../util/errors.js';

/** How much of the name, and of the key, a mark's name shows. Both fit beside the digest in any alphabet. */
const SHOWN = 70;

/** A done-mark, for operators. With a key, `name` and `key` are cut to their first 70 characters. */
export interface DoneMark {
  readonly name: string;
  readonly key: string | undefined;
  /** For about how many ms it will last. */
  readonly remaining: number;
  forget(): Promise<void>;
}

/** Part of the stored format. The digest tells every pair of name and key apart; the rest is for people. */
export function markName(name: string, key: string | undefined): string {
  if (key === undefined) return name;
  const digest = createHash('sha256')
    .update(JSON.stringify([name, key]))
    .digest('base64url');
  return [name.slice(0, SHOWN).toWellFormed(), key.slice(0, SHOWN).toWellFormed(), digest].join('#');
}

export function checkResults(engine: EnginePort, what: string): void {
  if (!engine.abilities.results)
    throw unsupported(`The ${engine.guarantees.backend} adapter cannot ${what}. Use another backend.`);
}

/** The mark is read first, since a removal that is sent twice finds nothing the second time. */
export async function forget(engine: EnginePort, name: string, key: string | undefined): Promise<boolean> {
  checkResults(engine, 'remove done-marks');
  const mark = markName(name, key);
  if (!(await engine.marked(mark))) return false;
  await engine.unmark(mark);
  return true;
}

/** Marks whose names, as shown, start with `prefix`. */
export async function* listMarks(engine: EnginePort, prefix: string): AsyncIterable<DoneMark> {
  checkResults(engine, 'list done-marks');
  for await (const page of engine.listMarks(prefix)) {
    for (const { name: mark, remaining } of page) {
      const { name, key } = splitMark(mark);
      const forget = (): Promise<void> =>
        engine.unmark(mark).catch((error: unknown) => Promise.reject(aboutLock(error, name)));
      yield { name, key, remaining, forget };
    }
  }
}

/** A name or a key may have a "#" of its own, and then only the digest knows where the one ends. */
function splitMark(mark: string): { name: string; key: string | undefined } {
  const [, shown] = /^(.+#.+)#[\w-]{43}$/s.exec(mark) ?? [];
  if (shown === undefined) return { name: mark, key: undefined };
  const splits = [...shown.matchAll(/#/g)].map(({ index }) => ({
    name: shown.slice(0, index),
    key: shown.slice(index + 1),
  }));
  return (
    splits.find(({ name, key }) => markName(name, key) === mark) ??
    splits[0] ?? { name: mark, key: undefined }
  );
}
