#!/usr/bin/env bats
# The rules of conf-examples/ifml, on its own cluster.

load helpers
load sites

setup_file() {
    cluster_start --site ifml --slurmdbd --clock "2027-01-15 09:00"
}

@test "ifml: offline and live verdicts agree" {
    cases_agree ifml
}

@test "ifml: a user holds 8 GPUs at most, unless named as an exception" {
    job=(--nodes=1 --ntasks-per-node=1 --time 1:00:00 --gres=gpu:4 --mem=50G --cpus-per-task=8)
    first=$(submit alice "${job[@]}")
    wait_state RUNNING "$first" "$(submit alice "${job[@]}")"
    third=$(submit alice "${job[@]}")
    wait_reason "$third" eight-gpus
    wait_state RUNNING "$(submit erin "${job[@]}")" "$(submit erin "${job[@]}")" "$(submit erin "${job[@]}")"
    scancel "$first"
    wait_state RUNNING "$third"
}

@test "ifml: who has used less goes first, and Slurm's own commands tell of it" {
    id=$(submit carol -c 40 -t 1-0 --mem 1G --gres gpu:8)
    wait_state RUNNING "$id"
    wait_for in_sacct "$id"
    clock_advance 10h
    as carol scontrol requeue "$id"
    wait_for was_requeued "$id"
    cancel_all

    partitions_set DOWN allnodes
    heavy=$(submit carol -c 1 -t 10 --mem 1G)
    light=$(submit bob -c 1 -t 10 --mem 1G)
    wait_for outranks "$light" "$heavy"
    assert_equal "$(as bob sprio --noheader --sort -y --format %u | xargs)" 'bob carol'
    assert_contains "$(as bob squeue --start)" "$light"
    partitions_set UP allnodes

    wait_for "sacct -nXD -S 2027-01-01 -j $id -o Elapsed | grep ' 10:00:'"
    sacctmgr -i rollup 2027-01-15
    wait_for 'sreport cluster AccountUtilizationByUser start=2027-01-15T08:00 end=now | grep carol'
    wait_for "sitepolicy usage --by user --period all | grep -E '^carol +[0-9]+ +40[0-9]\.[0-9] +80\.[0-9]$'"
}
