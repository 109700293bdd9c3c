# Another user's myusage, and the controller's locks, while many callers ask `why` without a pause.
# shellcheck shell=bash disable=SC2119 source=test/bench/common.bash
source "$(dirname "$0")/../common.bash"

JOBS=${JOBS:-30000} CALLERS=200 TRIALS=10

# flood [CALLERS-OPTION...]: alice's callers ask until the file `flooding` goes.
flood() {
    touch flooding
    : >answers
    as alice ./callers --count $CALLERS "$@" $((JOBS / 2)) flooding >>answers &
    flooder=$!
    wait_for -t 120 "((\$(wc -l <answers) >= $CALLERS))"
}

# Prints the seconds that the slowest of bob's calls takes, and ends the flood.
slowest_myusage() {
    local trial times=()
    for ((trial = 0; trial < TRIALS; trial++)); do
        times+=("$(timed as bob myusage)")
        sleep 0.2
    done
    rm flooding
    echo "myusage took ${times[*]}" >&2
    largest "${times[@]}"
}

install "$TOOLS/callers" . # where alice can reach it
bench_configure
slurm_conf JobSubmitPlugins=probe,sitepolicy
cluster_start
fill_cluster
good_jobs "$JOBS" 1000 | queue_jobs

flood --ping
baseline=$(slowest_myusage)
wait $flooder

held=$(metric hook_seconds_total query) began=$EPOCHREALTIME
flood
figure=$(slowest_myusage)
wait $flooder
seconds=$(calc "$EPOCHREALTIME - $began")
share=$(calc "100 * ($(metric hook_seconds_total query) - $held) / $seconds" 1)
result "Another user's \`myusage\`, while $CALLERS callers ask \`why\` of $JOBS queued jobs" \
    'under 1 s' "$(ms "$figure") at worst" "$(ms "$baseline")" "$figure < 1"
result '... the share of the time for which those questions hold a lock' 'at most 10%' \
    "$share%, for $(calc "$(wc -l <answers) / $seconds" 0) answers a second" '' "$share <= 10"
cluster_stop
