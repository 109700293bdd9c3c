local policy = require "sitepolicy"

policy.on_submit("echo", function(job)
  if job.comment then policy.warn("%s wants %d CPUs and %s", job.comment, job.cpus, job.memory_per_gpu) end
  if job.gpus > 0 and not job.qos then job.qos = "gpu" end
end)
