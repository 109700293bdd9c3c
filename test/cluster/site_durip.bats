#!/usr/bin/env bats
# The rules of conf-examples/durip, on its own cluster.

load helpers
load sites

setup_file() {
    cluster_start --site durip
}

@test "durip: offline and live verdicts agree" {
    cases_agree durip
}

@test "durip: jobs start in the order in which they came, whoever has used more" {
    blocker=$(submit alice -p dgx --gres gpu:7 -t 1:00:00)
    wait_state RUNNING "$blocker"
    spend alice alice dgx cpu=100000,gres/gpu=8
    large=$(submit alice -p dgx --gres gpu:8 -t 2:00:00)
    small=$(submit bob -p dgx --gres gpu:1 -t 1)
    wait_reason "$small" Priority
    level "$large" "$small"

    scancel "$blocker"
    wait_state RUNNING "$large"
    job_is PENDING "$small"
    scancel "$large"
    wait_state RUNNING "$small"
}
