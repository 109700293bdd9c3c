# The rules on a real controller: every spelling, the messages, updates, and every kind of client.
# job_submit is the only plugin in the controller.
# shellcheck disable=SC2154 # submitting.bash sets `id`

load helpers
load submitting

setup_file() {
    cluster_configure --plugins job_submit,spank
    slurm_conf <<'END'
GresTypes=gpu,tmpfs,shard
Licenses=scratch:100
NodeName=h1 Sockets=1 CoresPerSocket=16 RealMemory=65536 Features=ib,ssd Gres=gpu:nvidia_h100_80gb_hbm3:1,tmpfs:100,shard:8
NodeName=h2 Sockets=1 CoresPerSocket=16 RealMemory=65536 Features=ib Gres=gpu:nvidia_h100_80gb_hbm3_2g.20gb:2
PartitionName=extra Nodes=h1
PartitionName=mig Nodes=mig1,h2
PartitionName=gpu-long Nodes=gpu1
PartitionName=main Nodes=cpu[1-3]
PartitionName=whole Nodes=cpu[1-3]
END
    gres_conf 'NodeName=h1 Name=tmpfs Count=100 Flags=CountOnly' 'NodeName=h1 Name=shard Count=8'
    cluster_start
}

strict_policy() {
    set_policy <<'END'
{
  "version": 1,
  "help": "https://hpc.example.edu/policy",
  "rules": [
    {"name": "slices", "when": {"mig": true}, "route": "mig"},
    {"name": "whole", "when": {"partition": ["whole"]}, "set": {"exclusive": true}},
    {"name": "say-what-you-need", "require": ["time", "memory"]},
    {"name": "say-cpus", "when": {"name": ["counted"]}, "require": ["cpus"]},
    {"name": "three-days", "max": {"time": "3-00:00:00"}, "unless": {"user": ["dave"]}},
    {"name": "two-nodes", "max": {"nodes": 2}},
    {"name": "gpu-queue", "when": {"partition": ["gpu"]}, "require": ["gpus"]}
  ],
  "caps": [{"name": "eight-gpus", "per": "user", "max": {"gpus": 8}}],
  "accounts": {"physics": {"groups": ["phys"]}, "biology": {"groups": ["bio"]}, "shared": {"users": ["bob"]}},
  "default_accounts": {"bob": "physics"}
}
END
}

GOOD=(-t 1:00:00 --mem 1G)

@test "a job with no time and no memory is refused once with both faults, and a good job prints only its id" {
    strict_policy
    run submit alice
    assert_failure
    assert_equal "$output" "\
sbatch: error: This job has no time limit. Add --time, for example --time=4:00:00. [say-what-you-need]
sbatch: error: This job has no memory request. Add --mem, --mem-per-cpu or --mem-per-gpu. [say-what-you-need]
sbatch: error: See https://hpc.example.edu/policy
sbatch: error: Batch job submission failed: Time limit specification required, but not provided"
    accepts "${GOOD[@]}"
    shows 'Account=physics ' 'Partition=cpu '
}

@test "a request for a slice runs in the mig partition, and whole GPUs are never sent there" {
    strict_policy
    id=$(submit alice "${GOOD[@]}" --gres=gpu:1g.35gb:1 2>&1)
    wait_state RUNNING "$id"
    shows 'Partition=mig ' 'NodeList=mig1 '
    accepts "${GOOD[@]}" --gpus=nvidia_h100_80gb_hbm3_2g.20gb:1
    shows 'Partition=mig '
    refuses 'partition cpu has none. Use --partition=extra.' "${GOOD[@]}" --gpus=nvidia_h100_80gb_hbm3:1
    refuses 'This job needs 3 GPUs, and partition cpu has none. Use --partition=gpu or gpu-long.' \
        "${GOOD[@]}" --gres=gpu:3
    refuses 'partition gpu has none. Use --partition=mig.' "${GOOD[@]}" -p gpu --gres=gpu:1g.35gb:1
}

@test "every spelling of a GPU request is read alike" {
    strict_policy
    local spelling
    for spelling in --gres=gpu --gres=gpu:1 -G1 --gpus-per-node=1 '--gpus-per-task=1 -n1'; do
        # shellcheck disable=SC2086
        counts_as gpus=1 -p gpu $spelling && accepts "${GOOD[@]}" -p gpu $spelling
    done
    counts_as gpus=16 -p gpu --gres=gpu:16
    counts_as gpus=1 --gres=gpu:1g.35gb:1
    counts_as gpus=1 -p extra --gres=gpu:1,tmpfs:7
    counts_as gpus=1 -p extra --gres=shard:4
    slurm_at_least 26.05 || counts_as gpus=16 -p gpu -N2 --gres=gpu:8 --gpus-per-node=8
    counts_as 'tasks=8 cpus=8 memory=2000M gpus=8' -p gpu -N2 --ntasks-per-node=4 --gpus-per-task=1
    refuses 'This job asks for no GPU. Add --gpus, for example --gpus=1. [gpu-queue]' \
        "${GOOD[@]}" -p gpu --gpus-per-node=0
    refuses "This job's GPU request cannot be read: a GPU count is at most 1000000." -p gpu -G 9t
    refuses "This job's --partition cannot be read: it is longer than 4096 characters." -p "$(seq -s, 2000)"
}

@test "a job that alone exceeds the cap is refused, however it is spelled" {
    strict_policy
    refuses 'This job needs 9 GPUs' "${GOOD[@]}" -p gpu --gres=gpu:a100:4,gpu:v100:5
    refuses 'This job needs 16 GPUs, as it takes whole nodes' "${GOOD[@]}" -p gpu -N2 --exclusive --gres=gpu:1
    refuses 'This job needs 16 GPUs in all its components' \
        "${GOOD[@]}" -p gpu --gres=gpu:8 : "${GOOD[@]}" -p gpu --gres=gpu:8
    assert_equal "$(squeue --noheader)" ''
    accepts "${GOOD[@]}" -p gpu --gres=gpu:4 : "${GOOD[@]}" -p gpu --gres=gpu:4
    accepts "${GOOD[@]}" -p gpu --array=0-449 -G1
    refuses "This job's --array cannot be read" "${GOOD[@]}" --array=9-1
}

@test "no limit is no time, and all of a node's memory is no memory request" {
    strict_policy
    local none
    for none in 0 UNLIMITED; do
        refuses 'This job has no time limit. Add --time' --mem=1G -t "$none"
        assert_contains "$output" 'the most allowed is 3-00:00:00. Add --time, for example --time=3-00:00:00. [three-days]'
    done
    refuses "This job's time limit is 4-00:00:00, and the most allowed is 3-00:00:00. Lower --time." --mem=1G -t 4-0
    submit dave --mem=1G -t 4-0
    for none in --mem=0 --mem-per-cpu=0; do
        refuses "--mem=0 takes all of a node's memory." -t 1 "$none"
        accepts -t 1 "$none" --exclusive
        counts_as memory=64G "$none"
    done
    accepts -t 1 -p gpu -G1 --mem-per-gpu=90G
    refuses 'This job has no CPU request.' "${GOOD[@]}" -J counted -N2
    accepts "${GOOD[@]}" -J counted --ntasks-per-node=4
    accepts "${GOOD[@]}" -J counted -p gpu --cpus-per-gpu=8 -G1
}

@test "each listed partition is checked, by its whole name, and a reservation's partition counts" {
    strict_policy
    refuses '[gpu-queue]' "${GOOD[@]}" -p cpu,gpu
    accepts "${GOOD[@]}" -p cpu,gpu-long
    scontrol create reservation ReservationName=class Users=alice Start=now+1day Duration=5 Nodes=gpu2 PartitionName=gpu
    refuses '[gpu-queue]' "${GOOD[@]}" --reservation=class
    scontrol delete ReservationName=class
    refuses 'You do not belong to account biology. Give --account one of yours: physics.' "${GOOD[@]}" -A Biology
}

@test "a job that can never run is refused with the figures, and the partition that could run it" {
    strict_policy
    refuses 'This job needs 300G of memory on a node, and the most in partition cpu is 64G. Use --partition=gpu or gpu-long.' \
        -t 1 --mem=300G
    refuses 'This job needs 80 CPUs on a node, and the most in partition cpu is 16. No partition can run it' \
        "${GOOD[@]}" -c 80
    refuses 'This cluster has no GPU of type h100. Choose one of: ' "${GOOD[@]}" -p gpu --gres=gpu:h100:1
}

@test "what workflow tools send passes untouched, and they hear only the id" {
    strict_policy
    accepts --no-requeue --signal B:USR2@30 -t 1:00:00 --mem 2048M -p main -J nf-align
    shows 'JobName=nf-align ' 'Partition=main ' 'Requeue=0 ' 'TimeLimit=01:00:00 ' 'MinMemoryNode=2G '
    accepts -n 1 --cpus-per-task=6 --mem=954M -t 00:30:00
    shows 'NumCPUs=6 NumTasks=1 CPUs/Task=6 ' 'MinMemoryNode=954M ' 'TimeLimit=00:30:00 '
}

@test "an update is judged as the merged job" {
    strict_policy
    accepts "${GOOD[@]}"
    update_refused 'Requested time limit is invalid' "This job's time limit is 5-00:00:00" TimeLimit=5-0
    update_refused 'Memory required by task' "--mem=0 takes all of a node's memory." MinMemoryNode=0
    update_refused 'Node count specification invalid' "This job's node count is 3" NumNodes=3
    update_refused 'Invalid generic resource' 'This job asks for no GPU.' Partition=gpu
    update_refused 'Invalid account' 'You do not belong to account biology.' Account=biology
    update_refused 'Access/permission denied' "would change this job's use of whole nodes" Partition=whole
    shows 'TimeLimit=01:00:00 ' 'MinMemoryNode=1G ' 'Partition=cpu ' 'Account=physics '
    as alice scontrol update job="$id" TimeLimit=2:00:00 Partition=gpu Gres=gpu:a100:8
    shows 'TimeLimit=02:00:00 ' 'Partition=gpu '
    update_refused 'accounting/QOS policy' 'This job needs 16 GPUs' NumNodes=2
    # Slurm adds an update's GPUs to those of another type.
    update_refused 'accounting/QOS policy' 'This job needs 9 GPUs' Gres=gpu:v100:1

    accepts "${GOOD[@]}" -p gpu --gres=gpu:8
    as alice scontrol update job="$id" NumTasks=3
    shows 'NumNodes=1-1 '
}

@test "without slurmdbd, an update still changes a job's account" {
    strict_policy
    id=$(submit bob --hold "${GOOD[@]}")
    as bob scontrol update job="$id" Account=Shared
    shows 'Account=shared '
}

@test "an operator's update skips the rules and is logged, and a stranger's is not judged" {
    strict_policy
    accepts "${GOOD[@]}"
    run as bob scontrol update job="$id" TimeLimit=7-0
    assert_failure
    assert_equal "$(log_count 'time limit is 7-00:00:00')" 0
    scontrol update job="$id" TimeLimit=9-0
    shows 'TimeLimit=9-00:00:00 '
    log_has "sitepolicy: the update of job $id by operator uid 0 skips the rules"
}

@test "under a stricter policy, queued and running jobs can still be held, renamed and shortened" {
    strict_policy
    local running
    running=$(submit alice -t 2-0 --mem=1G)
    wait_state RUNNING "$running"
    accepts -t 2-0 --mem=1G
    set_policy <<<'{"version": 1, "rules": [{"name": "hour", "max": {"time": "1:00:00"}, "require": ["gpus"]}]}'
    as alice scontrol update job="$running" JobName=x TimeLimit=1-0
    as alice scontrol update job="$id" JobName=x TimeLimit=1-0
    update_refused 'Requested time limit is invalid' 'is 1-01:00:00, and the most allowed is 1:00:00' TimeLimit=1-1
    as alice scontrol release "$id"
    wait_state RUNNING "$id"
    as alice scontrol hold "$id"
}

@test "the rules say what sites script most" {
    set_policy <<'END'
{
  "version": 1,
  "rules": [
    {"name": "half-day", "default": {"time": "12:00:00"}},
    {"name": "big", "when": {"memory": {"min": "100G"}}, "route": "gpu-long"},
    {"name": "fabric", "when": {"partition": ["extra"]}, "append": {"constraint": "ib", "licenses": "scratch"}},
    {"name": "whole", "when": {"partition": ["whole"]}, "set": {"exclusive": true, "all_memory": true}},
    {"name": "shared", "when": {"partition": ["main"]}, "forbid": ["exclusive", "all_memory"]},
    {"name": "typed", "when": {"gpus": {"min": 1}}, "require": ["gpu_type"],
     "max": {"cpus_per_gpu": 8, "memory_per_gpu": "64G"}},
    {"name": "brief", "when": {"interactive": true}, "max": {"time": "4:00:00"}},
    {"name": "not-home", "when": {"work_dir": ["/home/*"]}, "forbid": true, "message": "Run from /scratch, 100%s of the time."},
    {"name": "billed", "when": {"group": ["bio"]}, "require": ["account"]},
    {"name": "old", "when": {"name": ["legacy*"]}, "warn": "This pipeline ends in May."},
    {"name": "trial", "mode": "audit", "when": {"name": ["tried"]}, "set": {"time": "1"}, "min": {"cpus": 2}}
  ]
}
END
    accepts --mem=200G
    shows 'Partition=gpu-long ' 'TimeLimit=12:00:00 '
    accepts -p extra -C 'ssd|ib'
    shows 'Features=(ssd|ib)&ib ' 'Licenses=scratch'
    id=$(submit alice -p whole)
    wait_state RUNNING "$id"
    shows 'cpu=16,mem=64G'
    refuses 'This job may not take whole nodes. Remove --exclusive and --exclusive-node. [shared]' -p main --exclusive-node
    refuses "This job may not take all of a node's memory." -p main --mem=0
    refuses 'This job names no GPU type.' -p gpu -G1
    refuses "This job's CPU count per GPU is 9, and the most allowed is 8." -p gpu -G a100:1 -c9
    refuses "This job's memory per GPU is 65G, and the most allowed is 64G." -p gpu -G a100:1 --mem=65G
    refuses 'Run from /scratch, 100%s of the time. [not-home]' --chdir=/home/alice
    run submit carol
    assert_contains "$output" 'This job names no account. Add --account. [billed]'

    run as alice srun true
    assert_failure
    assert_contains "$output" "This job's time limit is 12:00:00, and the most allowed is 4:00:00. Lower --time. [brief]"
    accepts -n1 : -n1
    run submit alice -J legacy2
    assert_success
    assert_contains "$output" 'This pipeline ends in May. [old]'
    accepts -J tried
    shows 'TimeLimit=12:00:00 '
    wait_for log_has "This job's CPU count is 1, and the least allowed is 2."
}

@test "after job_submit/lua, its edits are judged and its message is kept" {
    strict_policy
    cat >"$CONF_DIR/job_submit.lua" <<'END'
function slurm_job_submit(job)
  if job.name == "helped" then job.time_limit = 30 end
  slurm.log_user("The old script ran.")
  return slurm.SUCCESS
end
function slurm_job_modify() return slurm.SUCCESS end
END
    slurm_conf JobSubmitPlugins=lua,sitepolicy
    controller_restart
    submit alice --mem=1G -J helped
    refuses $'The old script ran.\nsbatch: error: This job has no time limit.' --mem=1G
}
