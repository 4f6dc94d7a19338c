-- For wrk: increments of keys drawn from 1 to the first argument, with a density of 1/k.
local requests = {}
local keys

function init(args)
  keys = tonumber(args[1])
  for key = 1, keys do
    local body = string.format('{"key":"post:%012d"}', key * 2654435761 % keys)
    requests[key] = wrk.format("POST", nil, nil, body)
  end
end

function request()
  return requests[math.floor((keys + 1) ^ math.random())]
end
