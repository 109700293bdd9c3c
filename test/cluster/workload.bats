#!/usr/bin/env bats
# With slurmdbd: a seeded mixed workload, judged from sacct; and slurmdbd going down.

load helpers
load ../soak/workload
load ../soak/judge

setup_file() {
    workload_cluster_start
}

@test "in a mixed workload no cap is exceeded, every job finishes, and the totals are sacct's to the second" {
    workload_run "${SEED:-1}" 15 "${JOB_ACTIONS[@]}"
    workload_judge
    workload_report
    assert_equal "$(ask_judge 'SELECT min(array_tasks, preempted, requeued, suspended) > 0 AND runs = equal_to_sacct FROM summary')" 1
}

@test "with slurmdbd down, also over a restart, caps hold and hours are counted" {
    slurmdbd_stop
    first=$(submit carol -p gpu -G 8)
    wait_state RUNNING "$first"
    controller_restart
    second=$(submit carol -p gpu -G 1)
    wait_reason "$second" 'gpus: carol holds 8 of 8'
    wait_for "as carol myusage --json --jobs | jq -e '.jobs[] | select(.job == \"$first\") | .account == \"biology\" and .seconds > 0'"
    scancel "$first"
    wait_state RUNNING "$second"
    wait_for "sitepolicy usage --by job --json | jq -e '.rows[] | select(.job_id == $first) | .gpu_hours > 0'"
    slurmdbd_start
}
