#!/usr/bin/env bats
# Counting hours, on a moved clock. The clock also ticks, so a figure is checked either against
# Slurm's own start and end, or to within a minute or two of the job's running.

load helpers
load figures

setup_file() {
    cluster_configure --clock '2027-01-31 21:00 EST'
    slurm_conf PreemptType=preempt/partition_prio PreemptMode=REQUEUE \
        'PartitionName=urgent Nodes=cpu3 PriorityTier=10' 'PartitionName=all Nodes=ALL'
    cluster_start
    use_policy
}

# use_policy [MORE]
use_policy() {
    set_policy <<END
{"version": 1, "timezone": "America/New_York", ${1-}
 "allocations": [{"name": "monthly", "default": {"core_hours": 10000, "gpu_hours": 2000}}]}
END
}

# cost ID [CURRENCY]: what its owner is told that the job's runs cost.
cost() {
    as "$(job_field "$1" UserName)" myusage --jobs --json |
        jq "[.jobs[] | select(.job == \"$1\" and .end).${2:-core_hours}] | add // 0"
}

# costs ID HOURS TOLERANCE [CURRENCY]
costs() {
    is_near "$(cost "$1" "${4-}")" "$2" "$3"
}

# costs_exactly ID PRICE [CURRENCY]: the price for each second from its start to its end.
costs_exactly() {
    costs "$1" "$2 * ($(instant "$1" EndTime) - $(instant "$1" StartTime)) / 3600" 0.00001 "${3-}"
}

@test "a run across the month's end is split at it, in the policy's zone" {
    clock_set '2027-01-31 22:00 EST'
    id=$(run_for 4h alice -n 8 -t 5:00:00)
    midnight=$(date -d '2027-02-01 00:00 EST' +%s)
    wait_for figure_is alice core_hours.used "8 * ($(instant "$id" EndTime) - $midnight) / 3600" 0.00001
    wait_for figure_is alice core_hours.used "8 * ($midnight - $(instant "$id" StartTime)) / 3600" \
        0.00001 --period 2027-01
    figure_is alice core_hours.used 16 0.3
    figure_is alice core_hours.used 16 0.3 --period 2027-01
}

@test "3 hours on 5 nodes of 8 cores are 120 core-hours, counted as they run" {
    id=$(submit bob -p all -N 5 --ntasks-per-node 8 -x smt1 -t 4:00:00)
    wait_state RUNNING "$id"
    clock_advance 3h
    wait_for figure_is bob core_hours.used 120 1.5
    figure_is bob core_hours.committed 40 1.5
    figure_is bob core_hours.available 9840 0.001
    finish "$id"
    wait_for costs_exactly "$id" 40
    figure_is bob core_hours.committed 0 0
}

@test "each run of a requeued or preempted job counts once" {
    id=$(submit carol -w cpu3 -n 16 -t 2:00:00)
    wait_state RUNNING "$id"
    wait_for launches_are_done
    clock_advance 1h
    scontrol requeue "$id"
    wait_state PENDING "$id"
    clock_advance 1h
    wait_state RUNNING "$id"
    wait_for launches_are_done
    clock_advance 1h
    urgent=$(submit dave -p urgent -n 16 -t 5:00:00)
    wait_state RUNNING "$urgent"
    clock_advance 1h
    scancel "$urgent"
    wait_state RUNNING "$id"
    clock_advance 1h
    finish "$id"
    wait_for costs "$id" 48 0.6
    figure_is carol core_hours.used "$(cost "$id")" 0.0001
}

@test "suspended time is free, also for a job that is cancelled while suspended" {
    id=$(submit erin -t 5:00:00)
    wait_state RUNNING "$id"
    wait_for launches_are_done
    clock_advance 1h
    scontrol suspend "$id"
    clock_advance 2h
    scontrol resume "$id"
    clock_advance 1h
    scontrol suspend "$id"
    clock_advance 2h
    finish "$id"
    wait_for costs "$id" 2 0.03
    figure_is erin core_hours.used "$(cost "$id")" 0.0001
}

@test "a core of two threads is one core, and a whole node is paid for whole" {
    smt=$(submit alice -w smt1 -c 2 -t 2:00:00)
    whole=$(submit alice -p gpu -w gpu1 -c 4 --gres gpu:1 --exclusive -t 2:00:00)
    wait_state RUNNING "$smt" "$whole"
    clock_advance 1h
    finish "$smt" "$whole"
    wait_for costs_exactly "$smt" 1
    wait_for costs_exactly "$whole" 64
    costs_exactly "$whole" 8 gpu_hours
    costs "$whole" 64 2
}

@test "a resize is charged from its own second, also if the run was last metered in it" {
    add_user heidi
    id=$(submit heidi -N 2 -w cpu2,cpu3 -t 5:00:00)
    wait_state RUNNING "$id"
    start=$(instant "$id" StartTime)
    clock_advance 1h
    wait_for figure_is heidi core_hours.used 2 0.1
    scontrol update "job=$id" NumNodes=1
    resized=$(SLURM_TIME_FORMAT=%s scontrol show job "$id" | sed -n 's/.*ResizeTime=\([0-9]*\).*/\1/p')
    clock_advance 1h
    finish "$id"
    wait_for costs "$id" "($resized + $(instant "$id" EndTime) - 2 * $start) / 3600" 0.00001
}

@test "jobs of under a minute are not free" {
    add_user frank
    id=$(submit frank --array 1-20 -t 5)
    wait_for has_jobs 20 running
    clock_advance 50s
    cancel_all
    seconds=$(SLURM_TIME_FORMAT=%s squeue -h -r -t all -j "$id" -o '%e %S' | awk '{ s += $1 - $2 } END { print s }')
    ((seconds >= 1000))
    wait_for figure_is frank core_hours.used "$seconds / 3600" 0.00001
}

@test "committed follows the time limit, survives a restart, and is 0 at the end" {
    add_user grace
    clock_set '2027-02-10 00:00'
    id=$(submit grace -n 2 -t 10:00:00 --time-min 1:00:00)
    wait_state RUNNING "$id"
    limit=$(($(instant "$id" EndTime) - $(instant "$id" StartTime)))
    wait_for figure_is grace core_hours.available "10000 - 2 * $limit / 3600" 0.001
    scontrol update "job=$id" TimeLimit=5:00:00
    wait_for figure_is grace core_hours.available 9990 0.001
    clock_advance 1h
    controller_reconfigure
    wait_for figure_is grace core_hours.committed 8 0.1
    controller_restart
    wait_for figure_is grace core_hours.available 9990 0.001
    finish "$id"
    wait_for costs_exactly "$id" 2
    figure_is grace core_hours.committed 0 0
}

@test "charges and rates scale the price, and a change does not reprice the past" {
    use_policy '"gpus": {"a100": {"charge": 3}, "3g.71gb": {"weight": 0.5}},
        "rates": [{"when": {"partition": ["gpu"]}, "factor": 0.5}, {"factor": 2}],'
    card=$(submit bob -p gpu -G a100:2 -n 4 -t 5:00:00)
    slice=$(submit bob -p mig -G 3g.71gb:1 -t 5:00:00)
    wait_state RUNNING "$card" "$slice"
    clock_advance 1h
    finish "$slice"
    wait_for costs_exactly "$slice" 1 gpu_hours
    use_policy
    wait_for "as bob sitepolicy why $card --json | jq -e '.cost.per_hour.core_hours == 4'"
    clock_advance 1h
    finish "$card"
    wait_for costs "$card" '2 + 4' 0.1
    costs "$card" '3 + 2' 0.1 gpu_hours
    costs_exactly "$slice" 2
}

@test "hours are real hours when the clocks change, and the caller's zone sets nothing" {
    clock_set '2027-03-14 00:30 EST'
    id=$(run_for 3h alice -t 4:00:00)
    wait_for costs_exactly "$id" 1
    figure_is alice core_hours.used 3 0.03
    assert_equal "$(as alice env TZ=Asia/Tokyo myusage --json | jq -r '.balances[0] | .start + " " + .end')" \
        '2027-03-01T00:00:00-05:00 2027-04-01T00:00:00-04:00'
}

@test "myusage keeps its layout, and adds what is committed, what is available, and the dates" {
    clock_set '2027-04-02 00:00 EDT'
    run_for 1h alice -p gpu -n 64 -G 8 -t 2:00:00 --job-name $'odd\e[31m"name'
    run as alice myusage --jobs
    assert_success
    assert_equal "${lines[0]}" \
        'Usage for Account alice on the test cluster for start=2027-04-01T00:00:00 end=2027-05-01T00:00:00'
    assert_equal "${lines[1]}" ==================================================
    assert_matches "${lines[2]}" '^  CPU Used:  6[45]\.[0-9] hours of 10,000\.0 \(0\.[67]%\)$'
    assert_matches "${lines[3]}" '^  GPU Used:  8\.[0-2] hours of 2,000\.0 \(0\.4%\)$'
    assert_equal "${lines[5]}" 'USER               CPU-Hours   GPU-Hours'
    assert_equal "${lines[6]}" '----               ---------   ---------'
    assert_matches "${lines[7]}" '^alice              6[45]\.[0-9]        8\.[0-2]$'
    assert_contains "$output" 'CPU Committed:  0.0 hours' 'CPU Available:  9,93' \
        'Resets:         2027-05-01 00:00' 'CPU Runs out:   not before the reset'
    wait_for "as alice myusage --jobs | grep -F 'odd?[31m\"name'"

    # 1,600 hours in the month's first 50 would use up 10,000 in 312.
    run_for 24h alice -p gpu -n 64 -t 25:00:00
    assert_matches "$(as alice myusage)" 'CPU Runs out:   2027-04-13 [0-9:]+, at the present rate'
    assert_contains "$(as bob myusage --account ALICE)" 'Account alice'
    assert_equal "$(as alice myusage --period 2027-Q1 --json | jq '.balances | length')" 3
    figure_is alice core_hours.used 0 0 --period 2027-06
}

@test "myusage names a bad period, and a controller that is down" {
    run as alice myusage --period January
    assert_failure 2
    assert_contains "$output" "'January' is not a period" 2027-01
    run as alice myusage --period 2099-01
    assert_failure 1
    assert_contains "$output" 'too far ahead'

    controller_stop
    slurm_conf MessageTimeout=2
    run as alice myusage
    assert_failure 1
    assert_contains "$output" 'controller is down'
}
