#!/usr/bin/env bats
# The rules of conf-examples/rwth, on its own cluster.

load helpers
load figures
load sites

setup_file() {
    cluster_configure --site rwth --clock "2027-01-15 09:00"
    cluster_start
}

# thesis_uses AMOUNT
thesis_uses() {
    sitepolicy charge thes0001 --amount "core_h=$1" --reason test
}

queues_in() {
    assert_contains "$(accepted carol -t 10 2>&1)." "in partition $1."
}

@test "rwth: offline and live verdicts agree" {
    cases_agree rwth
}

@test "rwth: one currency covers cores, memory and GPUs" {
    costs core_h 24 1h alice -p c23g --gres gpu:1 -c 8 -t 2:00:00
    costs core_h 48 1h alice -n 1 --mem 120G -t 2:00:00
}

@test "rwth: a project spends last month's rest and next month's quota, then runs low, then stops" {
    thesis_uses 400
    next_month
    thesis_uses 2599
    wait_for figure_is carol units.core_h.available 1 0
    figure_is carol units.core_h.carried 600 0
    queues_in c23ms
    thesis_uses 1
    wait_for queues_in c23ms_low

    next_month
    wait_for figure_is carol units.core_h.granted 0 0
    queues_in c23ms
    thesis_uses 9000
    wait_for refused_by_slurm carol '[total]' -t 10
}
