import { CLAIMS, READ, SETTLE, TRANSFER } from './claims.js';
import { MARKS } from './marks.js';
import { FULL, NO, NOTE_COVERS, Op, SWEEP_SIZE, YES } from './ops.js';
import { FOREVER, QUEUE } from './queue.js';
import { CLOCK, HELPERS, type Script, script } from './script.js';

const ADDS = `'[${Op.queue}${Op.try}]'`;

/** Ends the script if the era is over. Sets `isOpen`, and `tokenBase` unless the server is full. */
const ENTER = `
-- "open" is the stamp, while no hold-off is running.
local isOpen = call('HGET', marker, 'open') == stamp
if not isOpen then
  local state = call('HMGET', marker, 'era', 'stamp')
  if state[1] ~= string.match(stamp, '^%d+') then return false end
  stamp = state[2]
end

-- One write reserves a token for each step.
local tokenBase
if ops == '${Op.queue}' or string.find(ops, ${ADDS}) then
  local last = redis.pcall('HINCRBY', marker, 'counter', steps == 1 and '1' or string.format('%d', steps))
  if type(last) == 'number' then
    tokenBase = last - steps
  elseif not string.find(last.err, 'OOM') then
    return last
  end
end
`;

/**
 * The steps that need no queue, where keys expire. Leaves their `results`, and counts the others in `left`.
 * Withdrawals go first. Adds on one name keep their order: once one fails, the key stays taken for the rest.
 */
const SHORTCUTS = `
if ops == '${Op.withdraw}' then
  -- MGET, unlike GET, answers nil for a queue.
  local sole = call('MGET', KEYS[2])[1]
  if sole and string.match(sole, '^%d+ (%S+)') == ARGV[5] then return call('DEL', KEYS[2]) end
end
${ENTER}
if isOpen and tokenBase and steps == 1
  and call('SET', KEYS[2], string.format('%d ', tokenBase + 1) .. ARGV[5], 'NX', 'PX', ttl) then
  return tokenBase + 1
end

local results, left = {}, steps
if isOpen and steps > 1 then
  local byte, match, format, spread = string.byte, string.match, string.format, table.unpack or unpack
  local keys, ofKey, count = {}, {}, 0
  for step = 1, steps do
    results[step] = false
    if byte(ops, step) == ${Op.withdraw.charCodeAt(0)} then
      count = count + 1
      keys[count], ofKey[count] = KEYS[step + 1], step
    end
  end
  if count > 0 then
    local soles, ended = call('MGET', spread(keys)), 0
    for i = 1, count do
      if soles[i] and match(soles[i], '^%d+ (%S+)') == ARGV[ofKey[i] + 4] then
        ended = ended + 1
        keys[ended], results[ofKey[i]] = keys[i], ${YES}
      end
    end
    if ended > 0 then call('DEL', spread(keys, 1, ended)) end
    left = left - ended
  end
  for step = 1, tokenBase and steps or 0 do
    local op = byte(ops, step)
    if (op == ${Op.queue.charCodeAt(0)} or op == ${Op.try.charCodeAt(0)})
      and call('SET', KEYS[step + 1], format('%d ', tokenBase + step) .. ARGV[step + 4], 'NX', 'PX', ttl) then
      results[step], left = tokenBase + step, left - 1
    end
  end
  if left == 0 then return results end
end
${CLOCK}`;

/** The same where keys have no expiry, and a lone claim is a queue of one. */
const LASTING_SHORTCUTS = `${ENTER}${CLOCK}
local results, left, putOff = {}, steps, {}
for step = 1, isOpen and steps or 0 do
  local op, key, argument, result = string.sub(ops, step, step), KEYS[step + 1], ARGV[step + 4], false
  if putOff[key] then
    -- Steps on one name keep their order.
  elseif op == '${Op.withdraw}' then
    local found = redis.pcall('HMGET', key, 'queue', argument)
    if found[2] and string.find(found[1], '^1 ') and tonumber(string.match(found[2], ' (%d+)')) > now then
      result = call('DEL', key)
      call('ZREM', index, key)
    end
  elseif tokenBase and (op == '${Op.queue}' or op == '${Op.try}') and call('EXISTS', key) == 0 then
    local id, sharing = string.match(argument, '^(%S+) (%S+)')
    local expiry = string.format('%d', now + ttl)
    result = tokenBase + step
    call('HSET', key, id, string.format('%d %s 0 ', result, expiry) .. argument,
      'queue', '1 1 ' .. sharing .. ' 1 0 ' .. expiry .. ' ${FOREVER} 0')
    call('ZADD', index, expiry, key)
  end
  results[step] = result
  if result then left = left - 1 else putOff[key] = true end
end
if left == 0 then return steps == 1 and results[1] or results end
`;

const NOTE = `
if string.sub(ops, -1) == '${Op.note}' then
  allowWrites()
  local state = call('HMGET', marker, 'counter', 'leasesEnd')
  local counter = math.max(tonumber(state[1]), tonumber(ARGV[steps + 4]))
  local leasesEnd = math.max(tonumber(state[2] or 0), now + ttl + ${NOTE_COVERS})
  call('HSET', marker, 'counter', digits(counter), 'leasesEnd', digits(leasesEnd))
  results[steps] = ${YES}
  if isOpen and left == 1 then return results end
end
`;

const OTHER_STEPS = `
local holdOffEnd = tonumber(call('HGET', marker, 'holdOffEnd'))
if index or not isOpen then allowWrites() end
if not isOpen and holdOffEnd <= now then call('HSET', marker, 'open', stamp) end

local queues, news = {}, {}

-- Token 0 says "look again".
local function tell(id, token)
  local client = string.match(id, '^%x+')
  news[client] = news[client] or { stamp }
  table.insert(news[client], id .. ' ' .. token)
end
${QUEUE}${CLAIMS}
local function rareStep(op, key, argument)
  ${READ}${SETTLE}${TRANSFER}${MARKS}
  if op == '${Op.read}' then return read(key, entriesOf) end
  if op == '${Op.readFront}' then return read(key, holdersOf) end
  if op == '${Op.detach}' or op == '${Op.adopt}' then return transfer(key, argument, op == '${Op.adopt}') end
  if op == '${Op.marked}' then return (findMark(key)) end
  if op == '${Op.readMark}' then
    local remaining, rest = findMark(key)
    return remaining > 0 and { remaining, string.match(rest, '^ (.*)') } or ${NO}
  end
  if op == '${Op.due}' then return call('ZRANGEBYSCORE', index, 0, digits(now), 'LIMIT', 0, ${SWEEP_SIZE}) end

  allowWrites()
  if op == '${Op.settle}' then return settle(key, string.match(argument, '^(%S+) (%d+)')) end
  if op == '${Op.mark}' then
    writeMark(key, string.match(argument, '^(%d+)(.*)'))
  elseif op == '${Op.unmark}' then
    removeMark(key)
  elseif string.find(key, '^[^}]*}:done') then
    sweepMark(key, argument)
  else
    call('ZREM', index, key)
    local queue = open(key)
    if queue then queue.indexedFor = nil end
  end
  return ${YES}
end

for step = 1, steps do
  if not results[step] then
    local op, key, argument, result = string.sub(ops, step, step), KEYS[step + 1], ARGV[step + 4], nil
    if op == '${Op.withdraw}' then
      result = withdraw(key, argument)
    elseif op == '${Op.queue}' or op == '${Op.try}' then
      result = tokenBase and add(key, argument, op == '${Op.queue}', tokenBase + step) or ${FULL}
    elseif op == '${Op.check}' or op == '${Op.renew}' then
      result = check(key, argument, op == '${Op.renew}')
    elseif op == '${Op.evict}' then
      result = withdraw(key, argument)
      if result == ${YES} then tell(argument, '0') end
    else
      result = rareStep(op, key, argument)
    end
    results[step] = result
  end
end

for _, queue in pairs(queues) do saveQueue(queue) end
local own = ''
for client, lines in pairs(news) do
  if client == ARGV[3] then
    own = table.concat(lines, ' ')
  else
    -- A user with no channel rights cannot publish, and that must not abort the script.
    redis.pcall('PUBLISH', marker .. ':' .. client, table.concat(lines, ' '))
  end
end
if not isOpen or own ~= '' then
  results[steps + 1], results[steps + 2], results[steps + 3] = math.max(holdOffEnd - now, 0), own, stamp
  if holdOffEnd > now then results[steps + 4] = call('HGET', marker, 'cause') or '' end
end
return results
`;

/**
 * Runs one batch. KEYS: the marker, then a key for each step. ARGV: the stamp that the caller knows, its ttl,
 * its client id, the steps' letters, then an argument for each step. A note can only be the last step.
 *
 * Answers nil if the stamp's era is over. Otherwise: a result for each step and then, unless there is nothing
 * to tell, the hold-off that is left, the news for the caller's own claims, the current stamp, and the
 * hold-off's cause. A lone result may come bare, since an array costs Redis a buffer of its own.
 *
 * Redis builds each function anew on each call, which costs more than a lone claim's commands. So the steps
 * that need no queue come first, and most calls end there.
 */
function batch(index: string, shortcuts: string): Script {
  return script(`
local call, marker, stamp, ttl, ops = redis.call, KEYS[1], ARGV[1], ARGV[2], ARGV[4]
local steps = #ops
local index = ${index}
${shortcuts}${HELPERS}${NOTE}${OTHER_STEPS}`);
}

export const BATCH = batch('nil', SHORTCUTS);

/** For a server that may evict any key with an expiry. The index's key follows those of the steps. */
export const LASTING_BATCH = batch('KEYS[steps + 2]', LASTING_SHORTCUTS);
