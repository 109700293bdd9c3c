#!/usr/bin/env bats
# Allocations: hold, reject and demote, for new and queued jobs. Each test has a month to itself.

load helpers
load figures

setup_file() {
    cluster_configure --clock '2027-01-02 00:00'
    slurm_conf 'PartitionName=pauper Nodes=cpu[1-3] MaxTime=24:00:00'
    cluster_start
}

setup() {
    test_setup
    next_month
}

# set_allocations ALLOCATION...
set_allocations() {
    set_policy <<END
{"version": 1, "accounts": {"physics": {"groups": ["phys"]}, "biology": {"groups": ["bio"]}},
 "allocations": $(json_list "$@")}
END
}

# monthly EXHAUSTED [MORE]: 100 core-hours and 10 GPU-hours for each account.
monthly() {
    echo "{\"name\": \"monthly\", \"exhausted\": \"$1\", ${2-}
           \"default\": {\"core_hours\": 100, \"gpu_hours\": 10}}"
}

@test "of ten 90-hour jobs with 100 hours left one starts, and the next after its refund" {
    set_allocations "$(monthly hold)"
    id=$(submit alice --array 0-9 -n 9 -t 10:00:00)
    wait_reason "${id}_9" 'monthly: physics has 10.0 core-hours available until'
    reason_has "${id}_9" 'and this job needs 90.0'
    has_jobs 1 running
    run as bob sitepolicy why "${id}_9"
    assert_contains "$output" 'It waits for the allocation monthly' "${id}_0" \
        'That is no start time: the room goes to whichever job fits, and it competes with 8 others.'
    assert_contains "$(as bob sitepolicy why "${id}_1")" \
        "There will be room by $(date -d "$(date +%Y-%m-01) + 1 month" +%F) 00:00"

    scancel "${id}_0"
    wait_state RUNNING "${id}_1"
    wait_reason "${id}_9" monthly
    has_jobs 1 running
}

@test "a waiting job starts after a grant, which usage lists" {
    set_allocations "$(monthly hold)"
    wait_state RUNNING "$(submit alice -n 9 -t 10:00:00)"
    id=$(submit bob -n 2 -t 10:00:00)
    wait_reason "$id" monthly
    sitepolicy grant physics --core-hours 15 --reason 'a paper is due'
    wait_for -t 5 figure_is bob core_hours.granted 115 0
    wait_state RUNNING "$id"
    assert_contains "$(sitepolicy usage)" 'a paper is due'
    figure_is carol core_hours.granted 100 0
}

@test "only the resources that a job uses must fit, and a new period frees the rest" {
    set_allocations "$(monthly hold)"
    run_for 9h alice -p gpu -G 1 -t 10:00:00
    id=$(submit alice -p gpu -G 1 -t 2:00:00)
    wait_reason "$id" 'physics has 1.0 GPU-hours available'
    finish "$(submit alice -t 2:00:00)"
    wait_state COMPLETED "$(submit alice -t 2:00:00 --wrap true)"
    next_month
    wait_state RUNNING "$id"
}

@test "a job must fit in each period that it would touch" {
    set_allocations "$(monthly hold)"
    clock_set "$(date +%Y-%m-01) + 1 month - 1 hour"
    wait_state RUNNING "$(submit alice -n 9 -t 11:00:00)"
    next=$(date -d "$(date +%Y-%m-01) + 1 month" +%Y-%m)
    wait_for figure_is alice core_hours.committed 90 0.5 --period "$next"
    wait_reason "$(submit bob -n 4 -t 5:00:00)" 'and this job needs 16.'
    wait_state RUNNING "$(submit bob -n 16 -t 50)"
}

@test "a --time-min job starts with its limit cut to what is left, and waits if its least does not fit" {
    set_allocations "$(monthly hold)"
    wait_state RUNNING "$(submit bob -n 5 -t 10:00:00)"
    waits=$(submit alice -n 6 -t 10:00:00 --time-min 9:00:00)
    wait_reason "$waits" 'has 50.0 core-hours available until'
    reason_has "$waits" 'and this job needs 54.0'
    # At its full limit it would cost more than the whole month's hours.
    cut=$(submit alice -n 6 -t 20:00:00 --time-min 8:20:00)
    wait_state RUNNING "$cut"
    sweeps_pass 1
    field_is "$cut" TimeLimit 8:20:00
    figure_is alice core_hours.available 0 0.001
}

@test "a --time-min job that backfill starts is cut too" {
    set_allocations "$(monthly hold)"
    wait_state RUNNING "$(submit carol -w cpu1 -n 1 -t 50:00:00)"
    # The main scheduler starts nothing behind a job that waits for the whole partition.
    wait_reason "$(submit carol -N 4 --exclusive -t 1)" Resources
    id=$(submit alice -w cpu2 -n 10 -t 20:00:00 --time-min 1:00:00)
    wait_state RUNNING "$id"
    sweeps_pass 1
    assert_contains "$(scontrol show job "$id")" Scheduler=Backfill
    (($(instant "$id" EndTime) - $(instant "$id" StartTime) <= 10 * 3600))
    jq -en "$(figure alice core_hours.available) > -0.001"
}

@test "a job that is short of the next period's hours is told which period that is" {
    set_allocations "$(monthly hold)"
    reset=$(date -d "$(date +%Y-%m-01) + 1 month" +%F)
    clock_set "$reset - 1 hour"
    wait_state RUNNING "$(submit bob -n 2 -t 45:00:00)"
    wait_reason "$(submit alice -n 2 -t 11:00:00)" "core-hours available from $reset to"
}

@test "what could never be paid for is refused at once" {
    set_allocations '{"name": "monthly", "accounts": {"physics": {"core_hours": 100, "gpu_hours": 0}}}'
    run submit alice
    assert_contains "$output" 'no time limit, so its cost is not known. Add --time' '[monthly]'
    run submit alice -n 16 -t 10:00:00
    assert_contains "$output" 'can cost 160.0 core-hours, and account physics has 100.0 for the whole month'
    run submit alice -p gpu -G 1 -t 10
    assert_contains "$output" 'Account physics has no GPU-hours this month'
    run submit carol -t 10
    assert_contains "$output" 'Account biology has no allocation for jobs in cpu'
    has_jobs 0 pending,running
}

@test "reject refuses what does not fit now, but not what begins in a later period" {
    set_allocations "$(monthly reject)"
    wait_state RUNNING "$(submit alice -n 9 -t 10:00:00)"
    reset=$(date -d "$(date +%Y-%m-01) + 1 month" +%F)
    run submit bob -n 2 -t 10:00:00
    assert_failure
    assert_contains "$output" "can cost 20.0 core-hours, and account physics has 10.0 available until $reset" \
        "--begin=$reset"
    wait_reason "$(submit bob -n 2 -t 10:00:00 --begin "$reset")" BeginTime
    run as bob sbatch --test-only --explain-policy -t 1:00:00 --wrap true
    assert_contains "$output" 'can cost up to 1.0 core-hours' 'physics has 10.0 of its 100.0 core-hours available'
}

@test "demote moves new and queued jobs down, and queued ones back, without shortening any" {
    set_allocations "$(monthly demote '"when": {"partition": ["cpu"]}, "demote_to": {"cpu": "pauper"},')"
    queued=$(submit bob --hold -t 1:00:00)
    long=$(submit bob --hold -t 48:00:00)
    run_for 7h alice -n 16 -t 8:00:00
    wait_for field_is "$queued" Partition pauper
    as bob scontrol release "$long"
    wait_reason "$long" 'monthly: physics has no core-hours left'
    field_is "$long" Partition cpu

    new=$(submit alice --hold -t 1:00:00)
    field_is "$new" Partition pauper
    assert_contains "$(as alice sitepolicy why "$new")" 'Moved the job from cpu to pauper'
    wait_state RUNNING "$(submit alice -t 1:00:00)"
    chosen=$(submit alice --hold -p pauper -t 1:00:00)
    run submit alice -t 48:00:00
    assert_failure
    assert_contains "$output" 'pauper, which allows 1-00:00:00 at most. Use --time=1-00:00:00 or less.'

    controller_restart
    next_month
    wait_for field_is "$queued" Partition cpu
    wait_for field_is "$new" Partition cpu
    wait_state RUNNING "$long"
    field_is "$long" TimeLimit 2-00:00:00
    field_is "$chosen" Partition pauper
    reason_has "$queued" JobHeldUser
}

@test "under demote, a job's first component does not stop its second" {
    set_allocations "$(monthly demote '"demote_to": {"cpu": "pauper"},')"
    het=$(as alice sbatch --parsable -o /dev/null -n 16 -t 10:00:00 : -n 16 -t 10:00:00 --wrap 'sleep infinity')
    wait_state RUNNING "$het"
    has_jobs 2 running --partition cpu
}

@test "a demoted job does not return to a partition whose rules it breaks" {
    set_policy <<END
{"version": 1, "rules": [{"name": "small", "when": {"partition": ["cpu"]}, "max": {"cpus": 2}}],
 "allocations": [$(monthly demote '"demote_to": {"cpu": "pauper"},')]}
END
    wait_state RUNNING "$(submit alice -t 200:00:00)"
    large=$(submit alice --hold -n 4 -t 10)
    small=$(submit alice --hold -n 2 -t 10)
    field_is "$small" Partition pauper
    sitepolicy grant alice --core-hours 1000 --reason test
    wait_for field_is "$small" Partition cpu
    field_is "$large" Partition pauper
}

@test "a job draws on each allocation that it matches, and a new one counts what was already used" {
    clock_set "$(date +%Y-01-02) + 1 year"
    set_allocations
    run_for 5h alice -p gpu -n 8 -t 6:00:00
    next_month
    set_allocations "$(monthly hold)" \
        '{"name": "big-iron", "period": "quarter", "when": {"partition": ["gpu"]}, "default": {"core_hours": 50}}'
    wait_reason "$(submit bob -p gpu -n 8 -t 2:00:00)" 'big-iron: physics has'
    wait_state RUNNING "$(submit bob -n 8 -t 2:00:00)"
    as bob myusage --json | jq -e '[.balances[] | [.allocation, (.core_hours.used | round)]]
        == [["monthly", 0], ["big-iron", 40]]'
    run as bob myusage --account chemistry
    assert_failure 1
    assert_contains "$output" "no account named 'chemistry'"
}

@test "an allocation in audit mode stops nothing, and logs what it would have" {
    set_allocations "$(monthly hold '"mode": "audit",')"
    id=$(submit alice -n 16 -t 10:00:00)
    wait_state RUNNING "$id"
    log_has "audit of job $id of alice: It would have waited (monthly: physics has 100.0 core-hours"
    assert_contains "$(as alice myusage)" 'monthly (not enforced yet)'
}
