# The core's gate decision, with 1,000 and with 100,000 running jobs. No daemon runs.
# shellcheck shell=bash source=test/bench/common.bash
source "$(dirname "$0")/../common.bash"

# The limits are so high that no job waits.
jq '.caps[0].max.gpus = 1e6
    | .caps += [{name: "nodes", per: "account", max: {nodes: 1e6}}]
    | .allocations = [{name: "monthly", period: "month", default: {core_hours: 1e9, gpu_hours: 1e8}}]' \
    "$TOP/conf-examples/ifml/sitepolicy.json" >policy.json
"$TOOLS/gate" policy.json "$TOP/conf-examples/ifml/slurm.conf" >figures
{ read -r _ few && read -r _ many; } <figures
result "A gate decision, with 100,000 running jobs" "under 1 µs, and as with 1,000 (within 20%)" \
    "$many ns" "$few ns" "$many < 1000 && $few < 1000 && $many <= 1.2 * $few"
