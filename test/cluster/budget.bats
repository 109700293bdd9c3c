#!/usr/bin/env bats
# One request may touch thousands of jobs, and one user may ask thousands of questions. These tests
# count the work that is done for them; the benchmarks time it.

load helpers
load faults
load figures

setup_file() {
    small_cluster_configure
    slurm_conf 'PartitionName=main Nodes=node1 Default=YES DefaultTime=10:00:00 State=DOWN'
    echo '{"version": 1, "lua": {"on_error": "skip", "time_limit_ms": 10}, "priority": {"interval": 3600}}' >"$POLICY"
    cluster_start
}

# set_hooks LUA: `spin` takes 10 ms of CPU time on any machine, as it is stopped there and skipped.
set_hooks() {
    set_rule rule.lua <<<"local policy = require 'sitepolicy'
        local function spin() while true do end end
        $1"
}

# held_tasks COUNT: prints the id of a held array, in which each task has a record of its own.
held_tasks() {
    local id
    id=$(submit alice --hold --time 100 --array "1-$1") &&
        scontrol update "job=${id}_[1-$(($1 - 1))]" Comment=split && echo "$id"
}

# unlike_tasks COUNT: the same, and task N has a time limit of 100 + N minutes.
unlike_tasks() {
    local id task
    id=$(held_tasks "$1") || return
    for ((task = 1; task <= $1; task++)); do
        echo "update job=${id}_$task TimeLimit=$((100 + task))"
    done | scontrol >/dev/null && echo "$id"
}

priorities_are() {
    assert_equal "$(squeue --noheader --array --format %Q | sort -n | xargs)" "$1"
}

# tasks_with FORMAT VALUE COUNT
tasks_with() {
    assert_equal "$(squeue --noheader --array --format "$1" | grep -cx -- "$2")" "$3"
}

@test "like tasks that are released together share one run of the on_priority hooks" {
    set_hooks 'policy.on_priority("bonus", function() policy.log("scored a task") return 7 end)'
    id=$(held_tasks 300)
    before=$(log_count 'scored a task')
    as alice scontrol release "$id"
    wait_for tasks_with %Q 1000007 300
    (($(log_count 'scored a task') - before < 30))
}

@test "tasks that a release has no time to score go last, and get their points even over a restart" {
    id=$(unlike_tasks 40)
    set_hooks 'policy.on_priority("slow", spin)
        policy.on_priority("by-time", function(job) return job.time end)'
    as alice scontrol release "$id"
    (($(squeue --noheader --array --format %Q | grep -cx 1) > 0))
    controller_restart
    wait_for priorities_are "$(seq 1000101 1000140 | xargs)"
}

@test "like tasks share the verdict on an update, whether it rewrites or refuses" {
    set_hooks 'policy.on_submit("check", function(job)
        if not job.previous then return end
        policy.log("judged a task")
        if job.name == "bad" then policy.reject("Not that name.") else job.nice = 5 end
    end)'
    id=$(held_tasks 300)
    run ! as alice scontrol update "job=${id}_[1-200]" Name=bad
    tasks_with %j bad 0
    assert_contains "$(as alice sitepolicy why "${id}_150")" 'Not that name.'
    as alice scontrol update "job=$id" Name=good
    tasks_with '%j %y' 'good 5' 300
    (($(log_count 'judged a task') < 10))
}

@test "an update of too many unlike tasks changes only those that were judged, and says so" {
    id=$(unlike_tasks 20)
    set_hooks 'policy.on_submit("slow", spin)
        policy.on_submit("witness", function(job) policy.log("saw the name %s", job.name) end)'
    run ! as alice scontrol update "job=$id" Name=new
    judged=$(log_count 'saw the name new')
    ((judged > 0 && judged <= 5))
    tasks_with %j new "$judged"
    assert_contains "$(as alice sitepolicy why "$id")" 'ran out of time' 'fewer jobs at once'
    # The next request has a budget of its own.
    as alice scontrol update "job=${id}_1" Name=newer
}

@test "why finds a refused update under the array's id, also if each task was refused alone" {
    id=$(unlike_tasks 4)
    set_hooks 'policy.on_submit("keep", function(job)
            if job.previous and job.time < 104 then policy.reject("Keep its name.") end
        end)'
    run ! as alice scontrol update "job=$id" Name=new
    assert_contains "$(as alice sitepolicy why "$id")" 'Keep its name.'
}

@test "the components of a heterogeneous job share one budget, and so do a crontab's entries" {
    set_hooks 'policy.on_submit("slow", spin)'
    run ! submit alice --hold : -n1 : -n1 : -n1 : -n1 : -n1 : -n1 : -n1
    assert_contains "$output" 'ran out of time'
    submit alice --hold : -n1
    has_scrontab || return 0
    yes '0 0 1 1 * true' | head -n 8 >entries
    # scrontab shows no plugin's message.
    logs "refused a job of alice: The site's rules ran out of time" run ! as alice scrontab entries
    has_jobs 2 pending
}

@test "slow hooks in audit mode take no time from the others, and get no job refused" {
    set_hooks 'for i = 1, 8 do policy.on_submit("new-" .. i, spin, {mode = "audit"}) end
        policy.on_submit("old", function(job) job.nice = 5 end)'
    logs 'the hooks in audit mode have used up' submit alice --hold : -n1 : -n1 : -n1
    tasks_with %y 5 4
}

@test "why gives each place in a long queue, while another user floods it with questions" {
    remove_rules
    id=$(submit alice --time 100 --array 1-1000)
    scontrol update "job=${id}_[1-999]" Comment=split
    first=$(submit bob --time 100) && last=$(submit bob --time 100 --nice=100)
    scontrol update "job=$first" Priority=9000000
    template="{\"ticket\":\"&\",\"topic\":\"why\",\"job\":$id,\"uid\":$(id -u alice)}"
    seq 300 | sed "s/.*/show bbstat sitepolicy '$template'/" | as alice scontrol >replies
    assert_contains "$(<replies)" crowded
    wait_for "as bob sitepolicy why $first | grep -E ' 1 of 1,?002'"
    assert_matches "$(as bob sitepolicy why "$last")" '1,?002 of 1,?002'
    as bob myusage
}

@test "a flood of one user's questions leaves room for another's" {
    question() { echo "{\"ticket\": \"$1\", \"topic\": \"usage\", \"uid\": $(id -u "$2")}"; }
    template=$(question '&' alice | tr -d ' ')
    seq 300 | sed "s/.*/show bbstat sitepolicy '$template'/" | as alice scontrol >/dev/null
    assert_contains "$(as bob scontrol show bbstat sitepolicy "$(question 1 bob)")" pending
    # A user's questions are answered in order, so the first has its answer once this one has.
    as bob myusage
    assert_contains "$(as bob scontrol show bbstat sitepolicy "$(question 1 bob)")" '"user":"bob"'
}
