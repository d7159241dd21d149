import { createHash } from 'node:crypto';

export interface Script {
  readonly source: string;
  readonly sha: string;
}

export function script(source: string): Script {
  return { source, sha: createHash('sha1').update(source).digest('hex') };
}

/** Helpers that the scripts share. KEYS[1] is the marker. */
export const PRELUDE = `
local call, format, marker = redis.call, string.format, KEYS[1]

-- tostring and .. would round a token.
local function digits(number)
  return format('%.0f', number)
end

-- The server's time, in milliseconds and in microseconds.
local function clock()
  local time = call('TIME')
  local micros = time[1] * 1e6 + time[2]
  return math.floor(micros / 1000), micros
end

-- At its memory limit Redis lets a script write only if it has already written. PERSIST counts, and is
-- always allowed, so holders can still renew and release.
local function allowWrites()
  call('PERSIST', marker)
end
`;
