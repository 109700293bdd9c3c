-- The free partition is only for projects that have nothing left.
local policy = require "sitepolicy"

policy.on_submit("overrun", function(job)
  if job.partition ~= "overrun" then return end
  local balance = policy.balance("year")
  if balance and balance.node_hours.available >= 1 then
    policy.reject("Project %s still has %.0f node-hours, so it may not use overrun. Use --partition=regular.",
      balance.account, balance.node_hours.available)
  end
end)
