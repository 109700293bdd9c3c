# myusage, for a member and for managers, with 10,000 accounts in a tree of four levels.
# shellcheck shell=bash disable=SC2119 source=test/bench/common.bash
source "$(dirname "$0")/../common.bash"

ACCOUNTS=10000 CALLS=41 GROUP_RUNS=${GROUP_RUNS:-1000000}

# call_time USER [OPTION...]: prints the median seconds of a call of myusage.
call_time() {
    local i times=()
    for ((i = 0; i < CALLS; i++)); do times+=("$(timed as "$1" myusage "${@:2}")"); done
    median "${times[@]}"
}

bench_configure
fill_ledger "$GROUP_RUNS" $ACCOUNTS $ACCOUNTS 60
cluster_start
wait_for as alice myusage
baseline=$(call_time alice)

# Alice is a member of one account, bob manages it, and erin manages them all.
# shellcheck disable=SC2016 # jq expands these
amend_policy '
    .accounts = ([
        (range($count) | {key: "account\(.)",
            value: {users: ["user\(.)"], managers: ["user\(.)"], parent: "department\(. % 100)"}}),
        (range(100) | {key: "department\(.)", value: {parent: "faculty\(. % 10)"}}),
        (range(10) | {key: "faculty\(.)", value: {parent: "centre"}}),
        {key: "centre", value: {managers: ["erin"]}}] | from_entries)
    | .accounts.account0 += {users: ["user0", "alice"], managers: ["bob"]}
    | .allocations = [{name: "projects", period: "award", notify: {used: ["80%"], days_left: [7]},
        accounts: (.accounts | map_values({awards: [{start: $first, end: $last, core_hours: 1e12}],
                                           members: {"*": {core_hours: "25%"}}}))}]' \
    --compact-output --argjson count $ACCOUNTS \
    --arg first "$(date -d '90 days ago' +%F)" --arg last "$(date -d '90 days' +%F)"
wait_for -t 120 "as alice myusage --json | jq -e '.balances[3].core_hours.used > 0'"

member=$(call_time alice)
result "\`myusage\` with 10,000 accounts, for a member under three parents" 'under 50 ms' \
    "$(ms "$member")" "$(ms "$baseline")" "$member < 0.05"
manager=$(call_time bob --jobs)
result "... with \`--jobs\`, for the manager of one account" 'under 50 ms' "$(ms "$manager")" '' "$manager < 0.05"
all=$(CALLS=5 call_time erin --jobs)
result '... for the manager of them all, and of 10,000 users' 'under 2 s' "$(ms "$all")" '' "$all < 2"
longest=$(metric hook_longest_seconds query)
result '... the longest that any of these held the state' 'under 10 ms' "$(ms "$longest")" '' "$longest < 0.01"
cluster_stop
