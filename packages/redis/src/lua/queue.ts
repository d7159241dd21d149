/** As a queue's `expiry`: its key has none. No lease ends later, so version 0.1 never gives it one either. */
export const FOREVER = '9000000000000000';

/**
 * The queue of a name that has more than one claim: a hash, in which each step costs the same at any length.
 *
 * - `<claim id>`: "token expiry ticket claim". A holder's ticket is 0.
 * - `<ticket>`: the id of the waiter that has it.
 * - `queue`: the header, whose fields are those of the table in `newQueue`.
 * - `front`: the ids of those who held when a call last timed out.
 *
 * Version 0.1 runs its own script on these keys. It admits a waiter when there is no holder, or when the waiter's
 * sharing is the header's and is not "x". So a weighted claim's sharing is "x", and so is the header's while the
 * holders differ. That version drops the tally from each header that it writes, so a tally that is there is right.
 *
 * Needs `now`, `holdOffEnd`, `index` and `tell` from the script that includes it.
 */
export const QUEUE = `
local function newQueue(key)
  return {
    key = key,
    size = 0, holders = 0,
    sharing = 'x',       -- how the holders share, if all do so alike
    first = 1, last = 0, -- the waiters' tickets; those who left leave gaps
    due = now + 1000000000, -- no lease ends before this
    expiry = index and ${FOREVER} or 0, -- nor after this
    sweptFor = holdOffEnd,
    taken = 0, limits = {}, -- the tally: the holders' weight, and how many of them have each limit
  }
end

local function parseEntry(text)
  local token, expiry, ticket, claim, id, sharing = string.match(text, '^(%d+) (%d+) (%d+) ((%S+) (%S+) .*)')
  return { token = token, expiry = tonumber(expiry), ticket = ticket, claim = claim, id = id, sharing = sharing }
end

local function find(queue, id)
  local text = call('HGET', queue.key, id)
  return text and parseEntry(text)
end

local function entriesOf(queue)
  local fields, entries = call('HGETALL', queue.key), {}
  for i = 1, #fields, 2 do
    if string.find(fields[i], '-', 1, true) then entries[#entries + 1] = parseEntry(fields[i + 1]) end
  end
  return entries
end

-- A claim's weight and its limit, which is nil if it has none, and 0 if it is exclusive.
local function shareOf(entry)
  if entry.sharing ~= 'x' then return 1, tonumber(entry.sharing) end
  local weight, permits = string.match(entry.id, '^[^.]+%.w(%d+)of(%d+)')
  if weight then return tonumber(weight), tonumber(permits) end
  return 1, 0
end

local function tally(queue, entry, times)
  if not queue.limits then return end
  local weight, limit = shareOf(entry)
  queue.taken = queue.taken + times * weight
  if not limit then return end
  local count = (queue.limits[limit] or 0) + times
  queue.limits[limit] = count > 0 and count or nil
end

local function put(queue, entry)
  call('HSET', queue.key, entry.id, string.format('%s %d %s ', entry.token, entry.expiry, entry.ticket) .. entry.claim)
  queue.changed = true
  if entry.expiry < queue.due then queue.due = entry.expiry end
  if entry.expiry > queue.expiry then queue.expiry, queue.expiryMoved = entry.expiry, true end
end

local function remove(queue, entry)
  call('HDEL', queue.key, entry.id, entry.ticket)
  queue.size, queue.changed = queue.size - 1, true
  if entry.ticket ~= '0' then return end
  queue.holders = queue.holders - 1
  if queue.holders == 0 then queue.taken, queue.limits = 0, {} else tally(queue, entry, -1) end
end

local function hold(queue, entry)
  queue.sharing = (queue.holders == 0 or queue.sharing == entry.sharing) and entry.sharing or 'x'
  entry.ticket, queue.holders = '0', queue.holders + 1
  tally(queue, entry, 1)
  put(queue, entry)
end

-- The admission rule, for the claim that is first after the holders.
local function hasRoom(queue, weight, limit)
  if holdOffEnd > now then return false end
  if queue.holders == 0 then return true end
  if limit == 0 then return false end
  if not queue.limits then
    queue.taken, queue.limits, queue.changed = 0, {}, true
    if queue.sharing ~= 'x' then
      tally(queue, { sharing = queue.sharing }, queue.holders)
    else
      for _, entry in ipairs(entriesOf(queue)) do
        if entry.ticket == '0' then tally(queue, entry, 1) end
      end
    end
  end
  local taken = queue.taken + weight
  for theirs in pairs(queue.limits) do
    if taken > theirs then return false end
  end
  return not limit or taken <= limit
end

-- Removes lapsed claims. A waiter from before the last hold-off goes too: the earlier server may since have
-- granted higher tokens than its own.
local function sweep(queue)
  local last = 0
  queue.due, queue.first, queue.sweptFor, queue.changed = now + 1000000000, queue.last + 1, holdOffEnd, true
  for _, entry in ipairs(entriesOf(queue)) do
    local waits = entry.ticket ~= '0'
    if entry.expiry <= now or (waits and tonumber(entry.token) < holdOffEnd * 1000) then
      remove(queue, entry)
    else
      queue.due, last = math.min(queue.due, entry.expiry), math.max(last, entry.expiry)
      if waits then queue.first = math.min(queue.first, tonumber(entry.ticket)) end
    end
  end
  if last < queue.expiry and queue.expiry < ${FOREVER} then queue.expiry, queue.expiryMoved = last, true end
end

-- Hands off to each waiter that may now enter. While even the lightest could not, none is looked at.
local function admit(queue)
  local gaps = 0
  while queue.size > queue.holders and queue.first <= queue.last and (not queue.limits or hasRoom(queue, 1)) do
    local id = call('HGET', queue.key, queue.first)
    if id then
      local entry = find(queue, id)
      if not hasRoom(queue, shareOf(entry)) then return end
      call('HDEL', queue.key, entry.ticket)
      queue.first = queue.first + 1
      hold(queue, entry)
      tell(id, entry.token)
    else
      queue.first, queue.changed, gaps = queue.first + 1, true, gaps + 1
      -- Past this, a sweep finds the next waiter sooner than stepping would.
      if gaps > queue.size then sweep(queue) end
    end
  end
end

local function loadQueue(key, header)
  local size, holders, sharing, first, last, due, expiry, sweptFor, taken, limits =
    string.match(header, '(%d+) (%d+) (%S+) (%d+) (%d+) (%d+) (%d+) (%d+) ?(%d*)(.*)')
  local queue = {
    key = key, size = tonumber(size), holders = tonumber(holders), sharing = sharing,
    first = tonumber(first), last = tonumber(last),
    due = tonumber(due), expiry = tonumber(expiry), sweptFor = tonumber(sweptFor),
    taken = tonumber(taken) or 0, limits = (taken ~= '' or holders == '0') and {} or nil,
  }
  for limit, count in string.gmatch(limits, '(%d+):(%d+)') do queue.limits[tonumber(limit)] = tonumber(count) end
  if queue.expiry == ${FOREVER} then
    queue.indexedFor = queue.due
  elseif index then
    call('PERSIST', key)
    queue.expiry, queue.changed = ${FOREVER}, true
  end
  if queue.due <= now or queue.sweptFor ~= holdOffEnd then sweep(queue) end
  admit(queue)
  return queue
end

local function saveQueue(queue)
  if queue.size == 0 then
    call('DEL', queue.key)
    if index then call('ZREM', index, queue.key) end
    return
  end
  if index and queue.indexedFor ~= queue.due then call('ZADD', index, digits(queue.due), queue.key) end
  if not queue.changed then return end
  local header = string.format(queue.limits and '%d %d %s %d %d %d %d %d %d' or '%d %d %s %d %d %d %d %d',
    queue.size, queue.holders, queue.sharing, queue.first, queue.last, queue.due, queue.expiry, queue.sweptFor,
    queue.taken)
  for limit, count in pairs(queue.limits or {}) do header = string.format('%s %d:%d', header, limit, count) end
  call('HSET', queue.key, 'queue', header)
  if queue.expiryMoved then call('PEXPIRE', queue.key, digits(math.max(queue.expiry - now, 1))) end
end
`;
