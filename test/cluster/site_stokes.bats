#!/usr/bin/env bats
# The rules of conf-examples/stokes, on its own cluster.

load helpers
load sites

setup_file() {
    cluster_start --site stokes --clock "2027-01-15 09:00"
}

@test "stokes: offline and live verdicts agree" {
    cases_agree stokes
}

@test "stokes: 3 hours on 5 nodes of 8 cores take 120 of the account's 80,000 hours, as they run" {
    id=$(submit bob -N 5 --ntasks-per-node 8 -t 4:00:00)
    wait_state RUNNING "$id"
    clock_advance 3h
    wait_for balance_is alice '.account == "arcc" and (.core_hours.used | floor) == 120'
    job_is RUNNING "$id"
    run as alice myusage
    assert_matches "$output" 'CPU Used:  120\.[0-9] hours of 80,000\.0 \(0\.2%\)'
    assert_lacks "$output" GPU
}

@test "stokes: an account with no hours waits for the next month, and nothing rolls over" {
    spend carol biolab normal cpu=80000
    wait_for balance_is dave '.core_hours.available <= 0'
    id=$(submit dave)
    wait_reason "$id" monthly
    clock_set '2027-02-01 05:00:30'
    wait_state RUNNING "$id"
    balance_is alice '.core_hours | .granted == 80000 and .available == 80000'
}
