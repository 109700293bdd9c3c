# The priority refresh of a long queue, against multifactor's pass over the same queue.
# shellcheck shell=bash disable=SC2119 source=test/bench/common.bash
source "$(dirname "$0")/../common.bash"

JOBS=${JOBS:-100000} USERS=5000 ACCOUNTS=1000 PASSES=5

# Prints the priorities of the queue's first and last jobs.
priorities() {
    job_field 2 PriorityLong
    job_field $((JOBS + 1)) PriorityLong
}

# Waits for a refresh to end, and prints its seconds.
next_refresh() {
    local last
    last=$(metric priority_refresh_seconds)
    wait_for -t 60 "sleep 0.5 && [[ \$(metric priority_refresh_seconds) != $last ]]"
    metric priority_refresh_seconds
}

# measure WORK AGE-WEIGHT CHANGES: CHANGES says whether the priorities must change in a pass.
measure() {
    local pass before changed=no ours=() stock=() first figure baseline
    amend_policy ".priority.weights.age = $2"
    first=$(next_refresh)
    next_refresh >/dev/null
    before=$(priorities)
    for ((pass = 0; pass < PASSES; pass++)); do
        ours+=("$(next_refresh)")
        stock+=("$(probe stock-pass)")
    done
    [[ $(priorities) == "$before" ]] || changed=yes
    [[ $changed == "$3" ]] || fail "Did the priorities change? $changed, but expected $3."
    echo "First pass under a new policy: $first s. Then ${ours[*]}; multifactor ${stock[*]}"
    figure=$(median "${ours[@]}") baseline=$(median "${stock[@]}")
    result "$1" "at most 1.5 times multifactor's pass" \
        "$(ms "$figure"): $(calc "$figure / $baseline" 2) times" "$(ms "$baseline")" \
        "$figure <= 1.5 * $baseline"
    stock_passes+=("${stock[@]}")
}

bench_configure
slurm_conf JobSubmitPlugins=probe,sitepolicy
add_accounts $USERS $ACCOUNTS
amend_policy '.priority += {interval: 2, max_age: "1-00:00:00", weights:
    {fairshare: 10000, job_count: 2000, allocation: 1000, age: 1000, size: 500, time: 500}}'
fill_ledger 100000 $USERS $ACCOUNTS 1
cluster_start
fill_cluster
echo "Queued $JOBS jobs in $(good_jobs "$JOBS" $USERS | timed queue_jobs) s"

stock_passes=()
# At this weight, a job's age earns it over ten points a second.
measure "Refreshing $JOBS queued jobs of $USERS users: all change" 1000000 yes
measure "... when none changes" 0 no
sitepolicy metrics | grep ^sitepolicy_hook_
# shellcheck disable=SC2046 # one argument for each
longest=$(largest $(metric hook_longest_seconds))
result "The longest hold of a lock, from the first submission on" "at most 20 ms" \
    "$(calc "$longest * 1000" 1) ms" "$(ms "$(median "${stock_passes[@]}")")" "$longest <= 0.020"
cluster_stop
