#!/usr/bin/env bats
# Caps, judged by what Slurm has handed out.

load helpers
load figures

setup_file() {
    cluster_configure
    slurm_conf PreemptType=preempt/partition_prio PreemptMode=REQUEUE \
        'PartitionName=urgent Nodes=gpu3 PriorityTier=10' 'PartitionName=spare Nodes=gpu[1-2]'
    cluster_start
}

# set_caps CAP...
set_caps() {
    set_policy <<END
{"version": 1, "accounts": {"physics": {"groups": ["phys"]}, "biology": {"groups": ["bio"]}},
 "gpus": {"3g.71gb": {"weight": 0.5}, "2g.35gb": {"weight": 0.25}, "1g.35gb": {"weight": 0.125}},
 "caps": $(json_list "$@")}
END
}

eight='{"name": "eight-gpus", "per": "user", "max": {"gpus": 8}}'

@test "an array runs eight tasks at a time, and says why the rest wait" {
    set_caps "$eight"
    id=$(submit alice -p gpu -G 1 --array 0-449)
    wait_reason "${id}_449" 'eight-gpus: alice holds 8 of 8 GPUs and this job needs 1'
    assert_equal "$(gpus_in_use)" 8

    scancel "${id}_0" "${id}_1"
    wait_state RUNNING "${id}_8" "${id}_9"
    wait_reason "${id}_449" eight-gpus
    assert_equal "$(gpus_in_use)" 8
}

@test "jobs whose size depends on their nodes stay within the cap" {
    set_caps "$eight"
    submit alice -p gpu --gres gpu:1 -n 4 --array 1-9
    wait_for has_jobs 8 running
    assert_equal "$(gpus_in_use)" 8
    cancel_all

    wait_state RUNNING "$(submit alice -p gpu --gres gpu:4 -N 1-3)"
    assert_equal "$(gpus_in_use)" 8
    cancel_all

    wait_state RUNNING "$(submit alice -p gpu --gres gpu:4 -n 100)"
    assert_equal "$(gpus_in_use)" 8
}

@test "more --overcommit tasks than a node has CPUs run under a cap, as they do without one" {
    set_caps '{"name": "one", "per": "user", "max": {"gpus": 1, "nodes": 1}}'
    for gpus in --gres=gpu:1 --gpus=1; do
        id=$(submit alice -p gpu -n 70 --overcommit "$gpus")
        wait_state RUNNING "$id"
        assert_equal "$(gpus_in_use)" 1
        cancel_all
    done
}

@test "a whole-node job counts all the node's GPUs, even if it asks for none" {
    set_caps "$eight"
    small=$(submit alice -p gpu -G 1)
    wait_state RUNNING "$small"
    whole=$(submit alice -p spare --exclusive)
    wait_reason "$whole" 'holds 1 of 8 GPUs and this job needs 8'
    scancel "$small"
    wait_state RUNNING "$whole"
    wait_reason "$(submit alice -p gpu -G 1)" 'holds 8 of 8 GPUs'
}

@test "srun and salloc wait under the cap, and then run" {
    set_caps "$eight"
    first=$(submit alice -p gpu -G 8)
    wait_state RUNNING "$first"
    run as alice srun -p gpu -G 1 --immediate=1 true
    assert_failure
    as alice srun -p gpu -G 4 touch by-srun 3>&- &
    as alice salloc -p gpu -G 4 touch by-salloc 3>&- &
    wait_for "[[ \$(squeue -h -t pending -o %r | grep -c eight-gpus) == 2 ]]"
    assert_equal "$(gpus_in_use)" 8
    scancel "$first"
    wait_for test -e by-srun -a -e by-salloc
}

@test "a heterogeneous job waits until all its components fit together" {
    set_caps "$eight"
    first=$(submit alice -p gpu -G 2)
    wait_state RUNNING "$first"
    het=$(as alice sbatch --parsable -o /dev/null -p gpu -G 4 : -p gpu -G 4 --wrap 'sleep infinity')
    wait_reason "$het+1" 'holds 2 of 8 GPUs and this job needs 8'
    assert_equal "$(gpus_in_use)" 2
    assert_contains "$(as alice sitepolicy why "$het+1")" 'the cap eight-gpus' "$first"
    scancel "$first"
    wait_state RUNNING "$het"
    assert_equal "$(gpus_in_use)" 8
}

@test "backfill starts no job over the cap" {
    set_caps "$eight"
    wait_state RUNNING "$(submit bob -p spare -G 1 -t 60)"
    wait_reason "$(submit carol -p spare -N 2 -n 128 -t 60)" Resources
    id=$(submit alice -p spare -G 3 -t 10 --array 1-4)
    wait_reason "${id}_4" 'holds 6 of 8 GPUs'
    assert_equal "$(gpus_in_use)" 7
    assert_contains "$(scontrol show job "${id}_1")" Scheduler=Backfill
}

@test "a job with several partitions starts in one where there is room, and is parked only if there is none" {
    set_caps '{"name": "gpu-jobs", "per": "user", "when": {"partition": ["gpu"]}, "max": {"jobs": 1}}' \
        '{"name": "cpu-jobs", "per": "user", "when": {"partition": ["cpu"]}, "max": {"jobs": 1}}'
    in_gpu=$(submit alice -p gpu)
    wait_state RUNNING "$in_gpu"
    second=$(submit alice -p gpu,cpu)
    wait_state RUNNING "$second"
    field_is "$second" Partition cpu
    third=$(submit alice -p cpu,gpu)
    wait_reason "$third" '-jobs: alice holds 1 of 1 job'
    scancel "$in_gpu"
    wait_state RUNNING "$third"
    field_is "$third" Partition gpu
}

@test "a suspended job still counts, and a preempted one does not" {
    set_caps "$eight"
    first=$(submit alice -p gpu -w gpu3 -G 8 -n 64)
    wait_state RUNNING "$first"
    wait_for launches_are_done
    scontrol suspend "$first"
    second=$(submit alice -p spare -G 8)
    wait_reason "$second" 'holds 8 of 8 GPUs'
    scontrol resume "$first"

    urgent=$(submit bob -p urgent -G 8 -n 64)
    wait_state RUNNING "$urgent" "$second"
    job_is PENDING "$first"
}

@test "a job that waits for the cap preempts nobody" {
    set_caps "$eight"
    victim=$(submit bob -p gpu -w gpu3 -G 8 -n 64)
    wait_state RUNNING "$victim" "$(submit alice -p spare -G 8)"
    wait_reason "$(submit alice -p urgent -G 8 -n 64)" eight-gpus
    job_is RUNNING "$victim"
}

@test "an account's cap is shared by its users, and unless exempts" {
    set_caps '{"name": "cpus", "per": "account", "unless": {"user": ["dave"]}, "max": {"cpus": 10}}'
    wait_state RUNNING "$(submit alice -n 6)" "$(submit carol -n 6)" "$(submit dave -n 12)"
    wait_reason "$(submit bob -n 6)" 'cpus: physics holds 6 of 10 CPUs and this job needs 6'
    wait_state RUNNING "$(submit bob -n 4)"
}

@test "running jobs count each node once, and --nodelist can name one that is held" {
    set_caps '{"name": "two-nodes", "per": "user", "max": {"nodes": 2}}'
    wait_state RUNNING "$(submit alice -w cpu1)" "$(submit alice -w cpu1)"
    wait_state RUNNING "$(submit alice -w cpu2)"
    wait_reason "$(submit alice)" 'holds 2 of 2 nodes and this job needs 1'
    wait_state RUNNING "$(submit alice -w 'cpu[1-2]')"
}

@test "a cap on one type counts only that type, and an untyped request as if it were" {
    set_caps '{"name": "a100", "per": "user", "gpu_type": ["A100"], "max": {"gpus": 2}}'
    wait_state RUNNING "$(submit alice -p gpu -G a100:2)" "$(submit alice -p gpu -G v100:6)"
    wait_reason "$(submit alice -p gpu -G a100:1)" 'a100: alice holds 2 of 2 GPUs'
    wait_reason "$(submit alice -p gpu -G 1)" 'a100: alice holds 2 of 2 GPUs'
}

@test "slices count their weight" {
    set_caps '{"name": "one-gpu", "per": "user", "max": {"gpus": 1}}'
    wait_state RUNNING "$(submit alice -p mig -G 3g.71gb:1)" "$(submit alice -p mig -G 2g.35gb:1)"
    wait_reason "$(submit alice -p mig -G 3g.71gb:1)" 'holds 0.75 of 1 GPU and this job needs 0.5'
    wait_state RUNNING "$(submit alice -p mig -G 1g.35gb:2)"
}

@test "a job that only proves too large once its nodes are picked goes back to the queue, and runs later" {
    set_caps '{"name": "v100", "per": "user", "when": {"gpu_type": ["v100"]}, "max": {"gpus": 2}}'
    first=$(submit alice -p gpu -G v100:2)
    wait_state RUNNING "$first"
    second=$(submit alice -p gpu -x 'gpu[1-2,4]' -G 1)
    wait_for log_has "job $second goes back to the queue"
    tries=$(log_count "job $second goes back to the queue")
    # Each try leaves the job held for a moment, and then without our reason for another.
    wait_for scontrol update "job=$second" Priority=77
    wait_for log_has "job $second goes back to the queue" "$tries"
    wait_for "reason_has $second 'v100: alice holds 2 of 2 GPUs' && field_is $second PriorityLong 77"
    assert_equal "$(gpus_in_use)" 2
    scancel "$first"
    wait_state RUNNING "$second"
}

@test "CPUs that newer releases add to a job unasked do not take it over the cap" {
    set_caps '{"name": "cpus", "per": "user", "max": {"cpus": 32}}'
    first=$(submit alice -n 10)
    wait_state RUNNING "$first"
    id=$(submit alice -p spare -N 2 -G 6 --cpus-per-gpu 3)
    wait_for "job_is RUNNING $id || reason_has $id 'holds 10 of 32 CPUs and this job needs 30'"
    (($(squeue --noheader --states running --format %C | paste -sd +) <= 32))
    scancel "$first"
    wait_state RUNNING "$id"
}

@test "waiting jobs start when the cap is raised, and when it is removed" {
    set_caps '{"name": "few", "per": "user", "max": {"jobs": 1}}'
    for _ in {1..24}; do last=$(submit alice); done
    wait_reason "$last" few
    set_caps '{"name": "few", "per": "user", "max": {"jobs": 3}}'
    wait_reason "$last" 'holds 3 of 3 jobs'
    has_jobs 3 running
    set_caps
    wait_for has_jobs 24 running
}

@test "a job is not stranded behind its owner's jobs that wait for nodes" {
    set_caps '{"name": "one", "per": "user", "max": {"jobs": 1}}'
    wait_state RUNNING "$(submit bob -p mig -n 32)"
    first=$(submit alice)
    wait_state RUNNING "$first"
    for _ in {1..20}; do submit alice -p mig; done
    last=$(submit alice)
    wait_reason "$last" 'one: '
    scancel "$first"
    wait_state RUNNING "$last"
}

@test "updates move a job in and out of waiting, and an operator's does not pass the gate" {
    set_caps "$eight"
    wait_state RUNNING "$(submit alice -p gpu -N 1 --gres gpu:6)"
    id=$(submit alice -p gpu -N 1 --gres gpu:4)
    wait_reason "$id" eight-gpus
    scontrol update "job=$id" NumNodes=3-3 NumTasks=3
    wait_reason "$id" 'needs 12 GPUs and the cap is 8, so it can never start'
    scontrol update "job=$id" NumNodes=1-1 NumTasks=1 NumCPUs=1
    as alice scontrol update "job=$id" Gres=gpu:2
    wait_state RUNNING "$id"
    assert_equal "$(gpus_in_use)" 8
}

@test "a job that half an update has left breaking a rule waits until it is fixed" {
    set_policy <<<'{"version": 1, "rules": [{"name": "gpus", "when": {"partition": ["gpu"]}, "require": ["gpus"]}]}'
    id=$(submit alice --hold)
    run as alice scontrol update "job=$id" Partition=gpu Gres=gpu:1 Features=misspelt
    assert_failure
    field_is "$id" Partition gpu
    as alice scontrol release "$id"
    wait_reason "$id" 'gpus: Slurm applied only part of an update.'
    as alice scontrol update "job=$id" Comment=anything
    wait_state COMPLETED "$(submit bob --wrap true)"
    job_is PENDING "$id"
    as alice scontrol update "job=$id" Gres=gpu:1
    wait_state RUNNING "$id"
}

@test "a waiting job can be held and released, and stays held when there is room" {
    set_caps "$eight"
    first=$(submit alice -p gpu -G 8)
    wait_state RUNNING "$first"
    held=$(submit alice -p gpu -G 1)
    wait_reason "$held" eight-gpus
    as alice scontrol hold "$held"
    next=$(submit alice -p gpu -G 8)
    scancel "$first"
    wait_state RUNNING "$next"
    reason_has "$held" JobHeldUser
    as alice scontrol release "$held"
    wait_reason "$held" eight-gpus
}

@test "shrinking a running job makes room" {
    set_caps "$eight"
    first=$(submit alice -p spare -N 2 --gres gpu:4)
    wait_state RUNNING "$first"
    second=$(submit alice -p gpu -G 4)
    wait_reason "$second" eight-gpus
    wait_for launches_are_done
    as alice scontrol update "job=$first" NumNodes=1
    wait_state RUNNING "$second"
    assert_equal "$(gpus_in_use)" 8
}

@test "the cap holds over a reconfigure and a restart" {
    set_caps "$eight"
    first=$(submit alice -p gpu -G 8)
    wait_state RUNNING "$first"
    second=$(submit alice -p gpu -G 4)
    for step in controller_reconfigure controller_restart; do
        $step
        wait_state COMPLETED "$(submit bob --wrap true)"
        wait_reason "$second" 'holds 8 of 8 GPUs'
    done
    scancel "$first"
    wait_state RUNNING "$second"
}

@test "a cap in audit mode stops nothing, and logs what it would have" {
    set_caps '{"name": "trial", "per": "user", "max": {"gpus": 8}, "mode": "audit"}'
    wait_state RUNNING "$(submit alice -p gpu -G 9)"
    second=$(submit alice -p gpu -G 1)
    wait_state RUNNING "$second"
    log_has 'audit of a job of alice: This job needs 9 GPUs'
    log_has "audit of job $second of alice: It would have waited (trial: alice holds 9 of 8 GPUs"
}

@test "--bb is refused" {
    run as alice sbatch -N 0 --bb 'capacity=1G' --wrap true
    assert_failure
    assert_contains "$output" 'no burst buffer'
}

@test "jobs from before the plugins count at once, start at their smallest, or say that they never can" {
    use_plugins none
    controller_restart
    first=$(submit alice -p gpu -G 4)
    wait_state RUNNING "$first"
    range=$(submit alice --hold -p gpu -N 1-3 --gres gpu:8)
    huge=$(submit alice --hold -p gpu -G 12)
    run --separate-stderr as alice myusage
    assert_failure 1
    # shellcheck disable=SC2154 # bats sets stderr
    assert_contains "$stderr" 'gate is not loaded' BurstBufferType=burst_buffer/sitepolicy

    controller_stop
    set_caps "$eight"
    use_plugins job_submit,priority,gate,spank
    controller_start
    wait_for '! scontrol show node "gpu[1-4]" | grep SlurmdStartTime=None'
    scontrol release "$range,$huge"
    wait_reason "$range" 'holds 4 of 8 GPUs and this job needs 8'
    wait_reason "$huge" 'needs 12 GPUs and the cap is 8, so it can never start'
    wait_for "scontrol show job $range | grep NumNodes=1-3"
    scancel "$first"
    wait_state RUNNING "$range"
    assert_equal "$(gpus_in_use)" 8
}

@test "without job_submit, an array keeps its range when it is split, and a client's notes are dropped" {
    controller_stop
    set_caps "$eight"
    use_plugins gate
    controller_start
    blocker=$(submit bob -p spare -N 2 -n 128)
    wait_state RUNNING "$blocker"
    id=$(submit alice -p spare -N 1-2 -n 4 --gres gpu:1 --array 1-4)
    wait_reason "${id}_4" Resources
    scontrol update PartitionName=spare State=DOWN
    wait_for "scontrol show job $id | grep NumNodes=1-2"
    as alice scontrol hold "${id}_2"
    scontrol update PartitionName=spare State=UP
    scancel "$blocker"
    wait_state RUNNING "${id}_1" "${id}_3" "${id}_4"

    as alice env SLURM_SPANK_SITEPOLICY_NOTE_HOME=gpu srun -J forged -p cpu --begin now+1hour true 3>&- &
    wait_for has_jobs 1 pending --name forged
    forged=$(squeue --noheader --name forged --format %i)
    as alice sitepolicy why "$forged" --json | jq -e '.demoted_from == null and .partition == "cpu"'
}
