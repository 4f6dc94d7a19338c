-- For wrk: increments with the keys of redis_load. The arguments name its draw (zipf or steep) and
-- the number of keys.
local requests = {}
local draw

-- Each makes a function that draws from 1 to `keys`.
local draws = {}

function draws.zipf(keys)
  return function() return math.floor((keys + 1) ^ math.random()) end
end

function draws.steep(keys)
  local sums = { [0] = 0 }
  for k = 1, keys do sums[k] = sums[k - 1] + k ^ -1.1 end
  return function()
    local wanted, low, high = math.random() * sums[keys], 1, keys
    while low < high do
      local middle = math.floor((low + high) / 2)
      if sums[middle] < wanted then low = middle + 1 else high = middle end
    end
    return low
  end
end

function init(args)
  local keys = tonumber(args[2])
  draw = draws[args[1]](keys)
  for k = 1, keys do
    local body = string.format('{"key":"post:%012d"}', k * 2654435761 % keys)
    requests[k] = wrk.format("POST", nil, nil, body)
  end
end

function request()
  return requests[draw()]
end
