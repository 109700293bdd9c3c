# What every row loads: the private cluster, jobs to submit, arithmetic, and the table's lines.
# shellcheck shell=bash

set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=scripts/lib/cluster.bash
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/cluster.bash"

TOOLS=$BUILD_DIR/test/bench
export ALL_PLUGINS=job_submit,priority,gate,spank
FIRST_UID=100000 # as in users.c
LEDGER=$STATE_DIR/sitepolicy.db
export BENCH_JOBS=$CLUSTER/work/jobs

cp "$TOOLS"/.libs/job_submit_*.so "$SITEPOLICY_PREFIX/lib/slurm"
cd "$CLUSTER/work"

## The cluster

# The ifml site, with Slurm's own scheduling intervals, and the users of users.c. Without `defer`,
# Slurm goes through the whole queue at each submission, which would hide what the plugins add.
bench_configure() {
    cluster_configure --site ifml
    slurm_conf SchedulerParameters=defer,batch_sched_delay=0 MaxJobCount=200000
    echo users:x:100: >>/etc/group
    cp "$TOOLS/.libs/libnss_bench.so" "$LD_LIBRARY_PATH/libnss_bench.so.2"
    sed 's/^passwd:/& bench/' /etc/nsswitch.conf >nsswitch.conf
    cat nsswitch.conf >/etc/nsswitch.conf
}

# amend_policy FILTER [JQ-OPTION...]
amend_policy() {
    jq "${@:2}" "$1" "$POLICY" >policy.new
    set_policy <policy.new
}

# add_accounts USERS ACCOUNTS: spreads the users over account0, account1..., with ample hours.
add_accounts() {
    # shellcheck disable=SC2016 # jq expands these
    amend_policy '
        .accounts = ([range($accounts) | {key: "account\(.)",
            value: {users: [range(.; $users; $accounts) | "user\(.)"]}}] | from_entries)
        | .accounts.staff = {users: ["root", "alice", "bob", "erin"]}
        | .allocations = [{name: "monthly", period: "month",
            default: {core_hours: 1e9, gpu_hours: 1e8}}]' --argjson users "$1" --argjson accounts "$2"
}

# fill_ledger RUNS USERS ACCOUNTS DAYS: adds generated runs of the last so many days.
fill_ledger() {
    "$TOOLS/fill_ledger" --runs "$1" --users "$2" --accounts "$3" --days "$4" "$LEDGER" >&2
    chown slurm: "$LEDGER"
}

# Starts a job that takes every node, so that all later ones stay in the queue.
fill_cluster() {
    wait_state RUNNING "$(submit erin -N 3 -n 3 --exclusive --mem=1G -t 3-0 2>/dev/null)"
}

# Stops the controller, and keeps its state for restart_with.
keep_state() {
    controller_stop
    cp -a "$STATE_DIR" kept
}

# restart_with PLUGINS [LINE...]: starts the controller from the kept state, with these lines.
restart_with() {
    controller_stop
    find "$STATE_DIR" -mindepth 1 -delete
    cp -a kept/. "$STATE_DIR"
    use_plugins "$1"
    (($# == 1)) || slurm_conf "${@:2}"
    controller_start
    wait_for nodes_are_up
}

# probe NAME: prints the result of an errand of probe.c, which must be among the JobSubmitPlugins.
probe() {
    local before
    before=$(log_count "probe: $1")
    sbatch --test-only --job-name "$1" --wrap true 2>/dev/null || true
    wait_for -t 300 log_has "probe: $1" "$before"
    sed -n "s/.*probe: $1 //p" "$CONTROLLER_LOG" | tail -n 1
}

# metric NAME [HOOK]: prints its values.
metric() {
    sitepolicy metrics --json | jq --arg name "sitepolicy_$1" --arg hook "${2-}" \
        '.metrics[] | select(.name == $name).samples[] | select($hook == "" or .labels.hook == $hook).value'
}

## Jobs

client() {
    "$TOOLS/client" "$@"
}

# good_jobs COUNT USERS: prints lines for the client, of varied jobs that ifml accepts in silence.
good_jobs() {
    seq 0 $(($1 - 1)) | awk -v first=$FIRST_UID -v users="$2" \
        '{ print first + $1 % users, 30 + $1 % 97 * 40, 1, 1 + $1 % 13, 4096 * (1 + $1 % 11), $1 % 7 % 5, 0 }'
}

# submit_all [CLIENT-OPTION...] <JOBS: prints the seconds that it took. A refusal is a failure.
# shellcheck disable=SC2120
submit_all() {
    local refused seconds
    client "$@" >"submitted.$BASHPID"
    read -r _ refused seconds <"submitted.$BASHPID"
    ((refused == 0)) || fail "$refused jobs were refused." "$(tail -n 5 "$CONTROLLER_LOG")"
    echo "$seconds"
}

# queue_jobs <JOBS: has the probe submit them.
queue_jobs() {
    cat >"$BENCH_JOBS"
    (($(probe load) == $(wc -l <"$BENCH_JOBS"))) || fail "Not all jobs were queued." "$(tail -n 5 "$CONTROLLER_LOG")"
}

## Figures

# calc EXPRESSION [DECIMALS]
calc() {
    awk "BEGIN { printf \"%.${2:-6}f\n\", ($1) }"
}

# median NUMBER...
median() {
    printf '%s\n' "$@" | sort -g |
        awk '{ at[NR] = $1 } END { print (at[int((NR + 1) / 2)] + at[int(NR / 2) + 1]) / 2 }'
}

# largest NUMBER...
largest() {
    printf '%s\n' "$@" | sort -g | tail -n 1
}

# ms SECONDS
ms() {
    echo "$(calc "$1 * 1000" 0) ms"
}

# timed COMMAND...: prints the seconds that it takes, in place of its output.
timed() {
    local start=$EPOCHREALTIME end
    "$@" >/dev/null
    end=$EPOCHREALTIME
    calc "$end - $start"
}

# result WORK TARGET FIGURE BASELINE CONDITION: adds a line to the table.
result() {
    local verdict='**not met**'
    [[ $(calc "$5" 0) == 0 ]] || verdict=met
    echo "| $1 | $2 | $3 | $4 | $verdict |" | tee -a "$RESULTS"
}
