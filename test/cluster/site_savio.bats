#!/usr/bin/env bats
# The rules of conf-examples/savio, on its own cluster.

load helpers
load figures
load sites

setup_file() {
    cluster_configure --site savio --clock "2027-01-15 09:00"
    cluster_start
}

@test "savio: offline and live verdicts agree" {
    cases_agree savio
}

@test "savio: a job must fit the member's allowance and the project's" {
    costs su 267 10h bob -p savio3_bigmem -n 10 -t 11:00:00
    refused_by_slurm bob 'bob, as a member of fc_phys, has 73' -n 32 -t 24:00:00
    accepted alice -n 32 -t 24:00:00
    sitepolicy charge fc_phys --amount su=299500 --reason test
    wait_for refused_by_slurm bob 'account fc_phys has 23' -n 32 -t 10:00:00
}

@test "savio: a condo's jobs are free, and hold no more than it bought" {
    costs su 0 1h erin -n 32 -t 2:00:00
    wait_state RUNNING "$(submit erin -N 1 -n 32 -t 10)"
    wait_reason "$(submit erin -N 1 -n 32 -t 10)" 'co_chem holds 1'
}

@test "savio: the first year is prorated, and the next begins in June" {
    sitepolicy grant fc_bio --amount su=-175000 --reason 'Began in January'
    clock_set '2027-05-31 12:00'
    wait_for figure_is carol units.su.granted 125000 0
    clock_set '2027-06-01 12:00'
    figure_is carol units.su.granted 300000 0
}
