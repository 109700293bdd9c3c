# `sitepolicy replay` on a year of made-up jobs, of 5,000 users in 1,000 accounts. No daemon runs.
# shellcheck shell=bash source=test/bench/common.bash
source "$(dirname "$0")/../common.bash"

JOBS=${JOBS:-1000000}

# measure FILE WORK
measure() {
    local seconds kilobytes
    /usr/bin/time --format '%e %M' --output used \
        sitepolicy replay --policy sitepolicy.json --slurm-conf slurm.conf "$1" >report
    grep "^Replayed $JOBS " report || fail "$(<report)"
    read -r seconds kilobytes <used
    result "$2" "under 30 s and 200 MB" "$(calc "$seconds" 1) s, $((kilobytes / 1024)) MB" "" \
        "$seconds < 30 && $kilobytes < 200 * 1024"
}

cat >slurm.conf <<'END'
AccountingStorageEnforce=associations
NodeName=c[1-100] CPUs=64 RealMemory=262144
NodeName=g[1-10] CPUs=64 RealMemory=524288 Gres=gpu:h200:8
PartitionName=cpu Nodes=c[1-100] Default=YES
PartitionName=gpu Nodes=g[1-10]
END
cat >sitepolicy.json <<'END'
{"rules": [{"name": "slices", "when": {"mig": true}, "route": "gpu"},
           {"name": "say", "require": ["time", "memory", "cpus"]},
           {"name": "days", "max": {"time": "3-0"}},
           {"name": "gpu-only", "when": {"partition": "gpu"}, "require": ["gpus"]}],
 "caps": [{"name": "eight", "max": {"gpus": 8}}],
 "allocations": [{"name": "monthly", "default": {"core_hours": 3500, "gpu_hours": 2000}}]}
END

awk -v jobs="$JOBS" 'BEGIN {
    srand(1)
    split("12:00:00 1-00:00:00 3-12:00:00", limits)
    split("720 1440 5040", minutes)
    print "JobID|User|Account|Partition|Submit|Start|End|Timelimit|ReqTRES|AllocTRES|WorkDir|JobName" >"sacct"
    for (id = 1; id <= jobs; id++) {
        user = int(rand() * 5000); cpus = 2 ^ int(rand() * 6); gpus = int(rand() * 2); limit = 1 + int(rand() * 3)
        at = 1798761600 + id * 31536000 / jobs; partition = gpus ? "gpu" : "cpu"
        tres = sprintf("cpu=%d,%smem=%dG,node=1", cpus, gpus ? "gres/gpu=1," : "", 2 * cpus)
        printf "%d|u%d|a%d|%s|%d|%d|%d|%s|%s|%s|/home/u%d|job\n", id, user, user % 1000, partition,
            at, at + 60, at + 60 + rand() * 30000, limits[limit], tres, tres, user >"sacct"
        printf "{\"time\":%d,\"verdict\":\"refused\",\"user\":\"u%d\",\"uid\":%d,\"groups\":[\"staff\"]," \
            "\"default_account\":\"a%d\",\"asked\":{\"name\":\"job\",\"work_dir\":\"/home/u%d\",\"time\":%d," \
            "\"tasks\":%d,\"memory_per_node\":%d},\"findings\":[{\"kind\":\"refusal\",\"rule\":\"old\"," \
            "\"audit\":false,\"text\":\"This job names no account. Add --account.\"}]}\n",
            at, user, user, user % 1000, user, minutes[limit], cpus, 2048 * cpus >"log"
    }
}'

measure sacct "\`sitepolicy replay\` of $JOBS jobs from sacct"
measure log "... from the decision log"
