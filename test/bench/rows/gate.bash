# The core's gate decision, with 1,000 and with 100,000 running jobs. No daemon runs.
# shellcheck shell=bash source=test/bench/common.bash
source "$(dirname "$0")/../common.bash"
# shellcheck source=test/bench/tree.bash
source "$(dirname "$0")/../tree.bash"

# The limits are so high that no job waits.
jq '.caps[0].max.gpus = 1e6
    | .caps += [{name: "nodes", per: "account", max: {nodes: 1e6}}]
    | .allocations = [{name: "monthly", period: "month", default: {core_hours: 1e9, gpu_hours: 1e8}}]' \
    "$TOP/conf-examples/ifml/sitepolicy.json" >policy.json
"$TOOLS/gate" policy.json "$TOP/conf-examples/ifml/slurm.conf" >figures
{ read -r _ few && read -r _ many; } <figures
result "A gate decision, with 100,000 running jobs" "under 1 µs, and as with 1,000 (within 20%)" \
    "$many ns" "$few ns" "$many < 1000 && $few < 1000 && $many <= 1.2 * $few"

# tree_decision ACCOUNTS YEARS: prints the nanoseconds with 100,000 running jobs.
tree_decision() {
    tree_tables "tree$1/sitepolicy.d" "$1" "$2"
    tree_policy <policy.json >"tree$1/sitepolicy.json"
    "$TOOLS/gate" --accounts "$1" "tree$1/sitepolicy.json" "$TOP/conf-examples/ifml/slurm.conf" |
        awk 'END { print $2 }'
}

few=$(tree_decision 1000 1) many=$(tree_decision 10000 10)
result "... with 10,000 accounts in four levels, ten years of awards, and members" \
    "as with 1,000 accounts and one award (within 20%)" "$many ns" "$few ns" "$many <= 1.2 * $few"
