# What the tests of faults share: a small cluster, and the ledger's figures beside Slurm's own.
# shellcheck shell=bash

export LEDGER=$STATE_DIR/sitepolicy.db

ONE_JOB_POLICY='{"version": 1,
  "caps": [{"name": "one-job", "per": "user", "when": {"user": ["bob"]}, "max": {"jobs": 1}}],
  "allocations": [{"name": "monthly", "period": "month", "default": {"core_hours": 10000, "gpu_hours": 10000}}]}'

# small_cluster_configure [OPTION...]: one node. Bob may run one job at a time.
small_cluster_configure() {
    cluster_configure --no-nodes "$@" || return
    slurm_conf <<'END'
DefMemPerCPU=500
NodeName=node1 Sockets=1 CoresPerSocket=16 ThreadsPerCore=1 RealMemory=65536 Gres=gpu:a100:8
PartitionName=main Nodes=node1 Default=YES DefaultTime=10:00:00
END
    echo "$ONE_JOB_POLICY" >"$POLICY"
}

# start_job USER [OPTION...]: prints the id of a job that is running.
start_job() {
    local id
    id=$(submit "$@") && wait_state RUNNING "$id" && wait_for launches_are_done && echo "$id"
}

# park_job: starts a job of bob's as $running, and parks another as $parked.
park_job() {
    # shellcheck disable=SC2034 # for the caller
    running=$(start_job bob) && parked=$(submit bob) && wait_reason "$parked" 'one-job: bob holds 1'
}

end_job() {
    scancel "$@" && wait_state CANCELLED "$@"
}

# slurm_seconds ID: from the start of a job that has ended, to its end.
slurm_seconds() {
    echo $(($(SLURM_TIME_FORMAT=%s job_field "$1" EndTime) - $(SLURM_TIME_FORMAT=%s job_field "$1" StartTime)))
}

# ledger_runs ID: prints "seconds core-seconds GPU-seconds" for each run of the job.
ledger_runs() {
    sitepolicy usage --period all --by job --json | jq -r --argjson id "$1" '.rows[] |
        select(.job_id == $id) | "\(.seconds) \(.core_hours * 3600 | round) \(.gpu_hours * 3600 | round)"'
}

# charged_as_run ID CORES GPUS: the ledger has one run of the job, just as long as Slurm says.
charged_as_run() {
    local seconds
    seconds=$(slurm_seconds "$1")
    assert_equal "$(ledger_runs "$1")" "$seconds $((seconds * $2)) $((seconds * $3))"
}

# charged_at_least ID SECONDS
charged_at_least() {
    local seconds
    read -r seconds _ < <(ledger_runs "$1") && ((seconds >= $2))
}

# books_agree USER: what is enforced is what the ledger has, and nothing is committed.
books_agree() {
    local written
    written=$(sitepolicy usage --user "$1" --json) || return
    assert_equal \
        "$(as "$1" myusage --json | jq -c '.balances[0] | [.core_hours.used, .gpu_hours.used, .core_hours.committed] | map(. + 0)')" \
        "$(jq -c '.total | [.core_hours, .gpu_hours, 0] | map(. + 0)' <<<"$written")"
}

# logs TEXT COMMAND...: runs the command, and waits for a new line with the text.
logs() {
    local before
    before=$(log_count "$1")
    "${@:2}" && wait_for log_has "$1" "$before"
}

# metric_is NAME VALUE
metric_is() {
    assert_equal "$(sitepolicy metrics | awk -v name="sitepolicy_$1" '$1 == name { print $2 }')" "$2"
}

# Waits until Slurm has saved its jobs as they now are, which it does when one is submitted.
await_state_save() {
    local mark=mark-$RANDOM
    submit root --hold --job-name "$mark" >/dev/null && wait_for grep -qs "$mark" "$STATE_DIR/job_state"
}
