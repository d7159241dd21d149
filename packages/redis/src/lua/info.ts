import { FIELDS } from '../info.js';
import { script } from './script.js';

/** The uptime and then, unless the caller has them already, the digest and the text of the other lines. */
export type Excerpt = [uptime: number, digest?: string, lines?: string];

/** The lines of INFO that `parseInfo` reads. ARGV: the digest of those that the caller has. */
export const EXCERPT = script(`
local info, lines = redis.call('INFO'), {}
local function line(name)
  local at = string.find(info, '\\n' .. name .. ':', 1, true)
  return at and string.match(info, '^[^\\r]*', at)
end

for _, name in ipairs({ ${FIELDS.map((name) => `'${name}'`).join(', ')} }) do
  lines[#lines + 1] = line(name)
end
for number = 0, math.huge do
  local replica = line(string.format('slave%d', number))
  if not replica then break end
  lines[#lines + 1] = string.gsub(replica, 'offset=%d+', '')
end

local uptime, text = tonumber(string.match(line('uptime_in_seconds'), '%d+')), table.concat(lines)
local digest = string.sub(redis.sha1hex(text), 1, 16)
return digest == ARGV[1] and { uptime } or { uptime, digest, text }
`);
