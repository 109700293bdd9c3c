# `sitepolicy check` on large policies, and the controller's loading them. The baseline is a tenth
# of the input.
# shellcheck shell=bash source=test/bench/common.bash
source "$(dirname "$0")/../common.bash"

# accounts COUNT: each with a member, who has it as a default, and figures for one in five.
accounts() {
    jq -cn --argjson count "$1" '[range($count)] | {
        accounts: (map({key: "a\(.)", value: {users: "user\(.)"}}) | from_entries),
        default_accounts: (map({key: "user\(.)", value: "a\(.)"}) | from_entries),
        allocations: [{name: "monthly", default: {core_hours: 1000},
            accounts: (map(select(. % 5 == 0) | {key: "a\(.)", value: {core_hours: 9}}) | from_entries)}]}'
}

# rules COUNT: each of 150 globs, of which only the last is its own.
rules() {
    jq -cn --argjson count "$1" '{rules: [range($count) | {name: "r\(.)",
        when: {name: ([range(149) | "job\(.)-*"] + ["own\(.)-*"])},
        default: {time: 60}, min: {cpus: 1}, max: {cpus: 64}}]}'
}

# measure GENERATOR COUNT WORK
measure() {
    local small large held checked
    "$1" $(($2 / 10)) >small.json
    "$1" "$2" >large.json
    small=$(timed sitepolicy check small.json 2>/dev/null)
    large=$(timed sitepolicy check large.json 2>/dev/null)
    result "\`sitepolicy check\` of $3" "under 15 times the baseline" "$(ms "$large")" \
        "$(ms "$small") for a tenth" "$large < 15 * $small"

    checked=$(log_count 'check: done')
    large=$(timed set_policy <large.json)
    wait_for log_has 'check: done' "$checked"
    held=$(metric hook_longest_seconds upkeep)
    result "... from saving it to its being in force" "under 5 s, and the state held under 100 ms" \
        "$(ms "$large"); held $(ms "$held")" "" "$large < 5 && $held < 0.1"
}

bench_configure
# shellcheck disable=SC2119
cluster_start
wait_for log_has 'check: done'
measure accounts 50000 "50,000 accounts"
measure rules 1000 "1,000 rules of 150 globs"
