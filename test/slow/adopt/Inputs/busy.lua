-- Work that never suspends, for counting instructions: calls, tables, strings and errors.
local function fibonacci(n) return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2) end
print(fibonacci(22))

local records = {}
for i = 1, 5000 do records[i] = {key = i * 7919 % 10007, name = ("item %d"):format(i)} end
table.sort(records, function(a, b) return a.key < b.key end)

local names = {}
for i, record in ipairs(records) do names[i] = record.name end
local text, replaced = table.concat(names, " "):gsub("%d+", function(digits) return digits + 1 end)
print(#text, replaced, text:sub(1, 40))

local caught = 0
for i = 1, 5000 do
  if not pcall(assert, i % 10 ~= 0) then caught = caught + 1 end
end
print(caught)
