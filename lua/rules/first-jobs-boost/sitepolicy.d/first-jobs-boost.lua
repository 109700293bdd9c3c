-- Lifts the jobs of a user who has hardly run anything this month, so that a first test starts soon.
-- Points are given at submission: all that the user queues before their first jobs start get them.
local policy = require "sitepolicy"

local FIRST_JOBS = 5
local POINTS = 5000
local LONGEST = policy.time "4:00:00"

policy.on_priority("first-jobs-boost", function(job)
  if job.array or job.time_limit > LONGEST then return end
  local started = policy.usage().jobs
  if started < FIRST_JOBS then return POINTS * (FIRST_JOBS - started) // FIRST_JOBS end
end)
