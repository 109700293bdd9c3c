# What the plugins add to slurmctld's memory with a long queue, and whether churn makes it grow.
# shellcheck shell=bash disable=SC2119 source=test/bench/common.bash
source "$(dirname "$0")/../common.bash"

JOBS=${JOBS:-100000} USERS=10000 ACCOUNTS=2000
CHURN_USERS=100 CHURN_JOBS=2000 CHURN_ROUNDS=${CHURN_ROUNDS:-4}

# least COMMAND...: the least of what it prints over three seconds, as Slurm's buffers come and go.
least() {
    for _ in {1..10}; do "$@" && sleep 0.3; done | sort -g | sed 1q
}

resident() {
    awk '/^VmRSS/ { print $2 * 1024 }' "/proc/$(daemon_pid slurmctld)/status"
}

mb() {
    echo "$(calc "($1) / 2^20" 1) MB"
}

# with_queue PLUGINS JOB-SUBMIT-PLUGINS: prints the resident and the heap bytes.
with_queue() {
    restart_with "$1" "JobSubmitPlugins=$2"
    good_jobs "$JOBS" $USERS | queue_jobs
    echo "$(least resident) $(least probe heap)"
}

slurm_has_no_job() {
    [[ ! $(squeue --noheader --states all --format %i) ]]
}

# Jobs are queued, run, refused, changed, asked about and cancelled, and the policy is reloaded.
churn() {
    local id
    good_jobs $CHURN_JOBS $CHURN_USERS | queue_jobs
    good_jobs 200 $CHURN_USERS | awk '{ $5 = 0 } 1' | client >/dev/null 2>&1
    amend_policy ".priority.weights.age += 1"
    for id in $(squeue --noheader --states pending --format %i | sed -n 1,20p); do
        scontrol update "JobId=$id" TimeLimit=10
        sitepolicy why "$id"
        myusage --account account0
    done >/dev/null
    metric hook_calls_total >/dev/null
    cancel_all
    wait_for slurm_has_no_job
}

bench_configure
add_accounts $USERS $ACCOUNTS
slurm_conf MinJobAge=2
fill_ledger 200000 $USERS $ACCOUNTS 1
cluster_start
fill_cluster
keep_state
with_queue none probe >plain
with_queue $ALL_PLUGINS probe,sitepolicy >ours
read -r plain_resident plain_heap <plain
read -r resident heap <ours
result "Memory, with $USERS users, $ACCOUNTS accounts and $JOBS jobs" "under 64 MB" \
    "adds $(mb "$resident - $plain_resident") ($(mb "$heap - $plain_heap") of heap in use)" \
    "$(mb "$plain_resident")" "$resident - $plain_resident < 64 * 2^20"

restart_with $ALL_PLUGINS JobSubmitPlugins=probe,sitepolicy
churn # the first rounds fill caches and free lists
heaps=()
for ((round = 0; round <= CHURN_ROUNDS; round++)); do
    churn
    heaps+=("$(least probe heap)")
done
echo "Heap after each round: ${heaps[*]}"
growth=$((heaps[-1] - heaps[0]))
result "The heap, after $((CHURN_ROUNDS * CHURN_JOBS)) more jobs have come and gone" \
    "flat (under 32 bytes a job)" "$(printf %+d $((growth / 1024))) kB" "$(mb "${heaps[0]}")" \
    "$growth < 32 * $CHURN_ROUNDS * $CHURN_JOBS"
cluster_stop
