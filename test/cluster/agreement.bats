#!/usr/bin/env bats
# The offline commands reach the controller's verdicts, from its slurm.conf alone.

load helpers

JOBS=(
    "-n1"
    "-t 5 --mem=1G"
    "-t 0 --mem=0"
    "-t 4-0 --mem-per-cpu=1G -n 40"
    "-t 5 --mem=100G"
    "-t 5 --mem=1G -c 17"
    "-t 5 --mem=1G -N 5"
    "-t 5 --mem=1G -N 1-4 --ntasks-per-node=2"
    "-t 5 --mem=1G -w smt1 -n 3"
    "-t 5 --mem=1G -w cpu[1-3]"
    "-t 5 --mem=1G --hint=nomultithread -w smt1 -c 3"
    "-t 5 --mem=1G -p cpu,gpu"
    "-t 5 --mem=1G -A biology"
    "-t 5 --mem=1G --array=0-99%2"
    "-t 5 --mem=1G --gres=gpu:1g.35gb:1"
    "-t 5 --mem=1G --gres=gpu:h100:1 -p gpu"
    "-t 5 --mem=1G --gres=gpu:a100:4,gpu:v100:5 -p gpu"
    "-t 5 --mem=1G --gpus=l40:2 -p gpu"
    "-t 5 --mem=1G -N2 --gpus-per-node=8 -p gpu"
    "-t 5 --mem=1G -N2 --ntasks-per-node=4 --gpus-per-task=1 -p gpu"
    "-t 5 --mem-per-gpu=90G --cpus-per-gpu=20 -G 2 -p gpu"
    "-t 5 --mem=1G -N2 --exclusive --gres=gpu:1 -p gpu"
    "-t 5 --exclusive-node"
    "-t 5 --mem=1G --gpu-type=ampere"
    "-t 5 --mem=1G --gpu-mem=40G"
    "-t 2-0 --mem=1G -n 30"
)

setup_file() {
    # Far from the month's end, where a long job's cost changes by the second.
    cluster_start --clock '2027-01-15 12:00'
    set_policy <<END
{"decision_log": "$STATE_DIR/decisions.jsonl", "help": "https://hpc.example.edu/policy",
 "gpus": {"a100": {"memory": "80G", "aliases": ["ampere"]}, "L40": {"memory": "48G"}},
 "rules": [{"name": "slices", "when": {"mig": true}, "route": "mig"},
           {"name": "say", "require": ["time", "memory"]},
           {"name": "most", "max": {"time": "3-0", "cpus_per_gpu": 16, "array_tasks": 50}},
           {"name": "gpu-only", "when": {"partition": "gpu"}, "require": ["gpus"], "mode": "audit"}],
 "caps": [{"name": "eight", "max": {"gpus": 8, "nodes": 3}}],
 "accounts": {"physics": {"groups": ["phys"]}, "biology": {"groups": ["bio"]}},
 "allocations": [{"name": "monthly", "default": {"core_hours": 1000}}]}
END
}

# Prints what the controller tells alice about a job.
live() {
    local options
    read -ra options <<<"$1"
    { as alice sbatch --test-only "${options[@]}" --wrap true 2>&1 || true; } |
        sed -E '/^sbatch: Job [0-9]+ to start|^allocation failure/d; s/^sbatch: (error: )?//'
}

@test "check passes the live cluster, its installed plugins included" {
    run -0 sitepolicy check --strict
}

@test "test tells each job what the controller tells it" {
    printf '%s --explain-policy\n' "${JOBS[@]}" |
        jq -nR --arg now "$(date -Iseconds)" '{defaults: {groups: "phys", now: $now},
            cases: [inputs | {name: ., options: ., expect: {}}]}' >cases.json
    run -1 sitepolicy test --json --policy "$POLICY" cases.json
    local i told results=$output
    assert_equal "$(jq '.passed > 8 and .failed > 8' <<<"$results")" true
    for i in "${!JOBS[@]}"; do
        told=$(jq -r ".cases[$i].message" <<<"$results")
        assert_equal "${JOBS[i]}: $told" "${JOBS[i]}: $(live "${JOBS[i]} --explain-policy")"
    done
}

@test "replaying the decision log under the same policy finds the same refusals and rewrites" {
    local job log=$STATE_DIR/decisions.jsonl
    for job in "${JOBS[@]}" "-J last"; do live "$job" >/dev/null; done
    wait_for grep -q '"name":"last"' "$log"
    run -0 sitepolicy replay --json "$log"
    assert_equal "$(jq -c '[.jobs, .refused, .rewritten]' <<<"$output")" \
        "$(jq -sc '[length, (("refused", "rewritten") as $v | map(select(.verdict == $v)) | length)]' "$log")"
    assert_equal "$(jq '.rules[] | select(.rule == "gpu-only") | .audit' <<<"$output")" true

    echo '{"accounts": {"physics": {"users": "alice"}}}' >lenient.json
    run -0 sitepolicy replay --policy lenient.json --against "$POLICY" "$log"
    assert_matches "$output" "say: [0-9]+ jobs of 1 user no longer refused"
}
