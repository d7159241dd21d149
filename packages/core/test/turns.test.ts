import { describe, expect, test } from 'vitest';
import { scripted, watch } from './support/scripted.js';

const withdrawn = { state: 'withdrawn' };
const waiting = { state: 'waiting', token: 9 };

/** Three callers stand in a row on one name, and the first has just been granted. */
async function inTurn({ byTurn = true, behindRival = true, signal = undefined } = {}) {
  const given = await scripted({}, { batching: { size: 100, inFlight: 2, byTurn } });
  const { locks, clock, calls, host, reply } = given;
  const takers = [{}, { signal }, { signal }].map((options) => watch(locks.acquire('a', options)));
  await clock.advance(0);
  const ids = calls[0].requests.map(({ claim }) => claim.id);
  await reply(({ claim }) => {
    const token = ids.indexOf(claim.id) + 1;
    const state = token > 1 || behindRival ? 'waiting' : 'granted';
    return { state, token, behind: ids[token - 2] ?? 'rival-0' };
  });
  host.grant(ids[0], 1);
  await clock.advance(0);

  /** The holder lets go, and calls again as soon as that is confirmed. */
  async function comeBack(options) {
    const again = takers
      .shift()
      .value.release()
      .then(() => locks.acquire('a', options));
    expect(await reply(withdrawn)).toEqual(['withdraw a']);
    return watch(again);
  }
  return { ...given, takers, comeBack };
}

describe("a provider's turn on a contended name", () => {
  test('ends with one batch of all who came back', async () => {
    const { clock, comeBack, reply } = await inTurn();
    for (let caller = 0; caller < 3; caller++) await comeBack();
    expect(await reply(waiting)).toEqual(['add a', 'add a', 'add a']);
    expect(clock.now()).toBe(0);
  });

  test('goes on while a hold is shorter than a round trip', async () => {
    const { locks, clock, calls, takers, reply } = await inTurn();
    for (const taker of takers.slice(0, 2)) {
      watch(taker.value.release().then(() => locks.acquire('a')));
      await clock.advance(0);
    }
    calls.reverse();
    expect([await reply(withdrawn), await reply(withdrawn)]).toEqual([['withdraw a'], ['withdraw a']]);
    expect(calls).toEqual([]);
    await clock.advance(10);
    expect(await reply(waiting)).toEqual(['add a', 'add a']);
  });

  test('keeps an add back for 10 ms from its first grant, and no longer', async () => {
    const { clock, calls, comeBack, reply } = await inTurn();
    await clock.advance(4);
    await comeBack();
    await clock.advance(5);
    expect(calls).toEqual([]);
    await clock.advance(1);
    expect(await reply(waiting)).toEqual(['add a']);
  });

  test('keeps back no add on another name', async () => {
    const { locks, comeBack, reply } = await inTurn();
    await comeBack();
    watch(locks.acquire('b'));
    expect(await reply(waiting)).toEqual(['add b']);
  });

  test('sends a try at once, behind the calls before it', async () => {
    const { locks, clock, calls, comeBack } = await inTurn();
    await comeBack();
    watch(locks.tryAcquire('a'));
    await clock.advance(0);
    expect(calls[0].requests.map(({ claim }) => claim.queue)).toEqual([true, false]);
  });

  test('sends a try that was made just before the release', async () => {
    const { locks, takers, reply } = await inTurn();
    watch(locks.tryAcquire('a'));
    takers[0].value.release();
    const answer = ({ op }) => (op === 'add' ? { state: 'busy' } : withdrawn);
    expect(await reply(answer)).toEqual(['withdraw a', 'add a']);
  });

  test('is over at the release if those behind have left', async () => {
    const stop = new AbortController();
    const { comeBack, reply } = await inTurn({ signal: stop.signal });
    stop.abort();
    expect(await reply(withdrawn)).toEqual(['withdraw a', 'withdraw a']);
    await comeBack();
    expect(await reply(waiting)).toEqual(['add a']);
  });

  test('sends nothing for a call that is cancelled meanwhile', async () => {
    const { clock, calls, comeBack } = await inTurn();
    const stop = new AbortController();
    const call = await comeBack({ signal: stop.signal });
    stop.abort('stop');
    await clock.advance(20);
    expect([call, calls]).toEqual([{ error: 'stop' }, []]);
  });

  test.each([
    ['the first hold was long', {}, 10],
    ['no rival was ahead', { behindRival: false }, 0],
    ['the store does not ask for it', { byTurn: false }, 0],
  ])('keeps nothing back if %s', async (_, options, hold) => {
    const { clock, comeBack, reply } = await inTurn(options);
    await clock.advance(hold);
    for (let caller = 0; caller < 2; caller++) {
      await comeBack();
      expect(await reply(waiting)).toEqual(['add a']);
    }
  });
});
