/**
 * The queue of a name that has more than one claim: a hash, in which each step costs the same at any length.
 *
 * - `<claim id>`: "token expiry ticket claim". A holder's ticket is 0.
 * - `<ticket>`: the id of the waiter that has it.
 * - `queue`: the header, whose fields are those of the table in `newQueue`.
 *
 * Needs `now`, `holdOffEnd` and `tell` from the script that includes it.
 */
export const QUEUE = `
local function newQueue(key)
  return {
    key = key,
    size = 0, holders = 0,
    sharing = 'x',      -- how the holders share
    first = 1, last = 0, -- the waiters' tickets; those who left leave gaps
    due = now + 1e9,    -- no lease ends before this
    expiry = 0,         -- nor after this
    sweptFor = holdOffEnd,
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

local function put(queue, entry)
  call('HSET', queue.key, entry.id, string.format('%s %d %s ', entry.token, entry.expiry, entry.ticket) .. entry.claim)
  queue.changed = true
  if entry.expiry < queue.due then queue.due = entry.expiry end
  if entry.expiry > queue.expiry then queue.expiry, queue.extended = entry.expiry, true end
end

local function remove(queue, entry)
  call('HDEL', queue.key, entry.id, entry.ticket)
  queue.size, queue.changed = queue.size - 1, true
  if entry.ticket == '0' then queue.holders = queue.holders - 1 end
end

local function hold(queue, entry)
  entry.ticket, queue.holders, queue.sharing = '0', queue.holders + 1, entry.sharing
  put(queue, entry)
end

local function enqueue(queue, entry)
  if queue.size == queue.holders then queue.first = queue.last + 1 end
  queue.last = queue.last + 1
  entry.ticket = digits(queue.last)
  call('HSET', queue.key, entry.ticket, entry.id)
  put(queue, entry)
end

-- The admission rule, for the claim that is first after the holders. Sharing is "x" (exclusive), "s" (shared
-- with no limit) or a number of permits.
local function hasRoom(queue, sharing)
  if holdOffEnd > now then return false end
  if queue.holders == 0 then return true end
  return sharing == queue.sharing and sharing ~= 'x' and (sharing == 's' or queue.holders < tonumber(sharing))
end

-- Removes lapsed claims. A waiter from before the last hold-off goes too: the earlier server may since have
-- granted higher tokens than its own.
local function sweep(queue)
  queue.due, queue.first, queue.sweptFor, queue.changed = now + 1e9, queue.last + 1, holdOffEnd, true
  for _, entry in ipairs(entriesOf(queue)) do
    local waits = entry.ticket ~= '0'
    if entry.expiry <= now or (waits and tonumber(entry.token) < holdOffEnd * 1000) then
      remove(queue, entry)
    else
      queue.due = math.min(queue.due, entry.expiry)
      if waits then queue.first = math.min(queue.first, tonumber(entry.ticket)) end
    end
  end
end

-- Hands off to each waiter that may now enter.
local function admit(queue)
  local gaps = 0
  while queue.size > queue.holders and queue.first <= queue.last and hasRoom(queue, queue.sharing) do
    local id = call('HGET', queue.key, queue.first)
    if id then
      local entry = find(queue, id)
      if not hasRoom(queue, entry.sharing) then return end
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
  local size, holders, sharing, first, last, due, expiry, sweptFor =
    string.match(header, '(%d+) (%d+) (%S+) (%d+) (%d+) (%d+) (%d+) (%d+)')
  local queue = {
    key = key, size = tonumber(size), holders = tonumber(holders), sharing = sharing,
    first = tonumber(first), last = tonumber(last),
    due = tonumber(due), expiry = tonumber(expiry), sweptFor = tonumber(sweptFor),
  }
  if queue.due <= now or queue.sweptFor ~= holdOffEnd then sweep(queue) end
  admit(queue)
  return queue
end

local function saveQueue(queue)
  if queue.size == 0 then
    call('DEL', queue.key)
  elseif queue.changed then
    call('HSET', queue.key, 'queue', string.format('%d %d %s %d %d %d %d %d',
      queue.size, queue.holders, queue.sharing, queue.first, queue.last, queue.due, queue.expiry, queue.sweptFor))
    if queue.extended then call('PEXPIRE', queue.key, math.max(queue.expiry - now, 1)) end
  end
end
`;
