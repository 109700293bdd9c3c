# A round of sync for 10,000 accounts on 5 clusters, and the gate's decision with slices.
# shellcheck shell=bash source=test/bench/common.bash
source "$(dirname "$0")/../common.bash"
# shellcheck source=scripts/lib/centre.bash
source "$TOP/scripts/lib/centre.bash"

ACCOUNTS=10000 RUNS_EACH=50000

gate_ns() {
    jq "$1" "$TOP/conf-examples/ifml/sitepolicy.json" >policy.json
    "$TOOLS/gate" --accounts $ACCOUNTS policy.json "$TOP/conf-examples/ifml/slurm.conf" | awk 'END { print $2 }'
}

ample='.caps[0].max.gpus = 1e6 | .allocations = [{name: "monthly", default: {core_hours: 1e9}}]'
alone=$(gate_ns "$ample")
shared=$(gate_ns "$ample"' | .centre.database = "/centre.cnf" | .allocations[0].shared = true')
result "A gate decision under a shared allocation" "as under one that is not (within 20%)" \
    "$shared ns" "$alone ns" "$shared <= 1.2 * $alone"

# Nearly every account has used something on every cluster.
fill() {
    "$TOOLS/fill_ledger" --runs $RUNS_EACH --users $ACCOUNTS --accounts $ACCOUNTS --days 1 \
        "$STATE_DIR/sitepolicy.db" >/dev/null
}

# share FIGURE: each account gets so many core-hours.
share() {
    centre_policy "$(jq -n --argjson count $ACCOUNTS --argjson figure "$1" '{allocations: [
        {name: "projects", shared: true, period: "award", accounts: ([range($count) | {key: "account\(.)",
            value: {awards: [{start: "2020-01-01", end: "2099-12-31", core_hours: $figure}]}}] |
            from_entries)}]}' | sed '1d;$d')"
}

centre_start alpha beta gamma delta epsilon
on_each fill
share 1e6
centre_round 2
mapfile -t times < <(for _ in 1 2 3; do on_each timed sitepolicy sync; done)
usual=$(median "${times[@]}")
result "A round of \`sitepolicy sync\`, with $ACCOUNTS accounts on 5 clusters" "under 2 s" \
    "$(calc "$usual" 2) s" "" "$usual < 2"
share 1e7
mapfile -t times < <(on_each timed sitepolicy sync)
changed=$(median "${times[@]}")
result "The same when every figure has changed" "under 2 s" "$(calc "$changed" 2) s" "" "$changed < 2"
centre_stop
