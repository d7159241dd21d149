import { FORMAT } from '../layout.js';
import { SWEEP_SIZE } from './ops.js';
import { CLOCK, HELPERS, script } from './script.js';

const PRELUDE = `local call, marker = redis.call, KEYS[1]${CLOCK}${HELPERS}`;

/** A longer ttl than this is on record only while its provider has claims or waiters, and never begins a hold-off anew. */
export const LONG_TTL = 30_000;

/** What a client knows when it greets a server. Times are in milliseconds. */
export interface Greeting {
  /** Empty where INFO is refused. */
  readonly runId: string;
  /** Differs for each promotion from replica to master. Empty if there has been none. */
  readonly promotion: string;
  /** What a replica of this server would show as its `promotion`. */
  readonly history: string;
  /** Whether it shows any sign of having followed a master, however long ago. */
  readonly hasFollowed: boolean;
  readonly clustered: boolean;
  /** On a Cluster: the server that is known to have handed the slot over as a master, or '' for none. */
  readonly migratedFrom?: string;
  /** For how long, at least, no other server has been the master of this data. */
  readonly masterFor: number;
  /** Whether clients find the master by its address alone, which can move long after a promotion. */
  readonly byAddress: boolean;
  /** Whether this is the first greeting on its connection. */
  readonly justConnected: boolean;
  /** Whether it is one of Redlock's nodes. */
  readonly isVoter: boolean;
  /** The least hold-off if there is no marker. Undefined asks the script not to create one. */
  readonly ifUnmarked: number | undefined;
  readonly strict: boolean;
  readonly ttl: number;
  /** The client's field in the marker, and for how long it is to put the ttl on record. 0 takes it off. */
  readonly record: string;
  readonly recordFor: number;
  /** Whether the client has claims, or is about to make one. */
  readonly claiming: boolean;
  /** The marker that the client last saw, on this server or another. */
  readonly earlier?: {
    readonly era: string;
    readonly runId: string;
    readonly longestTtl: number;
    readonly revision: number;
    readonly heardAgo: number;
  };
  /** Whether the server can have come by its data in the ordinary way: by promotion or by slot migration. */
  readonly inherits: boolean;
  /** The replicas that are in step. */
  readonly replicas: number;
  /** Changes whenever a replica comes or goes. */
  readonly replication: string;
  /** Whether its keys have expiries, because the server's policy evicts nothing. */
  readonly trustsExpiries: boolean;
  /** How many keys the server has evicted, and whether its policy lets it evict more. */
  readonly evicted: number;
  readonly evicts: boolean;
  readonly escapesBraces: boolean;
}

/**
 * A stamp is "ERA/SHORTEST/LONGEST/REVISION": the ttls on record, and the server's time when those last changed.
 * Each batch brings its client up to date with it.
 */
export type Marker = [
  era: string,
  stamp: string,
  mostReplicas: number,
  /** For how long no replica has come or gone. */
  steadyFor: number,
  mayClaim: 0 | 1,
  /** The hold-off that a claim of this client's would meet. */
  holdOff: number,
  cause: string,
  /** Whether this user has the commands of the index. Only on the first greeting of a connection. */
  mayIndex: 0 | 1,
  /** The first keys that are due to be swept. */
  due: string[],
  /** Whether keys with expiries may be left, and whether any of them may be a live claim. */
  expiriesLeft: 0 | 1,
  exposed: 0 | 1,
];

/** Version 0.1 writes only the first two parts. */
export function parseStamp(stamp: string): { shortestTtl: number; longestTtl: number; revision: number } {
  const [, shortestTtl = 0, longestTtl = 0, revision = 0] = stamp.split('/').map(Number);
  return { shortestTtl, longestTtl, revision };
}

/**
 * Null if a client has left this server for another, and the caller is on a connection from before that. In place of
 * the marker, "RUN_ID PROMOTION" names the server that had it before, and asks for `migratedFrom`.
 */
export type Greeted = [format: number, marker?: Marker | string] | null;

/** Why claims may be missing. The marker keeps it as "ERA CAUSE". */
export type Cause =
  | 'empty'
  | 'follower'
  | 'copy'
  | 'wiped'
  | 'elsewhere'
  | 'returned'
  | 'evicted'
  | 'rehashed';

/** For HSET, on a server that its address no longer leads to. No batch runs until the next era. */
export const REPLACED = ['runId', 'replaced', 'era', '0', 'stamp', '', 'open', ''];

/** Past this many records of its ttl or a longer one, a client shares a record, so that a greeting stays cheap. */
const CROWD = 64;
/** For how many ms a failover still counts the ttl of a provider that has gone quiet without closing. */
const IDLE_RECORD = 86_400_000;
/** Room for about 20 eras, which a provider may sleep through. */
const FOREBEARS_LENGTH = 1024;

/**
 * Brings the marker up to date, and starts a hold-off if claims may have been lost. The steps are those in
 * failover.ts. An era lasts for as long as one server keeps one marker. KEYS: the marker, the spare key and
 * the index. ARGV: a `Greeting` as JSON.
 */
export const GREET = script(`${PRELUDE}
local client = cjson.decode(ARGV[1])
local fields, stored = call('HGETALL', marker), {}
for i = 1, #fields, 2 do stored[fields[i]] = fields[i + 1] end
if stored.format and stored.format ~= '${FORMAT}' then return { tonumber(stored.format) or 0 } end
local wasReplaced = stored.runId == 'replaced'
if wasReplaced and not client.justConnected then return false end
if not stored.format and not client.ifUnmarked then return { ${FORMAT} } end
if digits(micros) ~= string.format('%.0f', micros) then return redis.error_reply('ERR a 64-bit server is needed') end
allowWrites()

-- Redis does not undo a script that a missing right stops half-way, so each command is tried here first.
local spare, index, mayIndex = KEYS[2], KEYS[3], false
local function isAllowed(...)
  local reply = redis.pcall(...)
  return type(reply) ~= 'table' or not reply.err
end
if client.justConnected then
  call('SET', spare, 1, 'PX', 1000)
  for _, command in ipairs({ 'MGET', 'EXISTS', 'PTTL', 'DEL' }) do call(command, spare) end
  call('HGET', spare, 'field')
  call('HMGET', spare, 'field')
  call('HDEL', spare, 'field')
  call('PEXPIRE', spare, 1)
  call('HINCRBY', marker, 'replicas', 0)
  mayIndex = isAllowed('ZADD', spare, 0, 'key') and isAllowed('ZRANGEBYSCORE', spare, 0, 0) and isAllowed('ZREM', spare, 'key')
  call('DEL', spare)
end

local moved = stored.format and (wasReplaced or (client.runId ~= '' and stored.runId ~= ''
  and (client.runId ~= stored.runId or (client.promotion ~= '' and client.promotion ~= stored.promotion))))

local isHeir = moved and stored.history == stored.runId .. ' ' .. client.promotion and client.promotion ~= ''
local former = moved and client.clustered and not isHeir and stored.runId .. ' ' .. (stored.promotion or '')
if former and not client.migratedFrom then return { ${FORMAT}, former } end
local migrated = former and former == client.migratedFrom

-- Step 1: the ttls that others have on record.
local longestTtl, shortestTtl, records, idleTtl = 0, 1000000000, 0, 0
for field, onRecordUntil in pairs(stored) do
  local ttl = tonumber(string.match(field, '^ttl:(%d+)'))
  -- In another server's marker, a record may look lapsed only because the copy is old.
  if ttl and field ~= client.record and (moved or tonumber(onRecordUntil) > now) then
    longestTtl, shortestTtl = math.max(longestTtl, ttl), math.min(shortestTtl, ttl)
    if ttl >= client.ttl then records = records + 1 end
  elseif ttl then
    call('HDEL', marker, field)
    -- Its provider may be resting, and a replica may miss the record that it makes when it wakes.
    if field ~= client.record and ttl <= ${LONG_TTL} and not string.find(field, 'lost') then
      call('HSET', marker, 'idle:' .. digits(ttl), digits(now + ${IDLE_RECORD}))
    end
  elseif string.find(field, '^idle:') then
    if tonumber(onRecordUntil) > now then
      idleTtl = math.max(idleTtl, tonumber(string.sub(field, 6)))
    else
      call('HDEL', marker, field)
    end
  end
end

local era, since, holdOffEnd = stored.era, tonumber(stored.since), tonumber(stored.holdOffEnd) or 0
-- Version 0.1 records no cause.
local cause = era and string.match(stored.cause or '', '^' .. era .. ' (%a+)') or 'unknown'
local unclaimed = stored.unclaimed == '1'

local function lostAt(time, why)
  since, cause, unclaimed = time, why, true
end

-- The ttl goes on record as well, in case the server is lost again before the hold-off is over.
local function holdOffFor(ttl)
  if since + ttl <= math.max(now, holdOffEnd) then return end
  holdOffEnd, longestTtl = since + ttl, math.max(longestTtl, ttl)
  call('HSET', marker, 'ttl:' .. digits(ttl) .. ':lost', digits(holdOffEnd))
end

-- Step 2: the marker is missing, or is another server's.
if not stored.format then
  era, stored.replicas = digits(micros), 0
  if client.byAddress and client.hasFollowed then
    lostAt(now, client.masterFor < client.ttl and 'copy' or 'follower')
  else
    lostAt(now - client.masterFor, client.promotion == '' and 'empty' or 'copy')
  end
  if client.ifUnmarked > 0 then holdOffEnd = now + client.ifUnmarked end
  unclaimed = client.strict or cause == 'copy'
  call('HSET', marker, 'format', ${FORMAT})
elseif moved then
  local otherMayRunOn = client.byAddress and (client.hasFollowed or stored.replicas ~= '0')
  local timeUnknown = wasReplaced or otherMayRunOn or (former and not migrated)
  lostAt(timeUnknown and now or now - client.masterFor, wasReplaced and 'returned' or 'copy')
  holdOffFor(math.max(longestTtl, idleTtl))
  local origin = string.match(stored.origin or '', '^' .. era .. ' (%d+)') or era
  if migrated then call('HSET', marker, 'origin', digits(micros) .. ' ' .. origin) end
  -- "ERA:REVISION:END;" for each era that this one descends from. Its use until END has been allowed for.
  local revision = string.match(stored.stamp, '/.*/.*/(%d+)') or '0'
  local forebear = string.format('%s:%s:%d;', era, revision, client.inherits and now or since)
  stored.forebears = string.sub(forebear .. (stored.forebears or ''), 1, ${FOREBEARS_LENGTH})
  stored.previousEra, stored.replicas, era = era, 0, digits(micros)
  call('HSET', marker, 'previousEra', stored.previousEra, 'forebears', stored.forebears)
  -- Version 0.1 keeps this for one era.
  call('HDEL', marker, 'doubtedAt')
end

-- Step 3: the client saw another marker.
local earlier = client.earlier
if earlier and earlier.era ~= era then
  local isCopy = earlier.era == stored.previousEra
  local heardAt, eraStart = now - earlier.heardAgo, math.floor(era / 1000)
  local revision, ended = string.match(stored.forebears or '', earlier.era .. ':(%d+):(%d+);')
  local isCurrent = revision and earlier.revision <= tonumber(revision)
  if isCurrent and heardAt <= tonumber(ended) then
    -- It knows nothing that this marker did not, however many eras it has slept through.
  elseif since < heardAt and not (isCopy and client.inherits) then
    lostAt(eraStart >= heardAt and eraStart or now, earlier.runId == client.runId and 'wiped' or 'elsewhere')
    holdOffFor(earlier.longestTtl)
  elseif not (isCopy and isCurrent) then
    holdOffFor(earlier.longestTtl)
  end
end

-- Step 4: the server's settings have changed under live claims.
local exposedUntil = tonumber(stored.exposedUntil or 0)
if exposedUntil > now and client.evicts and client.evicted > 0 and client.evicted ~= tonumber(stored.evicted) then
  lostAt(now, 'evicted')
  holdOffFor(longestTtl)
  exposedUntil = 0
elseif client.trustsExpiries then
  exposedUntil, stored.expiriesLeft = math.max(exposedUntil, now + client.recordFor), '1'
  call('HSET', marker, 'expiriesLeft', 1, 'evicted', digits(client.evicted))
end
local braces = client.escapesBraces and 'escaped' or 'kept'
if stored.braces and stored.braces ~= braces then
  lostAt(now, 'rehashed')
  holdOffFor(longestTtl)
end

-- Step 5: a lost claim may have had the same ttl as this client's.
local mayBeginAnew = client.ttl <= ${LONG_TTL} and cause ~= 'unknown' and since + client.ttl > now
local addsTtl = (client.strict or (cause ~= 'empty' and cause ~= 'follower' and cause ~= 'unknown'))
  and (mayBeginAnew or unclaimed or holdOffEnd > now)
if client.claiming and addsTtl then
  holdOffFor(client.ttl)
  unclaimed = false
end

if client.recordFor > 0 then
  longestTtl, shortestTtl = math.max(longestTtl, client.ttl), math.min(shortestTtl, client.ttl)
  call('HSET', marker, records < ${CROWD} and client.record or 'ttl:' .. digits(client.ttl), digits(now + client.recordFor))
end

-- Tokens are drawn slower than one a microsecond. So a counter that starts from the clock, at the end of any
-- hold-off, is above all that a lost or replaced server has drawn.
-- But Redlock needs a second round trip once its nodes' counters differ, so one that has lost nothing is left alone.
local isIntact = client.isVoter and client.runId ~= '' and not client.justConnected
  and era == stored.era and earlier and earlier.era == era
local counter = math.max(tonumber(stored.counter or 0), isIntact and stored.counter and 0 or micros, holdOffEnd * 1000)
local ttls = string.format('%s/%d/%d/', era, shortestTtl, longestTtl)
local stamp = string.sub(stored.stamp or '', 1, #ttls) == ttls and stored.stamp or ttls .. digits(micros)
local replicas = math.floor(math.max(tonumber(stored.replicas), client.replicas))
local steadySince = stored.replication == client.replication and tonumber(stored.steadySince) or now

if client.runId ~= '' or not stored.format or wasReplaced then
  call('HSET', marker, 'runId', client.runId, 'promotion', client.promotion,
    'history', client.runId .. ' ' .. client.history)
end
call('HSET', marker, 'era', era, 'stamp', stamp, 'open', holdOffEnd <= now and stamp or '',
  'since', digits(since), 'cause', era .. ' ' .. cause, 'unclaimed', unclaimed and 1 or 0,
  'holdOffEnd', digits(holdOffEnd), 'exposedUntil', digits(exposedUntil), 'braces', braces,
  'counter', digits(counter), 'replicas', replicas, 'replication', client.replication, 'steadySince', steadySince)
local mayClaim = client.claiming or (client.recordFor > 0 and not addsTtl)
local holdOff = math.floor(math.max(holdOffEnd, addsTtl and since + client.ttl or 0, now) - now)
local due = call('EXISTS', index) == 1 and redis.pcall('ZRANGEBYSCORE', index, 0, digits(now), 'LIMIT', 0, ${SWEEP_SIZE}) or {}
return { ${FORMAT}, {
  era, stamp, replicas, now - steadySince, mayClaim and 1 or 0, holdOff, era .. ' ' .. cause,
  mayIndex and 1 or 0, due.err and {} or due, stored.expiriesLeft and 1 or 0, exposedUntil > now and 1 or 0,
} }
`);

/** Makes a write for WAIT to speak for. KEYS: the marker and the spare key. */
export const BEAT = script(`${PRELUDE}
allowWrites()
call('SET', KEYS[2], 1)
call('DEL', KEYS[2])
`);

/** The ms until the last lease that a Redlock node has heard of ends. One whose ttl is off the record has ended. */
export const LEASES_LEFT = script(`${PRELUDE}
local state = call('HMGET', marker, 'leasesEnd', 'stamp')
local left = math.max((state[1] or 0) - now, 0)
return math.min(left, tonumber(string.match(state[2] or '', '/.*/(%d+)/') or left))
`);
