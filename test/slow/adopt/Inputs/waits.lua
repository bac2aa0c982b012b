-- Suspends wherever Lua's C code calls back into a script, and throws errors across that.
-- The values depend on the state's number, so that one state cannot pass for the other.
local number = ...

-- Each place takes a function, and calls it from below some of Lua's own C frames.
local places = {}
local function place(name, run) places[#places + 1] = {name = name, run = run} end

place("pcall", function(call)
  local ok, value = pcall(call, number)
  if not ok then error(value, 0) end
  return value
end)

place("nested pcalls", function(call)
  local function descend(depth)
    if depth == 0 then return call(number) end
    local ok, value = pcall(descend, wait(depth - 1))
    if not wait(ok) then error(value, 0) end
    return value + depth
  end
  return descend(50)
end)

place("sort", function(call)
  local values = {}
  for i = 1, 30 do values[i] = i * (number + 6) % 31 * number end
  table.sort(values, function(a, b) return call(a) > b end)
  return table.concat(values, ",")
end)

-- The result outgrows the buffer that gsub keeps among its locals.
place("gsub", function(call)
  local text = ("ab cde "):rep(200)
  text = text:gsub("%a+", function(word) return call(word:upper()) .. number end)
  return #text, text:sub(1, 16), text:sub(-16)
end)

place("metamethods", function(call)
  local object = setmetatable({}, {
    __index = function(_, key) return call(key .. number) end,
    __newindex = function(self, key, value) rawset(self, key, call(value) * 2) end,
    __add = function(_, other) return call(other) + number end,
    __lt = function() return call(true) end,
    __concat = function(_, other) return call(other):reverse() end,
    __call = function(_, ...) return call(select("#", ...)) end,
    __tostring = function() return call("object") end,
  })
  object.stored = number
  return object.key, object.stored, object + 10, object < object, object .. "abc", object(1, 2),
    ("%s"):format(object)
end)

place("__close", function(call)
  local closed
  do
    local _ <close> = setmetatable({}, {__close = function() closed = call(number) end})
  end
  return closed
end)

place("coroutine", function(call)
  local squares = coroutine.wrap(function()
    for i = 1, 5 do coroutine.yield(call(i * i * number)) end
  end)
  local sum = 0
  for square in squares do sum = sum + wait(square) end
  return sum
end)

place("yield across pcall", function(call)
  local thread = coroutine.create(function(first)
    return pcall(function() return call(coroutine.yield(wait(first)) + 1) end)
  end)
  local _, yielded = coroutine.resume(thread, number)
  local _, ok, value = coroutine.resume(thread, wait(yielded * 10))
  if not ok then error(value, 0) end
  return value, coroutine.status(thread)
end)

place("load", function(call)
  local pieces = {"return ", "6 * ", "7 + ", tostring(number)}
  local chunk, message = load(function() return call(table.remove(pieces, 1)) end)
  if not chunk then error(message, 0) end
  return chunk()
end)

local throwers = {
  {"from C", function() fail(number) end},
  {"from Lua", function() error({code = wait(number)}) end},
  {"from the VM", function() return wait(nil) + number end},
}

local function describe(problem)
  return type(problem) == "table" and "code " .. problem.code or problem
end

for _, each in ipairs(places) do
  print(each.name, each.run(wait))
  for _, thrower in ipairs(throwers) do
    local ok, problem = pcall(each.run, thrower[2])
    assert(not ok, each.name)
    print(each.name, thrower[1], describe(problem))
  end
  collectgarbage()
end

print("handler", xpcall(fail, function(message) return wait(message):upper() end, number))

print("closed by an error", pcall(function()
  local _ <close> = setmetatable({}, {__close = function(_, problem) print(wait(problem)) end})
  fail(number)
end))
