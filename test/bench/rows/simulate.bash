# One run of `sitepolicy simulate` on made-up jobs, under a cap, an allocation and fairshare. No daemon runs.
# shellcheck shell=bash source=test/bench/common.bash
source "$(dirname "$0")/../common.bash"

JOBS=${JOBS:-1000000}
GIVE_UP=${GIVE_UP:-720} # seconds for one run, so that the row ends within the time that it is given

# generate JOBS DAYS USERS PARTITIONS
generate() {
    awk -v seed=1 -v jobs="$1" -v days="$2" -v users="$3" -v accounts=$(($3 / 5)) -v arrays=0.01 \
        -v partitions="$4" -f "$TOP/scripts/lib/workload.awk" >jobs.txt
}

# measure WORK TARGET SECONDS [MEGABYTES]
measure() {
    local seconds kilobytes status=0
    /usr/bin/time --format '%e %M' --output used timeout "$GIVE_UP" sitepolicy simulate jobs.txt --seeds 0 --json \
        --policy sitepolicy.json --slurm-conf slurm.conf >report || status=$?
    if ((status == 124)); then
        result "$1" "$2" "stopped after $GIVE_UP s" "" 0
        return
    fi
    ((status == 0)) || fail "The simulation failed."
    jq --compact-output '.candidate | del(.not_run, .runs_out)' report
    jq --raw-output '.caveats[] | select(startswith("To save time"))' report
    jq --exit-status --argjson jobs $(($(wc -l <jobs.txt) - 1)) \
        '.candidate | .jobs == $jobs and .refused + .never_started == 0' report >/dev/null || fail "Not all jobs ran."
    read -r seconds kilobytes <used
    result "$1" "$2" "$(calc "$seconds" 1) s, $((kilobytes / 1024)) MB" "" \
        "$seconds < $3 && $kilobytes < ${4:-1e9} * 1024"
}

cat >sitepolicy.json <<'END'
{"timezone": "UTC",
 "rules": [{"name": "say", "require": ["time", "memory"]}],
 "caps": [{"name": "fair", "per": "user", "max": {"cpus": 4096, "gpus": 32}, "order": "priority"}],
 "allocations": [{"name": "monthly", "default": {"core_hours": 2000000}}],
 "priority": {"weights": {"fairshare": 10000, "age": 2000}}}
END

cat >slurm.conf <<'END'
SchedulerParameters=bf_window=4320
NodeName=n[001-100] CPUs=1 RealMemory=4096
PartitionName=main Nodes=n[001-100] Default=YES
END
generate 28481 340 200 main:1:0.7:100:64:1:2048
measure "\`sitepolicy simulate\`, one run: the 28,481 jobs of a 100-node year" "under 2 s" 2

cat >slurm.conf <<'END'
SchedulerParameters=bf_window=4320
GresTypes=gpu
NodeName=c[001-900] CPUs=64 RealMemory=256000
NodeName=g[001-100] CPUs=64 RealMemory=512000 Gres=gpu:a100:4
PartitionName=cpu Nodes=c[001-900] Default=YES
PartitionName=gpu Nodes=g[001-100]
END
# thousand_nodes LOAD
thousand_nodes() {
    generate "$JOBS" $((JOBS * 365 / 1000000)) 2000 "cpu:0.85:$1:900:64:64:256000 gpu:0.15:$1:100:8:64:512000:4:a100"
}
thousand_nodes 0.75
measure "... $JOBS jobs on 1,000 nodes" "under 2 minutes and 1 GB" 120 1024
thousand_nodes 1.1
measure "... congested: they ask for 110% of the nodes' time" "under 10 minutes" 600
