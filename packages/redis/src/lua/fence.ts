/**
 * KEYS: the guarded key and its fence. ARGV: the token, a command, and its arguments after the key.
 * Answers { 1, the command's reply }, or { 0, the higher token that has written }.
 */
export const FENCED_CALL = `
local seen = redis.call('GET', KEYS[2])
if seen and tonumber(seen) > tonumber(ARGV[1]) then return { 0, seen } end
redis.call('SET', KEYS[2], ARGV[1])
return { 1, redis.call(ARGV[2], KEYS[1], unpack(ARGV, 3)) }
`;
