-- For wrk: increments of keys drawn evenly from args[1] keys.
local before, after, keys

function init(args)
  keys = tonumber(args[1])
  local request = wrk.format("POST", nil, nil, '{"key":"member:############"}')
  before, after = request:match("^(.*)############(.*)$")
  math.randomseed(os.time())
end

function request()
  return string.format("%s%012d%s", before, math.random(0, keys - 1), after)
end
