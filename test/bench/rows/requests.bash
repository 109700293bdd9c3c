# What the plugins add to one request that touches many jobs, under hooks that are as slow as the
# default limit lets them be.
# shellcheck shell=bash disable=SC2119 source=test/bench/common.bash
source "$(dirname "$0")/../common.bash"

TASKS=${TASKS:-10000} COMPONENTS=100 ROUNDS=${ROUNDS:-3}
REQUESTS=(split hold release update requeue heterogeneous)
declare -A WORK=(
    [split]="Releasing $TASKS array tasks, which splits them off, under slow hooks"
    [hold]='... holding them'
    [release]='... releasing them again'
    [update]='... changing their time limit'
    [requeue]='... requeueing them'
    [heterogeneous]="... submitting a heterogeneous job of $COMPONENTS components"
)
JOB=(--time 60 --ntasks 1 --mem 1G --gres gpu:1)

# Prints the seconds that the plugins have spent on Slurm's own threads so far.
time_in_hooks() {
    sitepolicy metrics --json | jq '[.metrics[] | select(.name == "sitepolicy_hook_seconds_total")
        | .samples[] | select(.labels.hook | IN("submit", "priority", "gate", "run")).value] | add'
}

# measure NAME COMMAND...: adds to the files SIDE.NAME.whole and, with the plugins, SIDE.NAME.added.
measure() {
    local before
    [[ $side == stock ]] || before=$(time_in_hooks)
    timed as alice "${@:2}" >>"$side.$1.whole"
    [[ $side == stock ]] || calc "$(time_in_hooks) - $before" >>"$side.$1.added"
}

all_are_scored() {
    sleep 0.5
    [[ $(squeue --noheader --user alice --format %Q | sort -n | sed -n 1p) -gt 1 ]]
}

round() {
    local id components=("${JOB[@]}") component
    id=$(submit alice --hold --array "0-$TASKS" "${JOB[@]}")
    measure split scontrol release "${id}_[1-$TASKS]"
    measure hold scontrol hold "$id"
    measure release scontrol release "$id"
    [[ $side == stock ]] || timed wait_for -t 120 all_are_scored >>scored
    measure update scontrol update "job=$id" TimeLimit=50
    scancel "$id"
    measure requeue scontrol requeue "${id}_[1-$TASKS]"
    for ((component = 1; component < COMPONENTS; component++)); do
        components+=(: "${JOB[@]}")
    done
    # The plugins refuse it, for lack of time.
    measure heterogeneous sh -c 'sbatch --hold --wrap true "$@" 2>&1 || true' sh "${components[@]}"
}

bench_configure
slurm_conf MaxArraySize=$((TASKS + 1))
# Each hook is stopped at its limit and skipped, so it takes as long on any machine.
amend_policy '.lua = {on_error: "skip", time_limit_ms: 15}'
cat >"$CONF_DIR/sitepolicy.d/slow.lua" <<'END'
local policy = require "sitepolicy"
local function spin() while true do end end
policy.on_submit("slow-check", spin)
policy.on_priority("slow-points", spin)
END
cluster_start
fill_cluster
keep_state
longest=0
for ((count = 0; count < ROUNDS; count++)); do
    side=stock
    restart_with none
    round
    side=ours
    restart_with "$ALL_PLUGINS"
    round
    # The tasks are queued now, and have yet to be scored.
    controller_restart
    wait_for -t 120 all_are_scored
    controller_reconfigure
    # shellcheck disable=SC2046 # one argument for each
    longest=$(largest "$longest" $(metric hook_longest_seconds))
done

# shellcheck disable=SC2046 # one argument for each
for request in "${REQUESTS[@]}"; do
    added=$(median $(<"ours.$request.added"))
    result "${WORK[$request]}" 'adds at most 100 ms' \
        "adds $(ms "$added"); $(ms "$(median $(<"ours.$request.whole"))") in all" \
        "$(ms "$(median $(<"stock.$request.whole"))")" "$added <= 0.1"
done
echo "Seconds until all released tasks had their points: $(xargs <scored)"
result '... the longest hold of a lock after a restart and a reconfigure' 'at most 100 ms' \
    "$(ms "$longest")" '' "$longest <= 0.1"
cluster_stop
