-- Refuses a job whose name says nothing about it.
local policy = require "sitepolicy"

policy.on_submit("job-names", function(job)
  if job.name == "test" then
    return policy.reject("Half the queue is called 'test'. Say what this job does with --job-name.")
  end
end)
