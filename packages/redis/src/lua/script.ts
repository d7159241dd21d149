import { createHash } from 'node:crypto';

export interface Script {
  readonly source: string;
  readonly sha: string;
}

export function script(source: string): Script {
  return { source, sha: createHash('sha1').update(source).digest('hex') };
}

/** Reads the server's time, as `micros` and as `now` in milliseconds. Needs `call`. */
export const CLOCK = `
local time = call('TIME')
local micros = time[1] * 1e6 + time[2]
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
