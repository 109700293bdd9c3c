---@meta sitepolicy
-- The types of the module "sitepolicy", for the Lua language server. Nothing runs this file.
-- luacheck: no unused

---@alias sitepolicy.Minutes number A whole number, or math.huge for no limit.
---@alias sitepolicy.Megabytes integer
---@alias sitepolicy.Timestamp integer Seconds since 1970.

---A job, with its totals worked out. For an array, they are those of one task.
---Only the fields marked "Settable" can be assigned; nil unsets one.
---@class (exact) sitepolicy.Job
---@field id integer? Nil until Slurm has accepted the job.
---@field uid integer
---@field user string
---@field group string? The first of `groups`.
---@field groups string[]
---@field account string? Settable. The default one if the job names none.
---@field partition string? Settable. A comma list; the default one if the job names none.
---@field partitions string[] The same, a name each.
---@field qos string? Settable.
---@field reservation string? Settable.
---@field name string? Settable.
---@field comment string? Settable.
---@field constraint string? Settable.
---@field licenses string? Settable.
---@field work_dir string?
---@field nodelist string[]? The nodes that it must have.
---@field time sitepolicy.Minutes? Settable, also to a string such as "4:00:00".
---@field time_limit sitepolicy.Minutes `time`, or else the partition's default or maximum.
---@field time_min sitepolicy.Minutes?
---@field begin sitepolicy.Timestamp?
---@field nodes integer Settable.
---@field tasks integer
---@field cpus integer
---@field cpus_per_task integer Settable.
---@field cpus_per_gpu integer? Settable.
---@field memory sitepolicy.Megabytes? Settable, also to a string such as "4G". On each node.
---@field memory_per_cpu sitepolicy.Megabytes? Settable.
---@field memory_per_gpu sitepolicy.Megabytes? Settable.
---@field all_memory boolean Settable. It asks for --mem=0.
---@field gpus integer Settable.
---@field gpu_type string? Settable. A comma list if it names several.
---@field gpus_by_type table<string, integer> Untyped GPUs are under "".
---@field mig boolean It asks for a MIG slice.
---@field interactive boolean It has no batch script.
---@field exclusive boolean Settable. It gets whole nodes.
---@field requeue boolean? Settable.
---@field nice integer Settable.
---@field array boolean
---@field array_tasks integer 0 unless it is an array.
---@field het_offset integer? Its place in a heterogeneous job, from 0.
---@field started boolean It is running or suspended, so edits are dropped.
---@field previous sitepolicy.Job? In an update, the job as it was.
local Job = {}

---Whether the job states a field, as a rule's `require` sees it.
---@param field string
---@return boolean
function Job:states(field) end

---Whether any of the user's groups matches.
---@param glob string
---@return boolean
function Job:in_group(glob) end

---Whether any of the job's partitions matches.
---@param glob string
---@return boolean
function Job:in_partition(glob) end

---Each figure "per node" is the largest of any of its nodes.
---@class (exact) sitepolicy.Partition
---@field name string
---@field default boolean
---@field hidden boolean
---@field exclusive boolean Every job gets whole nodes.
---@field nodes integer
---@field max_nodes number For one job; math.huge for no limit.
---@field default_time sitepolicy.Minutes?
---@field max_time sitepolicy.Minutes
---@field cpus_per_node integer
---@field cores_per_node integer
---@field memory_per_node sitepolicy.Megabytes
---@field gpus_per_node integer
---@field gpu_types string[]

---@class (exact) sitepolicy.GpuType
---@field name string As the cluster spells it.
---@field memory sitepolicy.Megabytes?
---@field mig boolean
---@field slice_of string?
---@field weight number
---@field charge number

---@class (exact) sitepolicy.Running
---@field jobs integer
---@field nodes integer
---@field cpus integer
---@field gpus integer

---@class (exact) sitepolicy.Usage
---@field jobs integer Those that have started.
---@field core_hours number
---@field gpu_hours number
---@field [string] number Each of the site's units, by its key.

---@class (exact) sitepolicy.Balance
---@field allocation string
---@field account string
---@field core_hours sitepolicy.Hours
---@field gpu_hours sitepolicy.Hours
---@field [string] sitepolicy.Hours Each of the site's units, by its key.

---@class (exact) sitepolicy.Hours
---@field granted number math.huge for no limit.
---@field used number
---@field committed number What running jobs may still use.
---@field available number With what may still be borrowed.
---@field carried number The part of `granted` from earlier periods; negative while a debt is repaid.

---A moment, in the policy's time zone.
---@class (exact) sitepolicy.Date
---@field timestamp sitepolicy.Timestamp
---@field year integer
---@field month integer From 1.
---@field day integer From 1.
---@field weekday string "Mon", "Tue", "Wed", "Thu", "Fri", "Sat" or "Sun".
---@field hour integer
---@field minute integer
---@field date string Such as "2027-01-15".
---@field clock string Such as "08:00".

---@alias sitepolicy.HookOptions {mode: "enforce"|"audit"}

---@class sitepolicy
local policy = {}

---Adds a hook that runs when a job is submitted or updated.
---@param name string
---@param hook fun(job: sitepolicy.Job)
---@param options sitepolicy.HookOptions?
function policy.on_submit(name, hook, options) end

---Adds a hook that returns priority points, from -1,000,000 to 100,000,000.
---@param name string
---@param hook fun(job: sitepolicy.Job): number?
---@param options sitepolicy.HookOptions?
function policy.on_priority(name, hook, options) end

---Refuses the job. The hook goes on, unless it returns.
---@param message string A format for string.format, if there are more arguments.
---@param ... any
---@return nil
function policy.reject(message, ...) end

---Tells the user something, and accepts the job.
---@param message string A format for string.format, if there are more arguments.
---@param ... any
---@return nil
function policy.warn(message, ...) end

---Writes to the controller's log.
---@param message string A format for string.format, if there are more arguments.
---@param ... any
function policy.log(message, ...) end

---Reads a time as sbatch spells it.
---@param text string
---@return sitepolicy.Minutes
function policy.time(text) end

---Reads a size as sbatch spells it.
---@param text string
---@return sitepolicy.Megabytes
function policy.size(text) end

---@param minutes sitepolicy.Minutes
---@return string
function policy.format_time(minutes) end

---@param megabytes sitepolicy.Megabytes
---@return string
function policy.format_size(megabytes) end

---@param timestamp sitepolicy.Timestamp? Now, if left out.
---@return sitepolicy.Date
function policy.date(timestamp) end

---Reads "2027-01-15" or "2027-01-15 08:00", in the policy's time zone.
---@param text string
---@return sitepolicy.Timestamp
function policy.timestamp(text) end

---All the partitions, in slurm.conf's order.
---@return sitepolicy.Partition[]
function policy.partitions() end

---@param name string
---@return sitepolicy.Partition?
function policy.partition(name) end

---All the GPU types that the cluster has.
---@return sitepolicy.GpuType[]
function policy.gpu_types() end

---@param name string Or an alias, in any letter case.
---@return sitepolicy.GpuType?
function policy.gpu_type(name) end

---What the user's running and suspended jobs hold.
---@return sitepolicy.Running
function policy.running() end

---What the user has used in the current period of the `priority` section.
---@return sitepolicy.Usage
function policy.usage() end

---The balance of the job's account. Nil if it has none, or the ledger cannot be read.
---@param allocation string? By default, the first that the job draws on.
---@return sitepolicy.Balance?
function policy.balance(allocation) end

return policy
