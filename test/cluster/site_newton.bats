#!/usr/bin/env bats
# The rules of conf-examples/newton, on its own cluster.

load helpers
load sites

setup_file() {
    cluster_start --site newton --clock "2027-02-15 09:00"
}

@test "newton: offline and live verdicts agree" {
    cases_agree newton
}

@test "newton: myusage has the layout that its users know" {
    printf '%s\n' 'JobIDRaw|User|Account|Partition|Start|End|Elapsed|AllocTRES' \
        '900|alice|arcc|normal|2027-02-03T00:00:00|2027-02-03T14:16:30|14:16:30|cpu=8,gres/gpu=1' |
        sitepolicy import -
    wait_for balance_is alice '.gpu_hours.used > 0'
    assert_equal "$(as bob myusage | head -n 8)" "\
Usage for Account arcc on the newton cluster for start=2027-02-01T00:00:00 end=2027-03-01T00:00:00
==================================================
  CPU Used:  114.2 hours of 10,000.0 (1.1%)
  GPU Used:  14.3 hours of 2,000.0 (0.7%)
==================================================
USER               CPU-Hours   GPU-Hours
----               ---------   ---------
alice              114.2       14.3"
}

@test "newton: with no GPU-hours left, GPU jobs wait for a grant and other jobs run" {
    spend carol biolab normal cpu=1,gres/gpu=2000
    wait_for balance_is dave '.gpu_hours.available <= 0'
    cases_agree newton balance
    id=$(submit dave --gres gpu:1)
    wait_reason "$id" monthly
    wait_state RUNNING "$(submit dave)"
    job_is PENDING "$id"
    sitepolicy grant biolab --gpu-hours 10 --reason 'A deadline'
    wait_state RUNNING "$id"
}
