-- Runs Redis scripts under this interpreter, which is Dragonfly's version of Lua. Its input is RESP: a script with its
-- arguments, then the reply to each command. Its output is { 'call', command... } or { 'done', encoded reply }.

local function read()
  local line = io.read('l') or os.exit()
  local kind, rest = line:sub(1, 1), line:sub(2, -2)
  if kind == '+' then return { ok = rest } end
  if kind == '-' then return { err = rest } end
  local number = math.tointeger(tonumber(rest))
  if kind == ':' then return number end
  if number < 0 then return false end
  if kind == '$' then return io.read(number + 2):sub(1, -3) end
  local items = {}
  for i = 1, number do items[i] = read() end
  return items
end

local function encode(value)
  if not value then return '$-1\r\n' end
  if type(value) == 'string' then return '$' .. #value .. '\r\n' .. value .. '\r\n' end
  if math.type(value) == 'integer' then return ':' .. value .. '\r\n' end
  assert(type(value) == 'table', 'a script returned a float')
  if value.err then return '-' .. value.err .. '\r\n' end
  local items = {}
  for i, item in ipairs(value) do items[i] = encode(item) end
  return '*' .. #items .. '\r\n' .. table.concat(items)
end

local function send(items)
  io.write(encode(items))
  io.flush()
end

redis = {}

function redis.pcall(...)
  local command = { 'call', ... }
  for i, argument in ipairs(command) do
    command[i] = math.type(argument) == 'float' and string.format('%.17g', argument) or tostring(argument)
  end
  send(command)
  return read()
end

function redis.call(...)
  local reply = redis.pcall(...)
  if type(reply) == 'table' and reply.err then error(reply.err) end
  return reply
end

-- Enough for a greeting. Every number is a float, as cjson has it.
cjson = {
  decode = function(text) return load('return ' .. text:gsub('"(%w+)":', '%1='):gsub('=(%d+)', '=%1.0'))() end,
}

setmetatable(_G, { __index = function(_, name) error('a script read the unset global ' .. name) end })

while true do
  local request = read()
  local keys = tonumber(request[2])
  KEYS, ARGV = table.move(request, 3, keys + 2, 1, {}), table.move(request, keys + 3, #request, 1, {})
  local ran, reply = pcall(function() return encode(assert(load(request[1]))()) end)
  send({ 'done', ran and reply or '-ERR ' .. reply .. '\r\n' })
end
