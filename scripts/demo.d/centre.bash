# The demo of a centre: one award, spent from two clusters. Everything after a prompt is really run.
# shellcheck shell=bash
set -euo pipefail
trap 'exit 130' INT
# shellcheck source=scripts/lib/cluster.bash
source "$(dirname "$0")/../lib/cluster.bash"
# shellcheck source=scripts/lib/centre.bash
source "$TOP/scripts/lib/centre.bash"
# shellcheck source=scripts/demo.d/show.bash
source "$TOP/scripts/demo.d/show.bash"

# at CLUSTER: the commands that follow are run there.
at() {
    use_cluster "$1"
    cd "$CLUSTER/work"
    export DEMO_HOST=@$1
}

sync_on() {
    local name
    for name; do
        at "$name"
        show root "sitepolicy sync"
    done
}

clock_enable '2027-01-15 09:00'
centre_start north south
centre_policy '"accounts": {"physics": {"users": ["alice", "bob"]}},
 "allocations": [{"name": "projects", "shared": true, "period": "award", "accounts": {
   "physics": {"awards": [{"start": "2027-01-01", "end": "2027-12-31", "core_hours": 1000}]}}}]'

heading "Two private clusters, north and south, with one award of 1,000 core-hours"
at north
show root "cat $POLICY"
say "Each takes a slice. A service would do this every 30 seconds."
sync_on north south

heading "1. A job that fits its cluster's slice starts at once"
at north
show alice "sbatch -n 30 -t 11:00:00 --wrap 'sleep infinity'"
first=$last
wait_state RUNNING "$first"
say "Ten hours pass, and alice ends it."
centre_clock_advance 10h
show alice "scancel $first"
wait_state CANCELLED "$first"
sync_on north south

heading "2. One cluster can spend all that is left"
show bob "sbatch -n 60 -t 11:30:00 --wrap 'sleep infinity'"
second=$last
wait_reason "$second" 'waits for a sync'
show bob "sitepolicy why $second | sed '/^\$/,\$d'"
sync_on south north south
wait_state RUNNING "$second"
show bob "squeue -o '%.5i %8u %8T %N'"

heading "3. Then the other has none"
sync_on south north
show alice "sbatch -n 30 -t 1:00:00 --wrap 'sleep infinity'"
wait_reason "$last" 'core-hours available'
show alice "squeue -h -o %r"
show alice myusage

heading "4. One report for the centre"
say "Eleven hours pass, and bob ends his job."
centre_clock_advance 11h
at south
show bob "scancel $second"
wait_state CANCELLED "$second"
sync_on south
show root "sitepolicy usage --centre --by cluster,user"
show root "sitepolicy usage --centre --awards"

centre_stop
say "The clusters are gone. docs/centre.md says how to set this up."
