import { QUEUE } from './queue.js';
import { CLOCK, HELPERS, script } from './script.js';

/** What a step of a batch does, and what it takes as its argument. */
export const Op = {
  /** A claim. Answers with its standing, or FULL. */
  queue: 'q',
  /** A claim. Answers as `queue` does, or NO if it would have to wait. */
  try: 't',
  /** An id. Answers with its standing, or NO. */
  check: 'c',
  renew: 'r',
  /** An id. Answers YES or NO. */
  withdraw: 'w',
  evict: 'e',
  /** Answers with the live claims in order. */
  read: 'l',
  /** Milliseconds, with a done-mark's key. */
  mark: 'm',
  marked: 'd',
  /** A token, with the marker's key. Raises the counter to it, and notes that leases run for one more ttl. */
  note: 'n',
} as const;

export type Op = (typeof Op)[keyof typeof Op];

export const NO = 0;
export const YES = 1;
/** The server is at its memory limit. */
export const FULL = -1;

/** A waiter's token, the ms until a lease on its name may end, and the waiter directly ahead if there is one. */
export type Waiting = [token: number, recheckIn: number, behind?: string];

/** A standing is the token of a holder, or `Waiting`. */
export type Result = number | Waiting | string[];

/**
 * Runs one batch. KEYS: the marker, then a key for each step. ARGV: the stamp that the caller knows, its ttl,
 * its client id, the steps' letters, then an argument for each step.
 *
 * Answers nil if the stamp's era is over. Otherwise: a result for each step and then, unless there is nothing
 * to tell, the hold-off that is left, the news for the caller's own claims, the current stamp, and the
 * hold-off's cause. A lone result may come bare.
 *
 * A name with one claim is a string, "token claim", which expires with its lease. A second claim turns it
 * into a queue.
 *
 * Redis builds each function anew on each call, which costs more than a lone claim's commands. So the steps
 * that need no queue come first, and most calls end there.
 */
export const BATCH = script(`
local call, marker, stamp, ttl, ops = redis.call, KEYS[1], ARGV[1], ARGV[2], ARGV[4]

-- MGET, unlike GET, answers nil for a queue.
local function withdrawSole(key, id)
  local sole = call('MGET', key)[1]
  return sole and string.match(sole, '^%d+ (%S+)') == id and call('DEL', key) == 1
end

if ops == '${Op.withdraw}' and withdrawSole(KEYS[2], ARGV[5]) then return ${YES} end

-- "open" is the stamp, while no hold-off is running.
local isOpen = call('HGET', marker, 'open') == stamp
if not isOpen then
  local state = call('HMGET', marker, 'era', 'stamp')
  if state[1] ~= string.match(stamp, '^%d+') then return false end
  stamp = state[2]
end

-- One write reserves a token for each step.
local tokenBase
if string.find(ops, '[${Op.queue}${Op.try}]') then
  local last = redis.pcall('HINCRBY', marker, 'counter', string.format('%d', #ops))
  if type(last) == 'number' then
    tokenBase = last - #ops
  elseif not string.find(last.err, 'OOM') then
    return last
  end
end

-- Steps on one name keep their order: once one is put off, so are the rest.
local results, putOff = {}, nil
for step = 1, #ops do
  local op, key, argument = string.sub(ops, step, step), KEYS[step + 1], ARGV[step + 4]
  local direct = isOpen and not (putOff and putOff[key])
  if direct and op == '${Op.withdraw}' and withdrawSole(key, argument) then
    results[step] = ${YES}
  elseif direct and tokenBase and (op == '${Op.queue}' or op == '${Op.try}')
    and call('SET', key, string.format('%d ', tokenBase + step) .. argument, 'NX', 'PX', ttl) then
    results[step] = tokenBase + step
  else
    putOff = putOff or {}
    results[step], putOff[#putOff + 1], putOff[key] = ${NO}, step, true
  end
end
-- An array reply costs Redis a buffer of its own.
if not putOff then return #ops == 1 and results[1] or results end
${CLOCK}${HELPERS}
local holdOffEnd = tonumber(call('HGET', marker, 'holdOffEnd'))
if not isOpen and holdOffEnd <= now then
  allowWrites()
  call('HSET', marker, 'open', stamp)
end

local queues, news = {}, {}

-- Token 0 says "look again".
local function tell(id, token)
  local client = string.match(id, '^%x+')
  news[client] = news[client] or { stamp }
  table.insert(news[client], id .. ' ' .. token)
end
${QUEUE}
-- Returns the name's queue, or else nil and its only claim if it has one.
local function open(key)
  if queues[key] then return queues[key] end
  local sole = call('MGET', key)[1]
  if sole then return nil, sole end
  local header = call('HGET', key, 'queue')
  if not header then return nil end
  allowWrites()
  queues[key] = loadQueue(key, header)
  return queues[key]
end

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
  if holder ~= id then return ${NO} end
  if extend then call('PEXPIRE', key, ttl) end
  return tonumber(token)
end

local function add(key, claim, mayWait, token)
  local id, sharing = string.match(claim, '^(%S+) (%S+)')
  -- A request that was sent again finds its own claim.
  local known = check(key, id, true)
  if known ~= ${NO} then return known end

  local queue, sole = open(key)
  if not queue then
    if not mayWait and (holdOffEnd > now or (sole and sharing == 'x')) then return ${NO} end
    queue = toQueue(key, sole)
  end
  local entry = { token = digits(token), expiry = now + ttl, claim = claim, id = id, sharing = sharing }
  if queue.size == queue.holders and hasRoom(queue, sharing) then
    hold(queue, entry)
  elseif mayWait then
    enqueue(queue, entry)
  else
    return ${NO}
  end
  queue.size = queue.size + 1
  return standing(queue, entry)
end

local function withdraw(key, id)
  local queue = open(key)
  if not queue then return withdrawSole(key, id) and ${YES} or ${NO} end
  local entry = find(queue, id)
  if not entry then return ${NO} end
  remove(queue, entry)
  admit(queue)
  return ${YES}
end

local function read(key)
  local queue, sole = open(key)
  if not queue then return { sole and string.match(sole, '^%d+ (.*)') } end
  local entries, claims = entriesOf(queue), {}
  table.sort(entries, function(a, b) return tonumber(a.token) < tonumber(b.token) end)
  for i, entry in ipairs(entries) do claims[i] = entry.claim end
  return claims
end

for _, step in ipairs(putOff) do
  local op, key, argument, result = string.sub(ops, step, step), KEYS[step + 1], ARGV[step + 4], ${YES}
  if op == '${Op.withdraw}' then
    result = withdraw(key, argument)
  elseif op == '${Op.queue}' or op == '${Op.try}' then
    result = tokenBase and add(key, argument, op == '${Op.queue}', tokenBase + step) or ${FULL}
  elseif op == '${Op.check}' or op == '${Op.renew}' then
    result = check(key, argument, op == '${Op.renew}')
  elseif op == '${Op.evict}' then
    result = withdraw(key, argument)
    if result == ${YES} then tell(argument, 0) end
  elseif op == '${Op.read}' then
    result = read(key)
  elseif op == '${Op.marked}' then
    result = call('EXISTS', key)
  elseif op == '${Op.mark}' then
    allowWrites()
    call('SET', key, 1, 'PX', argument)
  elseif op == '${Op.note}' then
    allowWrites()
    local state = call('HMGET', marker, 'counter', 'leasesEnd')
    local counter, leasesEnd = math.max(state[1], argument), math.max(state[2] or 0, now + ttl)
    call('HSET', marker, 'counter', digits(counter), 'leasesEnd', digits(leasesEnd))
  end
  results[step] = result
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
  results[#ops + 1], results[#ops + 2], results[#ops + 3] = math.max(holdOffEnd - now, 0), own, stamp
  if holdOffEnd > now then results[#ops + 4] = call('HGET', marker, 'cause') or '' end
end
return results
`);
