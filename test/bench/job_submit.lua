-- The baseline: the rules of conf-examples/ifml, as a site would write them for job_submit/lua.
-- luacheck: globals slurm_job_submit slurm_job_modify, read globals slurm

local MAX_MINUTES = 3 * 24 * 60
local MAX_GPUS = 8
local GPUS_PER_NODE = 8
local MAY_RUN_LONGER = { [2004] = true } -- dave
local MAY_HOLD_MORE = { [2005] = true } -- erin

---@param value number?
---@param unset number
---@return number?
local function given(value, unset)
  if value ~= unset then return value end
end

---Adds up the GPUs in a request such as "gres:gpu:a40:2,gres:nic:1".
---@param tres string?
---@return number
local function count_gpus(tres)
  local total = 0
  if tres then
    for entry in tres:gmatch("[^,]+") do
      if entry:find("gpu", 1, true) then total = total + (tonumber(entry:match("[:=](%d+)$")) or 1) end
    end
  end
  return total
end

---@param job table
---@param nodes number
---@return number
local function total_gpus(job, nodes)
  if job.shared == 0 then return nodes * GPUS_PER_NODE end
  return count_gpus(job.tres_per_job)
    + count_gpus(job.tres_per_node) * nodes
    + count_gpus(job.tres_per_task) * (given(job.num_tasks, slurm.NO_VAL) or nodes)
end

---@param job table
---@return number
function slurm_job_submit(job)
  local faults = {}
  local uid = job.user_id
  local minutes = given(job.time_limit, slurm.NO_VAL)
  local nodes = given(job.max_nodes, slurm.NO_VAL) or given(job.min_nodes, slurm.NO_VAL) or 1

  if not minutes then
    faults[#faults + 1] = "This job has no time limit. Add --time. [say-what-you-need]"
  elseif minutes > MAX_MINUTES and not MAY_RUN_LONGER[uid] then
    faults[#faults + 1] = "Jobs may run for 3 days at most. Lower --time. [three-days]"
  end
  if not (given(job.cpus_per_task, slurm.NO_VAL16) or given(job.num_tasks, slurm.NO_VAL)
      or given(job.ntasks_per_node, slurm.NO_VAL16) or job.cpus_per_tres) then
    faults[#faults + 1] = "This job asks for no CPUs. Add --cpus-per-task or --ntasks. [say-what-you-need]"
  end
  local memory = job.min_mem_per_node or job.min_mem_per_cpu or job.mem_per_tres
  if not memory or memory == 0 then
    faults[#faults + 1] = "This job has no memory request. Add --mem. [say-what-you-need]"
  end
  local gpus = total_gpus(job, nodes)
  if gpus > MAX_GPUS and not MAY_HOLD_MORE[uid] then
    faults[#faults + 1] = ("This job needs %d GPUs, and a user may hold %d. [eight-gpus]"):format(gpus, MAX_GPUS)
  end

  if #faults > 0 then
    slurm.log_user("%s", table.concat(faults, "\n"))
    return slurm.ERROR
  end
  if nodes > 1 then
    slurm.log_user("Jobs here should use one node. Add --nodes=1 unless yours needs more. [one-node]")
  end
  return slurm.SUCCESS
end

---@return number
function slurm_job_modify()
  return slurm.SUCCESS
end
