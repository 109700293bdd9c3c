#!/usr/bin/env bats
# The rules of conf-examples/borah, on its own cluster.

load helpers
load sites

setup_file() {
    cluster_start --site borah --clock "2027-01-15 09:00"
}

@test "borah: offline and live verdicts agree" {
    cases_agree borah
}

@test "borah: the user guide's jobs run, and one with no time limit gets 12 hours" {
    wait_state COMPLETED "$(submit alice -n 48 -N 1 -p bsudfq -t 00:05:00 --wrap true)" \
        "$(submit alice -c 1 -N 1 --gres=gpu:1 -p gpu -t 00:05:00 --wrap true)"
    assert_equal "$(job_field "$(submit alice --hold)" TimeLimit)" 12:00:00
}

@test "borah: jobs run for 28 days in bsudfq, and 7 elsewhere" {
    time_limit_is bsudfq $((28 * 1440))
    for partition in $(sinfo --noheader --format %R | grep -vx bsudfq); do
        time_limit_is "$partition" $((7 * 1440))
    done
}

@test "borah: a user at a partition's node cap waits, and others do not" {
    for cap in bsudfq:8 gpu-l40:1 gpu-v100:2 gpu:2; do
        partition=${cap%:*}
        wait_state RUNNING "$(submit alice -p "$partition" -N "${cap#*:}" --exclusive)"
        wait_reason "$(submit alice -p "$partition")" "$partition-nodes"
        wait_state RUNNING "$(submit bob -p "$partition")"
        cancel_all
    done
}

@test "borah: a GPU is had by type, by partition, or as it comes" {
    typed=$(submit alice -p gpu --gres=gpu:L40:1)
    placed=$(submit alice -p shortgpu-a30 --gres=gpu:1)
    wait_state RUNNING "$typed" "$placed" "$(submit alice -p shortgpu --gres=gpu:1)"
    assert_contains "$(scontrol -d show job "$typed")" GRES=gpu:L40:1
    assert_contains "$(scontrol -d show job "$placed")" GRES=gpu:A30:1
}

@test "borah: --exclusive takes all the node's memory, and a short job gives way" {
    victim=$(submit bob -p shortgpu-p100 --gres gpu:1)
    wait_state RUNNING "$victim"
    wait_state RUNNING "$(submit alice -p gpu-p100 --exclusive --mem 1G)"
    wait_for was_requeued "$victim"
    assert_contains "$(scontrol show node gpu7)" 'CPUAlloc=28 ' 'AllocMem=384000 '
}

@test "borah: a user may raise a queued job's time, but only lower a running one's" {
    id=$(submit alice --hold -t 60)
    as alice scontrol update "job=$id" TimeLimit=120
    as alice scontrol release "$id"
    wait_state RUNNING "$id"
    run ! as alice scontrol update "job=$id" TimeLimit=180
    as alice scontrol update "job=$id" TimeLimit=90
    assert_equal "$(job_field "$id" TimeLimit)" 1:30:00
    scontrol update "job=$id" TimeLimit=180
    assert_equal "$(job_field "$id" TimeLimit)" 3:00:00
}

@test "borah: priority falls with this month's jobs, time and size, rises with the wait, and resets" {
    wait_state COMPLETED "$(submit dave --wrap true)"
    partitions_set DOWN bsudfq
    plain=$(submit carol -t 60)
    busy=$(submit dave -t 60)
    wait_for outranks "$plain" "$busy"
    outranks "$plain" "$(submit carol -t 600)"
    outranks "$plain" "$(submit carol -t 60 -N 4 -n 100)"

    clock_set '2027-02-01 07:00:30'
    wait_for level "$plain" "$busy"
    outranks "$plain" "$(submit carol -t 60)"
    partitions_set UP bsudfq
}
