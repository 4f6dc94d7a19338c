-- For wrk: likes of 1,000 posts, each by a new user. args[1] tells this run's users from others'.
-- With args[2], each request is a batch of that many likes on the board args[3].
local run, batch, board
local user = 0

function init(args)
  run, batch, board = tonumber(args[1]), tonumber(args[2]), args[3]
end

local function like()
  user = user + 1
  return string.format('"key":"post:%03d","user":"user:%03d%09d"', math.random(0, 999), run, user)
end

local head
function request()
  if batch then
    local items = {}
    for i = 1, batch do items[i] = '{"board":"' .. board .. '",' .. like() .. '}' end
    return wrk.format("POST", nil, nil, '{"increments":[' .. table.concat(items, ",") .. ']}')
  end
  local body = "{" .. like() .. "}"
  head = head or wrk.format("POST", nil, nil, body):sub(1, -#body - 1)
  return head .. body
end
