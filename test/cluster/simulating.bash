# What the tests of sitepolicy simulate share: a small cluster, and jobs with their times in minutes.
# shellcheck shell=bash

ORIGIN=1801353600 # 2027-01-31, a day before a month ends

setup() {
    test_setup
    cat >slurm.conf <<'END'
GresTypes=gpu
NodeName=c[1-2] CPUs=8 RealMemory=10000
NodeName=g1 CPUs=8 RealMemory=10000 Gres=gpu:a100:2,gpu:v100:2
PartitionName=cpu Nodes=c[1-2] Default=YES
PartitionName=gpu Nodes=g1
END
    policy ''
    echo 'JobID|User|Account|Partition|Reservation|State|Submit|Eligible|ElapsedRaw|TimelimitRaw|ReqTRES|AllocTRES' >jobs.txt
}

# policy [SECTIONS]
policy() {
    echo "{\"timezone\": \"UTC\"${1:+, $1}}" >sitepolicy.json
}

# job ID USER SUBMIT RUN LIMIT [NAME=VALUE...]: adds a job. The figures are for each of its nodes.
job() {
    local account=$2 partition=cpu reservation='' state=COMPLETED eligible=$3 nodes=1 cpus=8 given='' memory=100 gpus=''
    (($# == 5)) || local "${@:6}"
    local rest="mem=$((memory * nodes))M,node=$nodes${gpus:+,gres/gpu=${gpus#*=},gres/gpu:$gpus}"
    printf '%s|' "$1" "$2" "$account" "$partition" "$reservation" "$state" $((ORIGIN + $3 * 60)) \
        $((ORIGIN + eligible * 60)) $(($4 * 60)) "$5" "cpu=$((cpus * nodes)),$rest" >>jobs.txt
    echo "cpu=$((${given:-$cpus} * nodes)),$rest" >>jobs.txt
}

simulate() {
    sitepolicy simulate jobs.txt --slurm-conf slurm.conf "$@"
}

# starts [OPTION...]: prints the minute in which each job starts, or -, by id. Leaves report.json.
starts() {
    simulate --seeds 0 --json --jobs jobs.csv "$@" >report.json || return
    tail -n +2 jobs.csv | sort --version-sort |
        awk -F , -v origin=$ORIGIN '{ print $4 == "" ? "-" : int(($4 - origin) / 60) }' | xargs
}

# holds FILE FILTER
holds() {
    jq --exit-status "$2" "$1" >/dev/null || fail "Not so: $2" "$(jq --compact-output 'del(.by, .caveats)' "$1")"
}
