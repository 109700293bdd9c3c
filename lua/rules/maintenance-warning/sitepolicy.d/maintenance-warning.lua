-- Warns when a job's time limit reaches into planned maintenance, and says which limit would not.
-- It is the maintenance reservation in Slurm that makes the job wait.
local policy = require "sitepolicy"

---In order, in the policy's time zone.
---@type {from: sitepolicy.Timestamp, to: sitepolicy.Timestamp}[]
local WINDOWS = {
  {from = policy.timestamp "2027-01-18 08:00", to = policy.timestamp "2027-01-19 17:00"},
  {from = policy.timestamp "2027-04-12 08:00", to = policy.timestamp "2027-04-12 17:00"},
}

---@param timestamp sitepolicy.Timestamp
---@return string
local function show(timestamp)
  local date = policy.date(timestamp)
  return ("%s %s %s"):format(date.weekday, date.date, date.clock)
end

policy.on_submit("maintenance-warning", function(job)
  local start = math.max(policy.date().timestamp, job.begin or 0)
  for _, window in ipairs(WINDOWS) do
    local minutes_left = (window.from - start) // 60
    if start < window.to and job.time_limit > minutes_left then
      local advice = minutes_left > 0
        and (" To run before it, use --time=%s or less."):format(policy.format_time(minutes_left)) or ""
      return policy.warn("This job will wait for the maintenance from %s to %s.%s",
        show(window.from), show(window.to), advice)
    end
  end
end)
