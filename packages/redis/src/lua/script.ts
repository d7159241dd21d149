import { createHash } from 'node:crypto';

export interface Script {
  readonly source: string;
  readonly sha: string;
}

/**
 * Scripts run under Lua 5.1, and under Dragonfly's 5.4, which tells whole numbers from floats and gives `math.max`
 * no strings. So text goes through `tonumber`, and a number becomes text only through `digits`.
 */
export function script(source: string): Script {
  return { source, sha: createHash('sha1').update(source).digest('hex') };
}

/** Reads the server's time, as `micros` and as `now` in milliseconds. Needs `call`. */
export const CLOCK = `
local time = call('TIME')
local micros = time[1] * 1000000 + time[2]
local now = math.floor(micros / 1000)
`;

/** Needs `call` and `marker`. */
export const HELPERS = `
-- tostring and .. would round a token.
local function digits(number)
  return string.format('%d', number)
end

-- At its memory limit Redis lets a script write only if it has already written. PERSIST counts, and is
-- always allowed, so holders can still renew and release.
local function allowWrites()
  call('PERSIST', marker)
end
`;
