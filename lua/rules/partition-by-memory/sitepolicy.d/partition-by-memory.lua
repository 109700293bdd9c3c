-- Sends a CPU job that names no partition to the first one whose nodes have enough memory for each
-- of its cores, so that it leaves no cores idle for want of memory. The figures are the cluster's.
local policy = require "sitepolicy"

---From the least memory for each core to the most. The last takes what no other suits.
---@type string[]
local PARTITIONS = {"cpu", "bigmem", "hugemem"}

policy.on_submit("partition-by-memory", function(job)
  if job:states("partition") or job.gpus > 0 or not job.memory_per_cpu then return end
  for i, name in ipairs(PARTITIONS) do
    local partition = assert(policy.partition(name), "the cluster has no partition " .. name)
    if i == #PARTITIONS or job.memory_per_cpu <= partition.memory_per_node / partition.cpus_per_node then
      if name ~= job.partition then job.partition = name end
      return
    end
  end
end)
