import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  escapeBraces,
  formatClaim,
  Layout,
  nameOf,
  parseClaim,
  suffixOf,
  withoutSuffix,
} from '../dist/layout.js';

const SEEDED = { seed: 1, numRuns: 1000 };
const unit = fc.oneof(
  fc.constantFrom(...'{}%:. \n\0wl1', '{db}', '.w2of3'),
  fc.string({ unit: 'binary', maxLength: 1 }),
);
const text = fc.string({ unit }).filter((drawn) => drawn !== '');

test('a claim reads back as it was written', () => {
  const sharing = fc.oneof(
    fc.constant({ mode: 'exclusive' }),
    fc.constant({ mode: 'shared' }),
    fc.record({
      mode: fc.constant('shared'),
      permits: fc.integer({ min: 9 }),
      weight: fc.option(fc.integer({ min: 2, max: 9 }), { nil: undefined }),
    }),
  );
  const rest = fc.record({
    owner: text,
    label: fc.option(text, { nil: undefined }),
    since: fc.maxSafeNat(),
    token: fc.maxSafeNat(),
  });
  fc.assert(
    fc.property(sharing, rest, fc.constantFrom('', '.2'), (share, details, resend) => {
      const claim = { ...share, ...details, id: '0123456789abcdef-z' };
      const read = parseClaim(`${claim.token} ${formatClaim(claim, claim.id + resend + suffixOf(claim))}`);
      expect({ ...read, id: withoutSuffix(read.id) }).toEqual(claim);
    }),
    SEEDED,
  );
});

test("an escaped key is in its shard's slot under greedy hashing, and gives its name back", () => {
  const layout = new Layout('shop', 'db');
  fc.assert(
    fc.property(text, fc.boolean(), (name, isLock) => {
      const key = escapeBraces(isLock ? layout.lock(name) : layout.doneMark(name));
      expect(/^.*\{(.*)\}/s.exec(key)?.[1]).toBe('db');
      expect(nameOf(key)).toBe(name);
      expect(escapeBraces(key)).toBe(key);
    }),
    SEEDED,
  );
});
