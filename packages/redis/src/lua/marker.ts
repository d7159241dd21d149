import { FORMAT } from '../layout.js';
import { CLOCK, HELPERS, script } from './script.js';

const PRELUDE = `local call, marker = redis.call, KEYS[1]${CLOCK}${HELPERS}`;

/** What a client knows when it greets a server. Times are in milliseconds. */
export interface Greeting {
  /** Empty where INFO is refused. */
  readonly runId: string;
  /** Differs for each promotion from replica to master. Empty if there has been none. */
  readonly promotion: string;
  /** For how long, at least, no other server has been the master of this data. */
  readonly masterFor: number;
  /** The hold-off that is due if there is no marker. Undefined asks the script not to create one. */
  readonly ifUnmarked: number | undefined;
  readonly ttl: number;
  /** The era in which this client made claims that it still has. */
  readonly claimsFrom: string | undefined;
  /** How long ago it last had an answer in that era. */
  readonly heardAgo: number;
  /** Whether the server can have come by its data in the ordinary way: by promotion or by slot migration. */
  readonly inherits: boolean;
  /** The replicas that are in step. */
  readonly replicas: number;
  /** Whether to try out this user's rights. */
  readonly probe: boolean;
}

/** A stamp is the era, "/", and the shortest ttl in use. Each batch brings its client up to date with it. */
export type Marker = [era: string, stamp: string, replicas: number, doubted: 0 | 1];

export function shortestTtlOf(stamp: string): number {
  return Number(stamp.split('/')[1]);
}

export type Greeted = [format: number, marker?: Marker];

/** For how many ttls a greeting keeps its ttl on record. */
export const TTLS_ON_RECORD = 3;

/**
 * Brings the marker up to date, and starts a hold-off if claims may have been lost. An era lasts for as long
 * as one server keeps one marker. KEYS: the marker and the spare key. ARGV: a `Greeting` as JSON.
 */
export const GREET = script(`${PRELUDE}
local client = cjson.decode(ARGV[1])
local fields, stored = call('HGETALL', marker), {}
for i = 1, #fields, 2 do stored[fields[i]] = fields[i + 1] end
if stored.format and stored.format ~= '${FORMAT}' then return { tonumber(stored.format) or 0 } end
if not stored.format and not client.ifUnmarked then return { ${FORMAT} } end
if digits(micros) ~= string.format('%.0f', micros) then return redis.error_reply('ERR a 64-bit server is needed') end
allowWrites()

-- Redis does not undo a script that a missing right stops half-way, so each command is tried here first.
if client.probe then
  local spare = KEYS[2]
  call('SET', spare, 1, 'PX', 1000)
  for _, command in ipairs({ 'MGET', 'EXISTS', 'PTTL', 'DEL' }) do call(command, spare) end
  call('HGET', spare, 'field')
  call('HMGET', spare, 'field')
  call('HDEL', spare, 'field')
  call('PEXPIRE', spare, 1)
  call('HINCRBY', marker, 'replicas', 0)
end

local moved = stored.format and client.runId ~= '' and stored.runId ~= ''
  and (client.runId ~= stored.runId or (client.promotion ~= '' and client.promotion ~= stored.promotion))

local longestTtl, shortestTtl = client.ttl, client.ttl
for field, onRecordUntil in pairs(stored) do
  local ttl = tonumber(string.match(field, '^ttl:(%d+)'))
  -- In another server's marker, a record may look lapsed only because the copy is old.
  if ttl and (moved or tonumber(onRecordUntil) > now) then
    longestTtl, shortestTtl = math.max(longestTtl, ttl), math.min(shortestTtl, ttl)
  elseif ttl then
    call('HDEL', marker, field)
  end
end

local holdOffEnd = 0
if not stored.format then
  stored = { era = digits(micros), since = now, replicas = 0, holdOffEnd = 0, counter = 0 }
  holdOffEnd = now + client.ifUnmarked
  call('HSET', marker, 'format', ${FORMAT}, 'runId', '')
elseif moved then
  call('HSET', marker, 'previousEra', stored.era)
  stored.previousEra, stored.doubtedAt = stored.era, nil
  stored.era, stored.since, stored.replicas = digits(micros), now - client.masterFor, 0
  holdOffEnd = stored.since + longestTtl
  call('HDEL', marker, 'doubtedAt')
end
if client.claimsFrom and client.claimsFrom ~= stored.era then
  -- A marker that was here while the claims lived elsewhere says nothing of when they were left behind.
  local descends = client.inherits and client.claimsFrom == stored.previousEra
  if not descends and tonumber(stored.since) < now - client.heardAgo then stored.since = now end
  holdOffEnd = math.max(holdOffEnd, stored.since + longestTtl)
end
if holdOffEnd > now then stored.holdOffEnd = math.max(holdOffEnd, stored.holdOffEnd) end

-- Tokens are drawn slower than one a microsecond. So a counter that starts from the clock, at the end of any
-- hold-off, is above all that a lost or replaced server has drawn.
local counter = math.max(stored.counter, micros, stored.holdOffEnd * 1000)
local stamp = stored.era .. '/' .. shortestTtl
local open = tonumber(stored.holdOffEnd) <= now and stamp or ''
local replicas = math.max(stored.replicas, client.replicas)

if client.runId ~= '' then call('HSET', marker, 'runId', client.runId, 'promotion', client.promotion) end
call('HSET', marker, 'era', stored.era, 'stamp', stamp, 'open', open, 'since', stored.since,
  'replicas', replicas, 'counter', digits(counter), 'holdOffEnd', stored.holdOffEnd,
  'ttl:' .. client.ttl, now + ${TTLS_ON_RECORD} * client.ttl)
return { ${FORMAT}, { stored.era, stamp, replicas, stored.doubtedAt and 1 or 0 } }
`);

/**
 * Makes a write for WAIT to speak for, and records the most replicas seen in this era. ARGV: the era and the
 * replicas that are online. Answers nil if the era is over, or else that record and whether it is in doubt.
 */
export const BEAT = script(`${PRELUDE}
local state = call('HMGET', marker, 'era', 'replicas', 'doubtedAt')
if state[1] ~= ARGV[1] then return false end
allowWrites()
local replicas = math.max(tonumber(state[2]), tonumber(ARGV[2]))
call('HSET', marker, 'replicas', replicas)
return { replicas, state[3] and 1 or 0 }
`);

/**
 * Records that a replica is missing, and writes it off once that has lasted a ttl. ARGV: the era, the
 * replicas that are left, and the ttl. Answers nil if the era is over, or else the ms that the doubt has to run.
 */
export const DOUBT = script(`${PRELUDE}
local state = call('HMGET', marker, 'era', 'doubtedAt')
if state[1] ~= ARGV[1] then return false end
allowWrites()
local doubtedAt = state[2] or now
local left = doubtedAt + ARGV[3] - now
if left > 0 then
  call('HSET', marker, 'doubtedAt', doubtedAt)
  return left
end
call('HSET', marker, 'replicas', ARGV[2])
call('HDEL', marker, 'doubtedAt')
return 0
`);

/** The ms until the last lease that a Redlock node has heard of ends. */
export const LEASES_LEFT = script(`${PRELUDE}
return math.max((call('HGET', marker, 'leasesEnd') or 0) - now, 0)
`);
