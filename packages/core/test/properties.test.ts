import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { issueTicket, readTicket } from '../src/api/ticket.js';
import { formatAddress, parseLockUrl } from '../src/kit/url.js';
import { blockers, countAdmitted } from '../src/store/admission.js';
import { decodeName, encodeName, hashName } from '../src/util/names.js';
import { scripted, watch } from './support/scripted.js';

fc.configureGlobal({ seed: 20_261_231, numRuns: 500 });

const text = fc.string({
  unit: fc.oneof(fc.string({ unit: 'binary', maxLength: 1 }), fc.constantFrom(...'/.%:@?#, ')),
});

describe('the admission rule', () => {
  const kinds = [
    { mode: 'exclusive' },
    ...[undefined, 1, 2, 3, 8].map((permits) => ({ mode: 'shared', permits })),
    ...[2, 3].flatMap((weight) => [3, 8].map((permits) => ({ mode: 'shared', permits, weight }))),
  ];
  const run = fc.tuple(fc.constantFrom(...kinds), fc.integer({ min: 1, max: 5 }));
  const queues = fc
    .array(run, { maxLength: 4 })
    .map((runs) => runs.flatMap(([kind, length]) => Array.from({ length }, () => ({ ...kind }))));
  const admits = (queue, claim) => {
    const ahead = queue.slice(0, queue.indexOf(claim));
    if (claim.mode === 'exclusive') return ahead.length === 0;
    const all = [...ahead, claim];
    const weights = all.reduce((sum, { weight = 1 }) => sum + weight, 0);
    return all.every(({ mode, permits = Infinity }) => mode === 'shared' && weights <= permits);
  };

  test('admits exactly the claims that its definition does', () => {
    fc.assert(
      fc.property(queues, (queue) => {
        expect(queue.slice(0, countAdmitted(queue))).toEqual(queue.filter((claim) => admits(queue, claim)));
      }),
    );
  });

  test('never admits a waiter while all of its blockers stay', () => {
    fc.assert(
      fc.property(queues, (queue) => {
        for (const [index, claim] of queue.entries()) {
          const watched = blockers(queue, index);
          expect(watched.length === 0).toBe(admits(queue, claim));
          expect(admits([...watched, claim], claim)).toBe(watched.length === 0);
        }
      }),
    );
  });
});

describe('a ticket', () => {
  const realm = { namespace: 'shop', tokenOffset: 5 };
  const names = text.filter((name) => name !== '');
  const invalid = expect.objectContaining({ code: 'LOCK_INVALID' });

  test('is plain text that gives back its name and claim, whatever space is around it', () => {
    fc.assert(
      fc.property(fc.oneof(names, fc.constant('\0'.repeat(512))), (name) => {
        const { ticket, parkedId } = issueTicket(realm, name);
        expect(ticket).toMatch(/^[\w.-]+$/);
        expect(readTicket(realm, ` ${ticket}\n`)).toEqual({ name, parkedId });
      }),
    );
  });

  test('is refused when it was cut or changed, or is anything else', () => {
    fc.assert(
      fc.property(names, fc.nat(), fc.anything(), (name, number, other) => {
        const { ticket } = issueTicket(realm, name);
        const at = number % ticket.length;
        const changed = ticket.slice(0, at) + (ticket[at] === 'A' ? 'B' : 'A') + ticket.slice(at + 1);
        for (const bad of [ticket.slice(0, at), changed, other])
          expect(() => readTicket(realm, bad)).toThrow(invalid);
      }),
    );
  });

  test('is refused under another namespace or tokenOffset, by name', () => {
    const { ticket } = issueTicket(realm, 'a');
    expect(() => readTicket({ ...realm, namespace: 'other' }, ticket)).toThrow(/namespace "shop"/);
    expect(() => readTicket({ ...realm, tokenOffset: 0 }, ticket)).toThrow(/tokenOffset 5/);
  });
});

test('an encoded name is one safe segment, decodes to itself, and keeps its prefixes', () => {
  fc.assert(
    fc.property(text, text, (start, end) => {
      const segment = encodeName(start + end);
      expect(segment).toMatch(/^[\w:%-]*$/);
      expect(decodeName(segment)).toBe(start + end);
      expect(segment.startsWith(encodeName(start))).toBe(true);
    }),
  );
});

test("a name's hash is the FNV-1a of its UTF-8 bytes", () => {
  fc.assert(
    fc.property(fc.oneof(text, fc.stringMatching(/^[\w:-]*$/)), (name) => {
      const step = (hash, byte) => BigInt.asUintN(32, (hash ^ BigInt(byte)) * 16_777_619n);
      expect(hashName(name)).toBe(Number([...Buffer.from(name)].reduce(step, 2_166_136_261n)));
    }),
  );
});

describe('URL parsing', () => {
  const address = fc.record({
    host: fc.oneof(fc.domain(), fc.ipV4(), fc.constant('::1')),
    port: fc.option(fc.integer({ min: 1, max: 65_535 }), { nil: undefined }),
  });

  test('gives back what was put in, whatever the case, spaces, quotes and trailing slash', () => {
    fc.assert(
      fc.property(
        text,
        text,
        fc.array(address, { minLength: 1, maxLength: 4 }),
        fc.boolean(),
        (username, password, hosts, untidy) => {
          const credentials = `${encodeURIComponent(username)}:${encodeURIComponent(password)}`;
          const list = hosts.map(formatAddress).join(',');
          const url = untidy
            ? ` "REDIS://${credentials}@${list.toUpperCase()}/2/?Lock.ttl=5s&family=4"\n`
            : `redis://${credentials}@${list}/2?lock.ttl=5s&family=4`;
          const parsed = parseLockUrl(url);
          expect(parsed).toMatchObject({ scheme: 'redis', username, password, hosts, path: '/2' });
          expect([`${parsed.lockParams}`, `${parsed.params}`]).toEqual(['ttl=5s', 'family=4']);
        },
      ),
    );
  });

  test('never takes part of an unescaped password for the host, or repeats it in an error', () => {
    fc.assert(
      fc.property(fc.oneof(text, fc.constantFrom('12/', '12?', '@x/', '@x?')), (start) => {
        let host;
        try {
          host = parseLockUrl(`redis://user:${start}hunter2@db.example:6379`).hosts[0].host;
        } catch (error) {
          expect(error.code).toBe('LOCK_INVALID');
          expect(error.message).not.toContain('hunter2');
          return;
        }
        expect(host).toBe('db.example');
      }),
    );
  });
});

test("a claim's state machine delivers only what was granted, never revives a loss, and always withdraws", async () => {
  const token = fc.constantFrom(1, 1, 1, 2);
  const step = fc.oneof(
    {
      weight: 5,
      arbitrary: fc.tuple(
        fc.constantFrom('granted', 'waiting', 'waiting', 'gone', 'error'),
        token,
        fc.nat(3),
      ),
    },
    fc.tuple(fc.constantFrom('push', 'wake'), token),
    fc.tuple(fc.constant('time'), fc.constantFrom(10, 600, 2500)),
    fc.tuple(fc.constantFrom('abort', 'release')),
  );
  const property = fc.asyncProperty(fc.array(step, { maxLength: 30, size: 'max' }), async (steps) => {
    const { locks, clock, calls, host } = await scripted();
    const controller = new AbortController();
    const call = watch(locks.acquire('a', { signal: controller.signal }));
    const claims = new Set();
    const offered = new Set();
    let over = false;

    for (const [kind, value, which] of steps) {
      await clock.advance(0);
      for (const { requests } of calls) for (const { claim } of requests) claims.add(claim);
      const latest = [...claims].at(-1);
      if (kind === 'time') await clock.advance(value);
      else if (kind === 'abort') controller.abort();
      else if (kind === 'release') call.value?.release().catch(() => {});
      else if (kind === 'wake') host.wake(latest.id);
      else if (kind === 'push') host.grant(latest.id, value);
      else {
        const [open] = calls.splice(which % calls.length, 1);
        if (kind === 'error') open?.reject(new Error('failed'));
        else open?.resolve(open.requests.map(() => ({ state: kind, token: value })));
      }
      if (kind === 'push' || kind === 'granted') offered.add(value);
      await clock.advance(0);
      if (!call.value) continue;
      expect(offered).toContain(call.value.token);
      expect(over && call.value.held).toBe(false);
      over = !call.value.held;
    }

    const closed = watch(locks.close({ grace: 0 }));
    await clock.advance(0);
    for (const claim of claims) expect(['leaving', 'ended']).toContain(claim.state);
    await clock.advance(5000);
    expect([closed, clock.tasks]).toEqual([{ value: undefined }, []]);
    expect(Object.keys(call)).toHaveLength(1);
  });
  await fc.assert(property);
});
