#!/usr/bin/env bats
# The rules of conf-examples/cosma, on its own cluster.

load helpers
load sites

setup_file() {
    cluster_configure --site cosma --clock "2027-02-15 09:00"
    add_group prince alice
    cluster_start
}

@test "cosma: offline and live verdicts agree" {
    cases_agree cosma
}

@test "cosma: each tier has its time limit, and -prince needs permission" {
    for system in cosma cosma7 cosma7-rp cosma8; do
        time_limit_is "$system" $((72 * 60))
        time_limit_is "$system-pauper" $((24 * 60))
        time_limit_is "$system-prince" $((30 * 1440))
        refused_by_slurm bob 'group not permitted' -p "$system-prince" -t 10
    done
    time_limit_is cosma5 $((72 * 60))
    time_limit_is cordelia $((30 * 1440))
}

@test "cosma: shared partitions give memory by the core, and users pick a GPU node by name" {
    serial=$(submit alice -p cosma8-serial -c 32)
    five=$(submit alice -p cosma5 -c 2)
    picked=$(submit alice -p cosma8-shm2 --exclude ga1,ga2)
    wait_state RUNNING "$serial" "$five" "$picked" "$(submit bob -p cosma8-serial)" "$(submit bob -p cosma5)"
    assert_contains "$(job_field "$serial" tres-alloc)" mem=250G
    assert_contains "$(job_field "$five" tres-alloc)" mem=12000M
    assert_equal "$(job_field "$picked" NodeList)" ga3
}

@test "cosma: a higher partition goes first" {
    blocker=$(submit alice -p cosma8 -t 10)
    wait_state RUNNING "$blocker"
    pauper=$(submit bob -p cosma8-pauper -t 10)
    normal=$(submit bob -p cosma8 -t 10)
    prince=$(submit alice -p cosma8-prince -t 10)
    scancel "$blocker"
    wait_state RUNNING "$prince"
    scancel "$prince"
    wait_state RUNNING "$normal"
    job_is PENDING "$pauper"
}

@test "cosma: a one-core job pays for its whole node, and its user sinks" {
    partitions_set DOWN cosma
    heavy=$(submit dave -t 10)
    light=$(submit carol -t 10)
    level "$heavy" "$light"
    id=$(submit dave -p cosma7 -n 1 -t 72:00:00)
    wait_state RUNNING "$id"
    clock_advance 10h
    scancel "$id"
    wait_for balance_is dave '.allocation == "cosma7" and (.core_hours.used | floor) == 280'
    clock_advance 2m
    wait_for outranks "$light" "$heavy"
    partitions_set UP cosma

    page=$(sitepolicy usage --account dp002 --format html)
    assert_contains "$page" '2027-01-01 to 2027-03-31' 'of 50,000.0' '<td>dave</td>'
    assert_lacks "$page" dp001 alice
}

@test "cosma: a project over its allocation runs as a pauper there, until the next quarter" {
    partitions_set DOWN cosma7 cosma7-pauper
    queued=$(submit carol -p cosma7 -t 10)
    spend carol dp002 cosma7 cpu=50000
    wait_for "job_field $queued Partition | grep -x cosma7-pauper"
    assert_equal "$(job_field "$(submit carol -p cosma -t 10 --hold)" Partition)" cosma
    partitions_set UP cosma7 cosma7-pauper
    wait_state RUNNING "$queued"
    cases_agree cosma balance
    cancel_all

    clock_set '2027-04-01 00:00:30'
    wait_for "as carol sbatch --test-only -p cosma7 -t 10 --wrap true 2>&1 | grep 'partition cosma7$'"
}
