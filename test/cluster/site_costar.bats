#!/usr/bin/env bats
# The rules of conf-examples/costar, on its own cluster.

load helpers
load sites

setup_file() {
    cluster_start --site costar
}

@test "costar: offline and live verdicts agree" {
    cases_agree costar
}

@test "costar: jobs run for 4 days at most, and 4 hours in debug" {
    for partition in main risk mig; do time_limit_is "$partition" $((4 * 1440)); done
    time_limit_is debug 240
}

@test "costar: a job in main requeues one in risk" {
    victim=$(submit bob -p risk -N 2 --gres gpu:8)
    wait_state RUNNING "$victim"
    id=$(submit alice --gres gpu:8)
    wait_state RUNNING "$id"
    assert_equal "$(job_field "$id" Partition)" main
    wait_for was_requeued "$victim"
    wait_state PENDING "$victim"
}

@test "costar: small work may take a slice, and need not" {
    slice=$(submit alice --gpu-mem 30G)
    whole=$(submit alice --gres gpu:1)
    wait_state RUNNING "$slice" "$whole"
    assert_contains "$(scontrol -d show job "$slice")" Partition=mig GRES=gpu:2g.35gb:1
    assert_contains "$(scontrol -d show job "$whole")" Partition=main GRES=gpu:h200:1
}
