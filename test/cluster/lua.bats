#!/usr/bin/env bats
# Lua rules inside a real controller: what they can do, and that no failure of theirs hurts it.

load helpers
load figures

setup_file() {
    cluster_start
}

setup() {
    test_setup
    set_policy <<<'{"version": 1}'
}

# The job's name picks the failure. FAILURES has them in the same order, with what the log says.
set_failing_rule() {
    set_rule rule.lua <<'END'
local policy, failures = require "sitepolicy", {
  error = function() local t; return t.x end,
  field = function(job) return job.tme end,
  edit = function(job) job.nodes = 0 end,
  io = function() io.open("/etc/passwd") end,
  process = function() os.execute("true") end,
  native = function() require "socket.core" end,
  bytecode = function() assert(load("\27Lua")) end,
  loop = function() while true do end end,
  pcall = function() while true do pcall(function() while true do end end) end end,
  coroutine = function() coroutine.wrap(function() while true do end end)() end,
  handler = function() xpcall(error, function() while true do end end) end,
  recursion = function() local function f() return 1 + f() end f() end,
  nesting = function() local function f() ("x"):gsub(".", f) end f() end,
  string = function() pcall(string.rep, "x", 1 << 30) end,
  doubling = function() local s = "x" while true do s = s .. s end end,
  pattern = function() ("a"):rep(60):find(("a*"):rep(30) .. "b") end,
  move = function() table.move({}, 1, 1 << 60, 2) end,
  gc = function() setmetatable({}, {__gc = function() while true do end end}) collectgarbage() end,
}
policy.on_submit("fragile", function(job)
  job.comment = "edited"
  if failures[job.name] then failures[job.name](job) end
end)
END
}

CPU='stopped at the limit of 20 ms of CPU time'
# Recursion ends in "stack overflow" or "stopped at the limit", whichever comes first.
FAILURES=(
    'error:attempt to index a nil value' 'field:a job has no field "tme". Did you mean "time"?'
    'edit:job.nodes must be a whole number' "io:attempt to index a nil value (global 'io')"
    "process:attempt to index a nil value (global 'os')" 'native:module "socket.core" not found'
    'bytecode:attempt to load a binary chunk' "loop:$CPU" "pcall:$CPU" "coroutine:$CPU" "handler:$CPU"
    'recursion:st' 'nesting:C stack overflow' 'string:stopped at the limit of 64 MB of memory'
    'doubling:stopped at the limit' "pattern:$CPU" "move:$CPU" "gc:$CPU"
)

# each_failure CHECK: submits a job that fails in each way, and then a good one.
each_failure() {
    local line=1 failure logged before
    set_failing_rule
    for failure in "${FAILURES[@]}"; do
        logged="sitepolicy.d/rule.lua:$((++line)): ${failure#*:}"
        before=$(log_count "$logged")
        run submit alice --hold --job-name="${failure%%:*}"
        "$1"
        wait_for log_has "$logged" "$before"
        assert_equal "$(job_field "$(submit bob --hold)" Comment)" edited
    done
    log_has 'stack traceback:'
}

is_refused() {
    assert_failure
    assert_contains "$output" 'A site rule failed while checking this job.' '[fragile]'
    assert_lacks "$output" rule.lua
}

is_accepted_unedited() {
    assert_success
    assert_matches "$output" '^[0-9]+$'
    assert_equal "$(job_field "$output" Comment)" '(null)'
}

@test "each kind of failure refuses that job, and the next good job is accepted" {
    each_failure is_refused
}

@test "under on_error skip each kind of failure drops the edits, and the next good job is accepted" {
    set_policy <<<'{"version": 1, "lua": {"on_error": "skip"}}'
    each_failure is_accepted_unedited
}

@test "the controller answers, and heeds its signals, while hooks run away in parallel" {
    set_failing_rule
    local name clients=()
    for name in loop pattern gc string pcall move{,,,,,}; do
        submit alice --hold --job-name="$name" 2>/dev/null &
        clients+=($!)
    done
    timeout 20 sinfo >/dev/null
    wait_state RUNNING "$(submit bob)"
    wait "${clients[@]}" || true
    assert_equal "$(squeue --noheader --user=alice)" ''

    local before
    before=$(log_count 'SIGUSR2')
    kill -USR2 "$(daemon_pid slurmctld)"
    wait_for log_has 'SIGUSR2' "$before"
    controller_reconfigure
    run submit alice --job-name=pattern
    is_refused
}

@test "a broken or endless file leaves the old rules in force, also over a restart" {
    set_rule rule.lua <<<'local policy = require "sitepolicy"
policy.on_submit("old", function() policy.reject("The old rule.") end)'
    set_rule rule.lua --broken <<<'while true do end'
    log_has 'sitepolicy.d/rule.lua:1: stopped at the limit of 1000 ms'
    set_rule rule.lua --broken <<<'if then'
    log_has "sitepolicy.d/rule.lua:1: unexpected symbol near 'then'"
    controller_restart
    run submit alice
    assert_failure
    assert_contains "$output" 'The old rule. [old]'
}

@test "parallel submissions never get each other's messages or data" {
    set_rule rule.lua <<'END'
local policy, last = require "sitepolicy", nil
policy.on_submit("echo", function(job)
  local say = job.user == "alice" and policy.reject or policy.warn
  say("<%s %s after %s>", job.user, job.name, last)
  last = job.user
end)
END
    local user clients=()
    for user in alice bob carol dave; do
        # shellcheck disable=SC2016 # the inner shell expands these
        as "$user" bash -c 'for n in {1..15}; do sbatch --hold -J "n$n" --wrap true; done; true' >"$user.out" 2>&1 &
        clients+=($!)
    done
    wait "${clients[@]}"
    for user in alice bob carol dave; do
        assert_equal "$(grep -o '<.*>' "$user.out")" "$(printf "<$user n%d after nil>\n" {1..15})"
    done
}

@test "a hook's edits are made, checked, and named by --explain-policy and why" {
    set_policy <<<'{"version": 1, "rules": [{"name": "a-day", "max": {"time": "1-0"}, "when": {"partition": ["gpu"]}}]}'
    set_rule rule.lua <<'END'
local policy = require "sitepolicy"
policy.on_submit("by-name", function(job)
  if job.name == "train" then job.partition, job.gpus, job.memory = "gpu", 2, "3G" end
  policy.log("saw %s with %d GPUs", job.name, job.gpus)
end)
END
    run submit alice --job-name=train --time=2-0
    assert_failure
    assert_contains "$output" '[a-day]'
    run as alice sbatch --test-only --explain-policy --job-name=train --time=5 --wrap true
    assert_contains "$output" 'Set the partition to gpu. [by-name]'

    # shellcheck disable=SC2016 # the job expands these
    id=$(submit alice --job-name=train --time=5 --output=out --error=err --wrap 'srun -n1 printenv SLURM_GPUS_ON_NODE SLURM_MEM_PER_NODE')
    wait_state COMPLETED "$id"
    assert_equal "$(<out)" $'2\n3072'
    log_has 'saw train with 2 GPUs [by-name]'
    assert_contains "$(as alice sitepolicy why "$id")" 'Set the partition to gpu.' by-name
}

@test "an update is judged as the merged job, and the hook sees the job before it" {
    set_rule rule.lua <<'END'
local policy = require "sitepolicy"
policy.on_submit("no-growth", function(job)
  if job.previous and job.nodes > job.previous.nodes then
    policy.reject("Job %d had %d nodes for %d minutes.", job.id, job.previous.nodes, job.time)
  end
end)
END
    id=$(submit alice --hold --nodes=2 --time=30)
    run as alice scontrol update "job=$id" NumNodes=3-3
    assert_failure
    log_has "Job $id had 2 nodes for 30 minutes. [no-growth]"
    as alice scontrol update "job=$id" TimeLimit=20
}

erin_is_told() {
    [[ $(submit erin --job-name=ask --time=1 2>&1) == *"$1"* ]]
}

@test "a hook reads the user's running jobs, usage and balance" {
    set_policy <<END
{"timezone": "$(steady_zone)", "priority": {}, "allocations": [{"name": "monthly", "default": {"core_hours": 100}}]}
END
    set_rule rule.lua <<'END'
local policy = require "sitepolicy"
policy.on_submit("standing", function(job)
  if job.name ~= "ask" then return end
  local running, hours = policy.running(), policy.balance().core_hours
  policy.reject("%d jobs on %d CPUs and %d GPUs; %d started; %.0f of %.0f; %d GPUs a node",
    running.jobs, running.cpus, running.gpus, policy.usage().jobs, hours.available, hours.granted,
    policy.partition("gpu").gpus_per_node)
end)
END
    wait_state RUNNING "$(submit erin --partition=gpu --gres=gpu:2 --cpus-per-task=4 --time=10:00:00)"
    wait_for erin_is_told '1 jobs on 4 CPUs and 2 GPUs; 1 started; 60 of 100; 8 GPUs a node'
}

# metric PART...: the sum of the samples whose lines have every PART.
metric() {
    local lines part
    lines=$(sitepolicy metrics)
    for part; do lines=$(grep -F -- "$part" <<<"$lines"); done
    awk '{ sum += $NF } END { print sum + 0 }' <<<"$lines"
}

@test "in audit mode a hook changes nothing, and is logged and counted by name" {
    set_rule rule.lua <<'END'
local policy = require "sitepolicy"
policy.on_submit("trial", function(job) job.comment = "trial" policy.reject("Not yet.") end, {mode = "audit"})
policy.on_submit("strict", function(job)
  if job.name == "bad" then policy.reject("No.") elseif job.name == "crash" then error("crash") end
end)
END
    run submit alice --hold
    is_accepted_unedited
    log_has 'Not yet. [trial]'
    run ! submit alice --job-name=bad
    assert_equal "$(metric '"strict"' refused)" 1
    run ! submit alice --job-name=crash
    assert_equal "$(metric '"strict"' lua_error)" 1
    (($(metric '"trial"' audit) >= 3))

    set_policy <<<'{"version": 1, "mode": "audit"}'
    for name in bad crash; do
        run submit alice --hold --job-name=$name
        is_accepted_unedited
    done
}

@test "on_priority's points show in squeue, follow an update, and survive a restart" {
    set_policy <<<'{"version": 1, "priority": {"interval": 1}}'
    set_rule rule.lua <<'END'
local policy = require "sitepolicy"
policy.on_priority("short-first", function(job) return 1000 - job.time end)
policy.on_priority("broken", function() while true do end end)
END
    wait_state RUNNING "$(submit bob --partition=mig --exclusive --time=600)"
    id=$(submit dave --partition=mig --time=100)
    wait_for priority_is "$id" 1000900
    assert_contains "$(as dave sitepolicy why "$id")" short-first 900
    as dave scontrol update "job=$id" TimeLimit=40
    wait_for priority_is "$id" 1000960

    # The points are the job's own: they are not worked out again.
    set_rule rule.lua <<<'require("sitepolicy").on_priority("other", function() return 7 end)'
    controller_restart
    set_policy <<<'{"version": 1, "priority": {"interval": 1, "weights": {"job_count": 10000}}}'
    wait_for priority_is "$(submit carol --partition=mig)" 1010007
    wait_for priority_is "$id" 1010960
}

@test "each ready-made rule passes its cases" {
    local rules=$SITEPOLICY_PREFIX/share/slurm-sitepolicy/lua/rules folder
    for folder in "$TOP"/lua/rules/*/; do
        sitepolicy test "$rules/$(basename "$folder")/cases.json" --slurm-conf "$rules/slurm.conf"
    done
}
