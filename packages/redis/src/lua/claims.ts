import { NO, YES } from './ops.js';

/**
 * The steps on a name's claims. A name with one claim is a string, "token claim", which expires with its lease.
 * A second claim turns it into a queue. So does having no expiry, since version 0.1 would take such a string for
 * a lapsed claim.
 */
export const CLAIMS = `
local function toQueue(key, sole)
  local queue = newQueue(key)
  if sole then
    local token, claim = string.match(sole, '^(%d+) (.*)')
    local entry = parseEntry(string.format('%s %d 0 ', token, now + call('PTTL', key) + 1) .. claim)
    call('DEL', key)
    hold(queue, entry)
    queue.size = 1
  end
  queues[key] = queue
  return queue
end

-- Returns the name's queue, or else nil and its only claim if it has one.
local function open(key)
  if queues[key] then return queues[key] end
  -- MGET, unlike GET, answers nil for a queue.
  local sole = call('MGET', key)[1]
  if sole and index then return toQueue(key, sole) end
  if sole then return nil, sole end
  local header = call('HGET', key, 'queue')
  if not header then return nil end
  allowWrites()
  queues[key] = loadQueue(key, header)
  return queues[key]
end

local function standing(queue, entry)
  local token = tonumber(entry.token)
  if entry.ticket == '0' then return token end
  return { token, queue.due - now, call('HGET', queue.key, digits(entry.ticket - 1)) or nil }
end

local function check(key, id, extend)
  local queue, sole = open(key)
  if queue then
    local entry = find(queue, id)
    if not entry then return ${NO} end
    if extend then
      entry.expiry = now + ttl
      put(queue, entry)
    end
    return standing(queue, entry)
  end
  local token, holder = string.match(sole or '', '^(%d+) (%S+)')
  if holder ~= id then return ${NO}, sole end
  if extend then call('PEXPIRE', key, ttl) end
  return tonumber(token)
end

local function add(key, claim, mayWait, token)
  local id, sharing = string.match(claim, '^(%S+) (%S+)')
  -- A request that was sent again finds its own claim.
  local known, sole = check(key, id, true)
  if known ~= ${NO} then return known end

  local entry = { token = digits(token), expiry = now + ttl, claim = claim, id = id, sharing = sharing }
  local weight, limit = shareOf(entry)
  local queue = queues[key]
  if not queue then
    if not mayWait and (holdOffEnd > now or (sole and limit == 0)) then return ${NO} end
    queue = toQueue(key, sole)
  end
  if queue.size == queue.holders and hasRoom(queue, weight, limit) then
    hold(queue, entry)
  elseif mayWait then
    if queue.size == queue.holders then queue.first = queue.last + 1 end
    queue.last = queue.last + 1
    entry.ticket = digits(queue.last)
    call('HSET', key, entry.ticket, id)
    put(queue, entry)
  else
    return ${NO}
  end
  queue.size = queue.size + 1
  return standing(queue, entry)
end

local function withdraw(key, id)
  local queue, sole = open(key)
  if not queue then return sole and string.match(sole, '^%d+ (%S+)') == id and call('DEL', key) or ${NO} end
  local entry = find(queue, id)
  if not entry then return ${NO} end
  remove(queue, entry)
  admit(queue)
  return ${YES}
end
`;

export const SETTLE = `
local function settle(key, id, token)
  local queue, sole = open(key)
  local entry = queue and find(queue, id)
  if entry then
    entry.token = token
    put(queue, entry)
  elseif sole and string.match(sole, '^%d+ (%S+)') == id then
    call('SET', key, token .. string.match(sole, ' .*'), 'KEEPTTL')
  else
    return ${NO}
  end
  return ${YES}
end
`;

/**
 * Only a reading of the whole queue finds its holders, so their ids are kept for the next caller. No other step, and
 * no other version, has to keep that list right: it serves if as many on it still hold as there are holders.
 */
export const READ = `
local function holdersOf(queue)
  local holders, ids = {}, {}
  for id in string.gmatch(call('HGET', queue.key, 'front') or '', '%S+') do
    local entry = find(queue, id)
    if entry and entry.ticket == '0' then holders[#holders + 1] = entry end
  end
  if #holders == queue.holders then return holders end

  holders = {}
  for _, entry in ipairs(entriesOf(queue)) do
    if entry.ticket == '0' then holders[#holders + 1], ids[#ids + 1] = entry, entry.id end
  end
  call('HSET', queue.key, 'front', table.concat(ids, ' '))
  return holders
end

local function read(key, choose)
  local queue, sole = open(key)
  if not queue then return { sole } end
  local entries, claims = choose(queue), {}
  table.sort(entries, function(a, b) return tonumber(a.token) < tonumber(b.token) end)
  for i, entry in ipairs(entries) do claims[i] = entry.token .. ' ' .. entry.claim end
  return claims
end
`;

/**
 * A server that may have missed an adoption must not allow a second. So a detached claim names the history in which
 * it was detached: the first era since the last possible loss of data, and the end of the latest hold-off. That is
 * written as a fraction of its `since`, where every version reads past it.
 */
export const TRANSFER = `
local function transfer(key, argument, isAdoption)
  local from, token, ms, claim, id = string.match(argument, '^(%S+) (%d+) (%d+) ((%S+) .*)')
  allowWrites()
  local queue, sole = open(key)
  queue = queue or sole and toQueue(key, sole)
  if not queue then return ${NO} end
  local entry = find(queue, from)
  if not entry or entry.token ~= token then return find(queue, id) and ${YES} or ${NO} end

  local state = call('HMGET', marker, 'era', 'origin')
  local history = (string.match(state[2] or '', '^' .. state[1] .. ' (%d+)') or state[1]) .. digits(holdOffEnd)
  if not isAdoption then
    claim = string.gsub(claim, '^%S+ %S+ %S+', '%0.0' .. history, 1)
  elseif string.match(entry.claim, '^%S+ %S+ [^ .]+%.0(%d+)') ~= history then
    withdraw(key, from)
    return ${NO}
  end

  local endedLast = entry.expiry == queue.expiry
  call('HDEL', key, from)
  entry.id, entry.claim, entry.expiry = id, claim, now + ms
  if entry.ticket ~= '0' then call('HSET', key, entry.ticket, id) end
  put(queue, entry)
  -- So that the key does not outlive its claims by a long lease that is over.
  if isAdoption and endedLast then sweep(queue) end
  return ${YES}
end
`;
