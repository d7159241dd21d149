import { KEEP, NO } from './ops.js';

/**
 * A done-mark is "END" or "END VALUE". END is the server's time in ms, or 1 where the key expires by itself.
 * Version 0.1 asks only whether the key exists.
 */
export const MARKS = `
local function writeMark(key, ms, rest)
  if not index then return call('SET', key, '1' .. rest, 'PX', ms) end
  call('SET', key, digits(now + ms) .. rest)
  call('ZADD', index, digits(now + ms), key)
end

-- Returns the ms that it has left, what follows its end, and whether it expires by itself.
local function findMark(key)
  local ends, rest = string.match(call('MGET', key)[1] or '', '^(%d+)(.*)')
  if not ends then return ${NO} end
  if ends == '1' then return math.max(call('PTTL', key), 1), rest, true end
  return math.max(ends - now, ${NO}), rest
end

local function removeMark(key)
  call('DEL', key)
  if index then call('ZREM', index, key) end
end

local function sweepMark(key, argument)
  local remaining, rest, expires = findMark(key)
  if remaining == ${NO} then
    removeMark(key)
  elseif expires and argument ~= '${KEEP}' then
    call('ZREM', index, key)
  else
    writeMark(key, remaining, rest)
  end
end
`;
