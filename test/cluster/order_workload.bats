#!/usr/bin/env bats
# The bound of "order": "priority" in a seeded workload, judged from sacct.

load helpers
load ../soak/mix

setup_file() {
    cluster_start --slurmdbd --clock 2027-01-10T00:00:00
}

@test "whichever job is first in line starts by the time limits of those in its way, and short jobs pass" {
    set_policy <<<'{"version": 1, "caps": [{"name": "gpus", "order": "priority", "max": {"gpus": 8}}]}'
    mix_run "${SEED:-1}" 18 9 mix_all_wait >verdict
    cat verdict
    jq -e '.late == [] and .bounded >= 3 and .large_started >= 1 and .passed >= 1 and .most_held == 8' verdict
}
