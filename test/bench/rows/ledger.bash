# A ledger of ten million runs, against an empty one: start-up, myusage, and a year's report.
# shellcheck shell=bash disable=SC2119 source=test/bench/common.bash
source "$(dirname "$0")/../common.bash"
# shellcheck source=test/bench/tree.bash
source "$(dirname "$0")/../tree.bash"

USERS=2000 ACCOUNTS=400 # as fill_ledger has them
STARTS=5 CALLS=41

balance_is_known() {
    myusage --json --account account0 2>/dev/null | jq -e '.balances[0].core_hours.used >= 0' >/dev/null
}

start_until_known() {
    local deadline=$((SECONDS + 120))
    controller_start
    until balance_is_known; do
        ((SECONDS < deadline)) || fail "The controller does not know the balance."
    done
}

# Prints the seconds from the controller's start until it knows the balances.
start_up() {
    controller_stop
    timed start_until_known
}

# repeat COUNT COMMAND...: prints the median of what it prints.
repeat() {
    local i figures=()
    for ((i = 0; i < $1; i++)); do figures+=("$("${@:2}")"); done
    median "${figures[@]}"
}

# Prints the seconds until a job starts, and ends it, so that the ledger has a run to take.
start_job() {
    submit_all --await <<<"$FIRST_UID 60 1 1 1024 0 0"
    cancel_all
}

bench_configure
add_accounts $USERS $ACCOUNTS
cluster_start
empty_start=$(repeat $STARTS start_up)
empty_call=$(repeat $CALLS timed myusage --account account0)

controller_stop
install -o slurm -m 600 "$FULL_LEDGER" "$LEDGER"
du -h "$LEDGER"
first_start=$(start_up)
full_start=$(repeat $STARTS start_up)
result "A ledger of $RUNS runs: start-up, until balances are known" "adds under 1 s" \
    "$(calc "$full_start" 2) s" "$(calc "$empty_start" 2) s" "$full_start - $empty_start < 1"
result "... the first time, when it has no totals yet" "adds under 1 s" \
    "$(calc "$first_start" 2) s" "$(calc "$empty_start" 2) s" "$first_start - $empty_start < 1"
full_call=$(repeat $CALLS timed myusage --account account0)
result "\`myusage\` with that ledger" "under 50 ms" "$(ms "$full_call")" "$(ms "$empty_call")" "$full_call < 0.05"

wait_for nodes_are_up
idle=() busy=()
start_job >/dev/null
while ((${#idle[@]} < 5)); do idle+=("$(start_job)"); done
timed sitepolicy usage --by user --start "$(date -d '1 year ago' +%F)" >report.seconds &
report=$!
while kill -0 $report 2>/dev/null; do busy+=("$(start_job)"); done
wait $report
[[ $(metric ledger_ok) == 1 ]] || fail "The report made the ledger fail."
worst=$(largest "${busy[@]}") plain=$(largest "${idle[@]}")
result "The slowest start of a job during a year's report" "no stall (within 0.25 s)" \
    "$(calc "$worst" 2) s, of ${#busy[@]} jobs in $(calc "$(<report.seconds)" 0) s" "$(calc "$plain" 2) s" \
    "$worst <= $plain + 0.25"

tree_tables "$CONF_DIR/sitepolicy.d" 10000 3
tree_policy <"$POLICY" >policy.new
controller_stop
cp policy.new "$POLICY"
first_start=$(start_up)
full_start=$(repeat $STARTS start_up)
result "That ledger under 10,000 accounts in four levels, with awards and members: start-up" "adds under 1 s" \
    "$(calc "$full_start" 2) s; the first time $(calc "$first_start" 0) s" "$(calc "$empty_start" 2) s" \
    "$full_start - $empty_start < 1"
full_call=$(repeat $CALLS timed myusage --account account0)
result "... \`myusage\`" "under 50 ms" "$(ms "$full_call")" "$(ms "$empty_call")" "$full_call < 0.05"
cluster_stop
