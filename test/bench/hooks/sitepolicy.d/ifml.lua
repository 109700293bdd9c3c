-- The rules of conf-examples/ifml, as hooks: one for each.
local policy = require "sitepolicy"

local MAX_TIME = policy.time "3-00:00:00"
local MAX_GPUS = 8

policy.on_submit("say-what-you-need", function(job)
  if not job.time then policy.reject("This job has no time limit. Add --time.") end
  if not job:states "cpus" then policy.reject("This job asks for no CPUs. Add --cpus-per-task or --ntasks.") end
  if not job:states "memory" then policy.reject("This job has no memory request. Add --mem.") end
end)

policy.on_submit("three-days", function(job)
  if job.time and job.time > MAX_TIME and job.user ~= "dave" then
    policy.reject("Jobs may run for 3 days at most. Lower --time.")
  end
end)

policy.on_submit("one-node", function(job)
  if job.nodes > 1 then policy.warn("Jobs here should use one node. Add --nodes=1 unless yours needs more.") end
end)

policy.on_submit("eight-gpus", function(job)
  if job.gpus > MAX_GPUS and job.user ~= "erin" then
    policy.reject("This job needs %d GPUs, and a user may hold %d.", job.gpus, MAX_GPUS)
  end
end)
