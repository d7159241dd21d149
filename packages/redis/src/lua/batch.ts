import { QUEUE } from './queue.js';
import { PRELUDE, script } from './script.js';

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
  commit: 'k',
} as const;

export type Op = (typeof Op)[keyof typeof Op];

export const NO = 0;
export const YES = 1;
/** The server is at its memory limit. */
export const FULL = -1;

/** A standing is the token of a holder, or a waiter's token with the ms until a lease on its name may end. */
export type Result = number | [token: number, recheckIn: number] | string[];

/**
 * Runs one batch. KEYS: the marker, then a key for each step. ARGV: the era that the caller knows, its ttl,
 * its client id, the steps' letters, then an argument for each step.
 *
 * Answers nil if the era is over. Otherwise: a result for each step, the hold-off that is left, and the news
 * for the caller's own claims.
 *
 * A name with one claim is a string, "token claim", which expires with its lease. A second claim turns it
 * into a queue.
 */
export const BATCH = script(`${PRELUDE}
local state = call('HMGET', marker, 'era', 'holdOffEnd', 'counter')
local era, holdOffEnd, counter = state[1], tonumber(state[2]), tonumber(state[3])
if era ~= ARGV[1] then return false end

local ttl, caller, ops = ARGV[2], ARGV[3], ARGV[4]
local now, micros = clock()
local queues, news, tokenBase = {}, {}, nil

-- Token 0 says "look again".
local function tell(id, token)
  local client = string.match(id, '^%x+')
  news[client] = news[client] or { era }
  table.insert(news[client], id .. ' ' .. token)
end
${QUEUE}
-- Tokens follow the clock, so they keep rising after a loss of data. One write reserves a batch's worth.
local function drawToken(step)
  if not tokenBase then
    local base = math.max(counter, micros, holdOffEnd * 1000)
    local written = redis.pcall('HSET', marker, 'counter', digits(base + #ops))
    if type(written) == 'table' then
      if string.find(written.err, 'OOM') then return nil end
      error(written)
    end
    tokenBase, counter = base, base + #ops
  end
  return tokenBase + step
end

-- Returns the name's queue, or else nil and its only claim if it has one.
local function open(key)
  if queues[key] then return queues[key] end
  -- Unlike GET, this answers nil for a hash.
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
    local entry = parseEntry(format('%s %.0f 0 ', token, now + call('PTTL', key) + 1) .. claim)
    call('DEL', key)
    hold(queue, entry)
    queue.size = 1
  end
  queues[key] = queue
  return queue
end

local function standing(queue, entry)
  local token = tonumber(entry.token)
  return entry.ticket == '0' and token or { token, queue.due - now }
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
  if not token then return ${FULL} end
  if holdOffEnd <= now and not queues[key] and call('SET', key, digits(token) .. ' ' .. claim, 'NX', 'PX', ttl) then
    return token
  end

  local id, sharing = string.match(claim, '^(%S+) (%S+)')
  -- A request that was sent again finds its own claim.
  local known = check(key, id, true)
  if known ~= ${NO} then return known end

  local queue, sole = open(key)
  if not queue then
    if not mayWait and (sharing == 'x' or holdOffEnd > now) then return ${NO} end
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
  local queue, sole = open(key)
  if queue then
    local entry = find(queue, id)
    if not entry then return ${NO} end
    remove(queue, entry)
    admit(queue)
  elseif sole and string.match(sole, '^%d+ (%S+)') == id then
    call('DEL', key)
  else
    return ${NO}
  end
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

local results = {}
for step = 1, #ops do
  local op, key, argument, result = string.sub(ops, step, step), KEYS[step + 1], ARGV[step + 4], ${YES}
  if op == '${Op.withdraw}' then
    result = withdraw(key, argument)
  elseif op == '${Op.queue}' or op == '${Op.try}' then
    result = add(key, argument, op == '${Op.queue}', drawToken(step))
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
  elseif op == '${Op.commit}' then
    allowWrites()
    counter = math.max(counter, tonumber(argument))
    local leasesEnd = math.max(tonumber(call('HGET', marker, 'leasesEnd') or 0), now + ttl)
    call('HSET', marker, 'counter', digits(counter), 'leasesEnd', digits(leasesEnd))
  end
  results[step] = result
end

for _, queue in pairs(queues) do saveQueue(queue) end
local own = ''
for client, lines in pairs(news) do
  if client == caller then
    own = table.concat(lines, ' ')
  else
    -- A user with no channel rights cannot publish, and that must not abort the script.
    redis.pcall('PUBLISH', marker .. ':' .. client, table.concat(lines, ' '))
  end
end
results[#ops + 1], results[#ops + 2] = math.max(holdOffEnd - now, 0), own
return results
`);
