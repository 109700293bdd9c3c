# The CPU time of one submission under ifml's rules: in the policy, as hooks, and in job_submit/lua.
# shellcheck shell=bash disable=SC2119 source=test/bench/common.bash
source "$(dirname "$0")/../common.bash"

JOBS=1000 USERS=50 ROUNDS=3 LONG_QUEUE=10000
export BENCH_TIMES=$CLUSTER/log/times BENCH_PLUGIN

# Of each twenty jobs, one is refused for its memory, one for its time, and one gets the warning.
mixed_jobs() {
    good_jobs $JOBS $USERS | awk 'NR % 20 == 5 { $5 = 0 } NR % 20 == 10 { $2 = 5760 } NR % 20 == 15 { $3 = 2 } 1'
}

# Prints lines of a user and sbatch's options.
cases() {
    jq -r '.cases[] | "\(.user // "alice") \(.options)"' "$TOP/conf-examples/ifml/cases.json"
    printf 'alice -t 60 --mem=4G %s\n' '-N 2 -n 2 --gpus=9' '-N 2 -n 2 --gpus=8' '-N 2 -n 9 --gpus-per-task=1' \
        '-N 3 -c 1 --gpus-per-node=a40:3' '-c 1 --gres=gpu' '-N 2 -c 1 --exclusive' '-c 1 --exclusive' \
        '--ntasks-per-node=2' '--gpus=1 --cpus-per-gpu=4'
    printf 'alice -t 60 -c 1 %s\n' --mem-per-cpu=1G '--gpus=1 --mem-per-gpu=1G'
}

# Prints whether each case is accepted, with the first rule that refuses it, or else the warning.
verdicts() {
    local user options output
    while read -r user options; do
        # shellcheck disable=SC2086 # several options
        if output=$(as "$user" sbatch --test-only $options --wrap true 2>&1); then
            echo "$user $options: accepted, $(grep -c 'should use one node' <<<"$output") warnings"
        else
            echo "$user $options: refused by $(grep -o '\[[a-z-]*\]' <<<"$output" | grep -v one-node | sed 1q)"
        fi
    done < <(cases)
}

# record FILE COMMAND...: submits the mixed jobs by that command, and adds their mean microseconds
# to the file.
record() {
    : >"$BENCH_TIMES"
    mixed_jobs | "${@:2}" >/dev/null 2>&1
    awk '{ sum += $1 } END { print sum / NR / 1000 }' "$BENCH_TIMES" >>"$1"
    echo "$1: $(tail -n 1 "$1") µs"
}

in_a_loop() {
    cat >"$BENCH_JOBS"
    probe load
}

# measure stock|policy|hooks
measure() {
    local site=$TOP/conf-examples/ifml
    [[ $1 != hooks ]] || site=$TOP/test/bench/hooks
    BENCH_PLUGIN=job_submit/sitepolicy
    [[ $1 != stock ]] || BENCH_PLUGIN=job_submit/lua
    controller_stop
    rm -rf "$CONF_DIR"/sitepolicy.*
    cp -R "$site"/sitepolicy.* "$CONF_DIR"
    restart_with none JobSubmitPlugins=probe,stopwatch
    [[ -e $1.verdicts ]] || verdicts >"$1.verdicts"
    good_jobs $USERS $USERS | queue_jobs

    record "$1.short" client
    cut -d ' ' -f 2- "$BENCH_TIMES" | cat "$1.verdicts" - >"$1.all"
    diff stock.all "$1.all" || fail "job_submit/lua (<) and the $1 (>) give different verdicts."
    record "$1.loop" in_a_loop
    good_jobs $((LONG_QUEUE - 2 * JOBS)) $USERS | queue_jobs
    record "$1.long" client
}

# The least that any plugin costs: Slurm's own require_timelimit makes two comparisons.
measure_floor() {
    BENCH_PLUGIN=job_submit/require_timelimit
    restart_with none JobSubmitPlugins=stopwatch
    record floor client
}

# report policy|hooks TARGET short|long|loop WORK
report() {
    local ours stock
    # shellcheck disable=SC2046 # one argument for each
    ours=$(median $(<"$1.$3")) stock=$(median $(<"stock.$3"))
    result "$4" "at most $2 of job_submit/lua" "$(calc "$ours" 1) µs: $(calc "$ours / $stock" 2) of it" \
        "$(calc "$stock" 1) µs" "$ours <= $2 * $stock"
}

bench_configure
cp "$TOP/test/bench/job_submit.lua" "$CONF_DIR"
install -o slurm -m 644 /dev/null "$BENCH_TIMES"
cluster_start
fill_cluster
keep_state
for ((round = 0; round < ROUNDS; round++)); do
    for name in stock policy hooks; do measure $name; done
done
measure_floor
echo "All three agree on $(wc -l <stock.verdicts) cases, of which $(grep -c refused stock.verdicts)" \
    "are refused, and on $JOBS jobs, of which $(grep -c '^1' stock.all) are."
report policy 0.5 short "CPU for a submission under the ifml policy"
report policy 0.5 long "... with 10,000 jobs in the queue"
report policy 0.5 loop "... submitted from inside slurmctld, on one thread"
report hooks 1.0 short "The same rules as Lua hooks"
report hooks 1.0 long "... with 10,000 jobs in the queue"
report hooks 1.0 loop "... submitted from inside slurmctld, on one thread"
cluster_stop
