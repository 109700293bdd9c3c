#!/usr/bin/env bats
# What stock Slurm would run, the suite accepts and starts, if the policy has nothing against it.
# SEED and COMBINATIONS vary the generated requests.

load helpers
load figures
load generating

setup_file() {
    cluster_configure --no-nodes --slurmdbd
    local node='Sockets=2 CoresPerSocket=8 ThreadsPerCore=1 RealMemory=65536'
    slurm_conf <<END
GresTypes=gpu,shard
DefMemPerCPU=500
MaxNodeCount=20
TreeWidth=65533
AllowSpecResourcesUsage=yes
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
ResumeProgram=/bin/true
SuspendProgram=/bin/true
ResumeTimeout=1800
SuspendTime=100000000
NodeName=cpu[1-4] $node Features=old
NodeName=ht[1-2] Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=32768 Gres=gpu:v100:4
NodeName=gpu[1-2] $node Gres=gpu:h200:4,shard:16 Features=hopper
NodeName=mig1 $node Gres=gpu:1g.35gb:4
NodeName=cloud1 $node Gres=gpu:v100:4 State=CLOUD
NodeSet=burst Feature=burst
PartitionName=cpu Nodes=cpu[1-4] Default=YES MaxTime=28-0
PartitionName=ht Nodes=ht[1-2] MaxTime=1-0
PartitionName=gpu Nodes=gpu[1-2] MaxTime=28-0 DefaultTime=30
PartitionName=mig Nodes=mig1 MaxTime=1-0
PartitionName=cloud Nodes=cloud1 MaxTime=1-0
PartitionName=burst Nodes=burst MaxTime=1-0
END
    gres_conf "$(describe_gpus)" 'NodeName=gpu[1-2] Name=shard Count=16' \
        'NodeName=dy[1-3] Name=gpu Type=t4 File=/dev/nvidia[0-7]'
    cluster_start
    sacctmgr -i add qos hour MaxWall=1:00:00
    sacctmgr -i add qos metered MaxTRESMinsPerJob=cpu=600 Flags=DenyOnLimit
    sacctmgr -i add qos high,scav
    sacctmgr -i add qos filler Flags=NoReserve
    sacctmgr -i modify user alice,bob set QOS=normal,hour,metered,high,scav,filler
    sacctmgr -i modify user bob set MaxWall=2:00:00 MaxTRES=cpu=40
    wait_for as bob sbatch --test-only --qos scav --wrap true
    scontrol create reservation ReservationName=class Nodes=cpu4 Users=alice,bob \
        StartTime=now Duration=UNLIMITED
}

# use_policy SECTIONS
use_policy() {
    set_policy <<<"{\"version\": 1, \"timezone\": \"$(steady_zone)\", $1}"
}

@test "a job with no time limit is judged by the one that Slurm will give it" {
    use_policy '"rules": [{"name": "short", "max": {"time": "3:00:00"}}],
        "allocations": [{"name": "monthly", "default": {"core_hours": 1000}}]'
    for limit in 'alice --qos=hour 1:00:00' 'bob --qos=normal 2:00:00' 'alice --qos=metered 2:30:00' \
        'alice --partition=gpu,cpu 30:00'; do
        read -r user option expected <<<"$limit"
        id=$(submit "$user" -n 4 "$option")
        wait_state RUNNING "$id"
        field_is "$id" TimeLimit "$expected"
    done
    wait_state RUNNING "$(submit alice -n 4 --deadline now+2hours)"
    run submit alice -n 4
    assert_contains "$output" "time limit is 28-00:00:00 (by default)"
}

@test "a job may ask at once for the GPUs of a node that has just been created" {
    use_policy '"caps": [{"name": "eight", "max": {"gpus": 8}}]'
    submit alice -t 5
    scontrol create NodeName=dy1 CPUs=16 RealMemory=65536 Gres=gpu:t4:8 State=CLOUD Features=burst
    id=$(submit alice -p burst --gres gpu:t4:2 -t 5)
    wait_state CONFIGURING "$id"
    # Whether a job may wait for a node that has yet to be created is left to Slurm.
    if ! larger=$(submit alice -p burst -N 2 -t 5 2>said); then
        assert_equal "$(<said)" \
            'sbatch: error: Batch job submission failed: Requested node configuration is not available'
        return
    fi
    scontrol create NodeName=dy2 CPUs=16 RealMemory=65536 Gres=gpu:t4:8 State=CLOUD Features=burst
    wait_state CONFIGURING "$larger"
}

@test "CPUs for each GPU count under --ntasks-per-gpu" {
    use_policy '"rules": [{"name": "fed", "min": {"cpus_per_gpu": 4}}]'
    for shape in '--ntasks-per-gpu=1 --cpus-per-gpu=4' '--ntasks-per-gpu=2 -c 2'; do
        # shellcheck disable=SC2086 # several options
        id=$(submit alice -p gpu --gpus 2 $shape)
        wait_state RUNNING "$id"
        field_is "$id" NumCPUs 8
    done
}

@test "under a cap, a job with more tasks than --ntasks-per-gpu gives it gets the nodes that Slurm would" {
    for sections in '"caps": []' '"caps": [{"name": "four", "max": {"gpus": 4}}]'; do
        use_policy "$sections"
        id=$(submit alice -p gpu -n 7 --gres gpu:2 --ntasks-per-gpu 3)
        wait_state RUNNING "$id"
        field_is "$id" NumNodes 2
        cancel_all
    done
}

@test "under a cap, a job gets only a node count that it listed" {
    use_policy '"caps": [{"name": "two", "max": {"nodes": 2}}]'
    if slurm_at_least 23.02; then
        id=$(submit alice -N 1,3 -t 5)
        wait_state RUNNING "$id"
        field_is "$id" NumNodes 1
    else
        run submit alice -N 1,3 -t 5
        assert_contains "$output" 'not a valid node count'
    fi
}

@test "a job starts with whichever of its QOSs or reservations has room" {
    use_policy '"caps": [{"name": "one", "max": {"jobs": 1},
        "unless": [{"qos": ["scav"]}, {"reservation": ["open*"]}]}]'
    wait_state RUNNING "$(submit alice --qos high -t 5)"
    if slurm_at_least 24.11; then
        id=$(submit alice --qos high,scav -t 5)
        wait_state RUNNING "$id"
        field_is "$id" QOS scav
    fi

    id=$(submit alice -t 5)
    wait_reason "$id" 'one: alice holds 1'
    scontrol create reservation ReservationName=open Nodes=cpu3 Users=alice StartTime=now \
        Duration=60 Flags=MAGNETIC,IGNORE_JOBS
    wait_state RUNNING "$id"
    field_is "$id" Reservation open
    wait_state RUNNING "$(submit alice -t 5 --reservation class,open)"
    cancel_all
    scontrol delete ReservationName=open
}

@test "a job that backfill tries for one minute, as NoReserve has it do, keeps its time limit" {
    use_policy '"caps": [{"name": "one", "max": {"jobs": 1}, "when": {"qos": ["high"]}}],
        "allocations": [{"name": "monthly", "default": {"core_hours": 1000}}]'
    wait_state RUNNING "$(submit alice --qos high -t 5)"
    lists=(filler filler)
    ! slurm_at_least 24.11 || lists+=({high\,filler,filler\,high}{,})
    for list in "${lists[@]}"; do
        id=$(submit alice --qos "$list" -t 10:00:00)
        wait_state RUNNING "$id"
    done
    sweeps_pass 2
    assert_equal "$(squeue --noheader --qos filler --format %l | sort -u)" 10:00:00
}

@test "salloc waits when its exempt QOS or reservation is busy and its other one is capped" {
    use_policy '"caps": [{"name": "one", "max": {"jobs": 1},
        "when": [{"qos": ["scav"]}, {"reservation": ["second"]}]}]'
    scontrol create reservation ReservationName=second Nodes=cpu3 Users=alice StartTime=now \
        Duration=60 Flags=IGNORE_JOBS
    wait_state RUNNING "$(submit alice -t 5 --reservation class --exclusive)" \
        "$(submit alice -t 5 --qos scav -p mig --exclusive)"
    lists=(--reservation={class\,second,second\,class})
    ! slurm_at_least 24.11 || lists+=('-p mig --qos='{high\,scav,scav\,high})
    for list in "${lists[@]}"; do
        # shellcheck disable=SC2086 # several options
        as alice salloc --no-shell -t 5 $list >/dev/null 2>&1 3>&- &
    done
    wait_for "((\$(squeue --noheader --states PENDING | wc -l) == ${#lists[@]}))"
    cancel_all
    scontrol delete ReservationName=second
}

@test "a magnetic reservation that could never run a job does not hide why it waits" {
    use_policy '"caps": [{"name": "one", "max": {"gpus": 1}, "unless": {"reservation": ["open*"]}}]'
    scontrol create reservation ReservationName=open Nodes=cpu3 Users=alice StartTime=now \
        Duration=60 Flags=MAGNETIC,IGNORE_JOBS
    wait_state RUNNING "$(submit alice -t 5 -p gpu -G 1)"
    wait_reason "$(submit alice -t 5 -p gpu,cpu -G 1)" 'one: alice holds 1'
    wait_reason "$(submit alice -t 5 -p gpu -G 1)" 'one: alice holds 1'
    scontrol delete ReservationName=open
}

@test "a job that misses its deadline behind a cap ends as it would in stock Slurm" {
    use_policy '"caps": [{"name": "one", "max": {"jobs": 1}, "unless": {"name": ["after"]}}]'
    wait_state RUNNING "$(submit alice -t 5)"
    late=$(submit alice -t 1 --deadline now+66)
    after=$(submit alice -t 1 -J after --dependency "afternotok:$late")
    wait_state DEADLINE "$late"
    wait_state RUNNING "$after"
}

@test "--gpu-mem picks a type that the job's nodes have, and asks about a number with no unit" {
    use_policy '"gpus": {"h200": {"memory": "141G"}, "1g.35gb": {"memory": "35G"}}'
    for nodes in --exclude=mig1 --constraint=hopper '--constraint=(old|hopper)'; do
        id=$(submit alice --gpu-mem 30G "$nodes" -t 5)
        wait_state RUNNING "$id"
        field_is "$id" Partition gpu
    done
    run submit alice --gpu-mem 40 -t 5
    assert_failure
    assert_contains "$output" 'Did you mean --gpu-mem=40G?'
}

@test "a tool that always names the default partition is routed by the manual's recipe" {
    use_policy '"rules": [{"name": "gpu-jobs", "when": {"gpus": {"min": 1}}, "route": "gpu"}]'
    run submit alice -p cpu --gres gpu:1 -t 5
    assert_failure
    log_has 'see "Jobs that name the default partition" in rules.md. [gpu-jobs]'
    use_policy '"rules": [{"name": "gpu-jobs", "when": {"gpus": {"min": 1}, "partition": ["cpu"]},
        "route": "gpu", "override": true}]'
    id=$(submit alice -p cpu --gres gpu:1 -t 5)
    wait_state RUNNING "$id"
    field_is "$id" Partition gpu
}

boot_cloud_and_dynamic_nodes() {
    local id
    scontrol delete 'NodeName=dy[1-2]' || true
    mkdir -p "$CLUSTER/spool/dy3"
    echo '127.0.0.1 dy3' >>/etc/hosts
    daemon_start dy3 dy3 root slurmd -D -Z --conf 'CPUs=16 RealMemory=65536 Gres=gpu:t4:8 Feature=burst'
    id=$(submit alice -p cloud -t 5)
    wait_state CONFIGURING "$id"
    node_start cloud1 -b
    wait_for "sinfo -h -n dy3,cloud1 -o %t | xargs | grep -Ex '(idle mix|mix idle)'"
    cancel_all
}

generate() {
    local options i
    for ((i = 0; i < ${COMBINATIONS:-50}; i++)); do
        options=
        pick alice alice bob
        pick -pcpu -pcpu -pht -pgpu -pgpu -pgpu -pgpu,ht -pcloud -pburst --reservation=class
        pick '' '' --qos={hour,metered,high}
        pick '' '' -t9 '-t2-0 --time-min=9'
        pick '' '' '' -N1 -N2 -N1-3
        pick '' '' -n1 -n4 -n20 --ntasks-per-node=2
        pick '' '' '' -c2 -c3 --mincpus=5
        case $options in
        *-pgpu*) pick '' --gres={gpu:2,gpu:h200:1,shard:1,shard:6} -G{1,3,6} --gpus-per-task=1 ;;
        *-pht* | *-pcloud*) pick '' --gres={gpu:1,gpu:v100:3} -G{1,3} --ntasks-per-gpu=2 ;;
        *-pburst*) pick '' --gres={gpu:1,gpu:t4:3} ;;
        esac
        pick '' '' '' --mem={0,3G} --mem-per-cpu=1G
        pick '' '' '' '' '' --exclusive --threads-per-core=1 --hint=nomultithread --overcommit \
            --core-spec=2 --spread-job --contiguous --constraint=old --exclude=gpu1,cpu1 --oversubscribe
        # Stock Slurm 24.11.5 crashes on --spread-job with GPUs.
        [[ $options != *@(gpu|ht|cloud|burst)* ]] || options=${options/ --spread-job/}
        echo "${options# }"
    done
    printf 'alice -pgpu -t9 %s\n' '-G1 -n20' '-G2 -n40 --overcommit' '-n40 --overcommit --ntasks-per-socket=30'
}

# try USER OPTION...: prints "runs", or what salloc said. The cluster is empty before and after.
try() {
    local said
    if said=$(as "$1" timeout --signal KILL 60 salloc --no-shell --immediate "${@:2}" 2>&1 </dev/null); then
        echo runs
        scancel --user "$1"
        # shellcheck disable=SC2016 # wait_for expands it
        wait_for '[[ ! $(squeue --noheader) ]]'
    else
        echo "${said//$'\n'/ }"
    fi
}

# Prints each request of the file `accepted` that does not run now.
not_run() {
    local options said
    while read -r options; do
        # shellcheck disable=SC2086 # each word is an option
        said=$(try $options)
        [[ $said == runs ]] || echo "$options: $said"
    done <accepted
}

@test "generated jobs that stock Slurm runs also run under an empty policy, and one that they satisfy" {
    boot_cloud_and_dynamic_nodes
    use_plugins none
    controller_restart
    wait_for nodes_are_up
    while read -r options; do
        # shellcheck disable=SC2086 # each word is an option
        [[ $(try $options) != runs ]] || echo "$options"
    done < <(generate) >accepted
    echo "Stock Slurm ran $(wc -l <accepted)."
    (($(wc -l <accepted) > ${COMBINATIONS:-50} / 3))

    use_plugins job_submit,priority,gate,spank
    controller_restart
    wait_for nodes_are_up
    set_policy <<<'{"version": 1}'
    assert_equal "$(not_run)" ''
    use_policy '"rules": [{"name": "most", "max": {"time": "28-0", "nodes": 4, "gpus": 16}}],
        "caps": [{"name": "room", "max": {"nodes": 4, "gpus": 16, "cpus": 64, "jobs": 1}}],
        "allocations": [{"name": "monthly", "default": {"core_hours": 50000, "gpu_hours": 20000}}]'
    assert_equal "$(not_run)" ''
}
