import { script } from './script.js';

/** Lengths of turns count as alike within this factor. To follow every jitter would make far turns fall on each other. */
export const ALIKE = 1.5;

/**
 * Books the next turn under each key, and answers with the ms until each. A key holds a running mean of their lengths,
 * and ends when the last does. A caller whose length is not alike stretches or shrinks the schedule to its own, so one
 * that is far away or stalled does not hold up the rest. ARGV: that length, and the ms past which no turn is booked.
 */
export const BOOK_TURNS = script(`
local call, length, horizon, waits = redis.call, tonumber(ARGV[1]), tonumber(ARGV[2]), {}
for i, key in ipairs(KEYS) do
  local former = tonumber(call('MGET', key)[1] or length)
  local latter = math.max(length / former, former / length) > ${ALIKE} and length or former
  waits[i] = math.floor(math.max(call('PTTL', key), 0) * latter / former + 0.5)
  if waits[i] + length <= horizon then
    local mean = (waits[i] + length) / (waits[i] / latter + 1)
    call('SET', key, string.format('%.3f', mean), 'PX', string.format('%d', waits[i] + length))
  end
end
return waits
`);

/**
 * Answers 1 if the caller gets an early turn. KEYS: the lock, and a key that bars early turns. ARGV: the ms for which
 * an early turn bars the next, and so does the sight of a lone exclusive holder. Any other lock may have room.
 * Where keys may be evicted a lone claim is a hash, which this does not see. That costs a futile attempt.
 */
export const LOOK = script(`
local sole = redis.call('MGET', KEYS[1])[1]
if sole and string.find(sole, '^%d+ %S+ x ') then
  redis.call('SET', KEYS[2], '1', 'PX', ARGV[1])
  return 0
end
return redis.call('SET', KEYS[2], '1', 'NX', 'PX', ARGV[1]) and 1 or 0
`);
