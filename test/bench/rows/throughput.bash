# Submissions a second with all plugins loaded, against none, in pairs of runs.
# shellcheck shell=bash disable=SC2119 source=test/bench/common.bash
source "$(dirname "$0")/../common.bash"

JOBS=1500 USERS=50 PAIRS=11

# rate PLUGINS
rate() {
    local seconds
    restart_with "$1"
    good_jobs $USERS $USERS | submit_all >/dev/null
    seconds=$(good_jobs $JOBS $USERS | submit_all)
    calc "$JOBS / $seconds" 0
}

bench_configure
cluster_start
fill_cluster
keep_state
ours=() plain=() ratios=()
for ((pair = 0; pair < PAIRS; pair++)); do
    ((pair % 2)) || plain+=("$(rate none)")
    ours+=("$(rate $ALL_PLUGINS)")
    ((pair % 2 == 0)) || plain+=("$(rate none)")
    ratios+=("$(calc "${ours[pair]} / ${plain[pair]}" 3)")
    echo "${ours[pair]} a second, against ${plain[pair]}: ${ratios[pair]}"
done
ratio=$(median "${ratios[@]}")
result "Submissions a second, all plugins loaded" "at least 0.95 of no plugins" \
    "$(median "${ours[@]}"): $ratio" "$(median "${plain[@]}")" "$ratio >= 0.95"
cluster_stop
