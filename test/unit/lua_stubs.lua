-- A rule that rejects the job once for each way in which the type stubs or the reference differ from the host.
local policy = require "sitepolicy"
local given = require "given.texts"

local classes, aliases, last_class = {}, {}, nil
for line in given.stubs:gmatch("[^\n]+") do
  local class = line:match("^%-%-%-@class .-([%w.]+)$")
  local alias, meaning = line:match("^%-%-%-@alias (%S+) (%S+)")
  local field, kind, remark = line:match("^%-%-%-@field ([%w_]+) (%S+)(.*)")
  local method = line:match("^function %w+[.:]([%w_]+)")
  if class then
    classes[class], last_class = {}, class
  elseif alias then
    aliases[alias] = meaning
  elseif field or method then
    local settable = (remark or ""):find("^ Settable") ~= nil
    classes[last_class][field or method] = {kind = kind or "function", settable = settable}
  end
end

local function fits(value, kind)
  local plain, optional = kind:match("^(.-)(%??)$")
  plain = aliases[plain] or plain
  if value == nil then return optional == "?" end
  if classes[plain] or plain:find("[%[<]") then return type(value) == "table" or type(value) == "userdata" end
  return plain == type(value) or plain == math.type(value)
end

local function compare(class, object, names)
  for name in pairs(names or object) do
    if not classes[class][name] then policy.reject("%s.%s is not in the stubs", class, name) end
  end
  for name, field in pairs(classes[class]) do
    if not fits(object[name], field.kind) then policy.reject("%s.%s is no %s", class, name, field.kind) end
    if not given.reference:find("[`.:]" .. name .. "[`(]") then
      policy.reject("%s.%s is not in the reference", class, name)
    end
  end
  classes[class] = nil
end

policy.on_submit("stubs", function(job)
  local job_fields = classes["sitepolicy.Job"]
  compare("sitepolicy", policy)
  compare("sitepolicy.Job", job, given.job_keys)
  compare("sitepolicy.Partition", policy.partition("gpu"))
  compare("sitepolicy.GpuType", policy.gpu_type("a100"))
  compare("sitepolicy.Running", policy.running())
  compare("sitepolicy.Usage", policy.usage())
  compare("sitepolicy.Balance", policy.balance())
  compare("sitepolicy.Hours", policy.balance().core_hours)
  compare("sitepolicy.Date", policy.date())
  for class in pairs(classes) do policy.reject("%s was not compared", class) end
  for name, field in pairs(job_fields) do
    local settable = pcall(function() job[name] = name == "account" and job.account or nil end)
    if settable ~= field.settable then policy.reject("job.%s is wrongly marked", name) end
  end
  policy.log("compared")
end)
