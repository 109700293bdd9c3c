# The submit options, and the steps of a job that was rewritten.
# shellcheck disable=SC2154,SC2016 # submitting.bash sets `id`; the jobs expand their own variables

load helpers
load submitting

setup_file() {
    cluster_start
    set_policy <<'END'
{
  "version": 1,
  "gpus": {
    "a100": {"memory": "80G", "aliases": ["ampere"]}, "v100": {"memory": "32G"}, "l40": {"memory": "48G"},
    "3g.71gb": {"memory": "71G"}, "2g.35gb": {"memory": "35G"}
  },
  "rules": [
    {"name": "whole", "when": {"name": ["whole"]}, "set": {"exclusive": true}},
    {"name": "typed", "when": {"name": ["typed"]}, "set": {"gpu_type": "l40"}},
    {"name": "one-gpu", "when": {"name": ["one-gpu"]}, "set": {"gpus": 1}},
    {"name": "small", "when": {"name": ["small"]}, "set": {"memory": "1G", "cpus_per_task": 2}},
    {"name": "per-cpu", "when": {"name": ["per-cpu"]}, "set": {"memory_per_cpu": "100M"}},
    {"name": "per-gpu", "when": {"name": ["per-gpu"]}, "set": {"memory_per_gpu": "2G", "cpus_per_gpu": 2}},
    {"name": "one-node", "when": {"name": ["one-node"]}, "set": {"nodes": 1}},
    {"name": "stated", "when": {"name": ["stated"]}, "require": ["memory", "cpus"]}
  ],
  "caps": [{"name": "eight-gpus", "per": "user", "max": {"gpus": 8}}]
}
END
    printf '#!/bin/sh\necho "step on $SLURMD_NODENAME with GPUs $CUDA_VISIBLE_DEVICES."\n' |
        install /dev/stdin "$CLUSTER/bin/step"
}

# Each runs a plain step in a job with these options, and prints what came of it.
by_sbatch() {
    local job
    job=$(submit alice "$@" --wrap "srun $CLUSTER/bin/step; echo over") || return
    wait_for grep -q over "slurm-$job.out" && cat "slurm-$job.out"
}

by_salloc() {
    as alice timeout 20 salloc "$@" srun "$CLUSTER/bin/step"
}

by_srun() {
    as alice timeout 20 srun "$@" "$CLUSTER/bin/step"
}

# steps CLIENT REGEX OPTION...
steps() {
    run "by_$1" "${@:3}"
    [[ $status == 0 && $output =~ step\ on\ $2 && $output != *error* ]] ||
        fail "Expected a step on '$2' from: $1 ${*:3}" "$output"
}

@test "sbatch --help lists the options" {
    assert_contains "$(sbatch --help)" --gpu-type=TYPE --gpu-mem=SIZE --exclusive-node --explain-policy
}

@test "--gpu-type runs on that type, in whichever form the GPUs were asked for" {
    local client
    for client in sbatch salloc srun; do
        steps "$client" 'gpu4 with GPUs [0-9]\.' --gpu-type=l40
        steps "$client" 'gpu4 with GPUs [0-9],[0-9]\.' --gpu-type=l40 --gres=gpu:2
        steps "$client" 'gpu3 with GPUs [0-9],[0-9]\.' --gpu-type=V100 -G2
        steps "$client" 'gpu[12] with GPUs [0-9]\.' --gpu-type=ampere -n2 --gpus-per-task=1
    done
    steps sbatch 'gpu4 with GPUs [0-9]' --gpu-type=l40 -n2 --ntasks-per-gpu=2
    accepts --export=NONE --gpu-type=a100
    shows 'gpu:a100' 'Partition=gpu '
    id=$(as alice sbatch --parsable <<<$'#!/bin/sh\n#SBATCH --hold --gpu-type=l40 --gpus-per-node=2\ntrue')
    shows 'gpu:L40:2'
}

@test "--gpu-mem picks the smallest GPU or slice, and a slice only for one GPU" {
    steps sbatch 'mig1 with GPUs [0-9]\.' --gpu-mem=33G
    steps srun 'gpu4 with GPUs [0-9],[0-9]\.' --gpu-mem=33G -G2
    steps salloc 'gpu3 with GPUs [0-9]\.' --gpu-mem=16G
}

@test "--exclusive-node gets all of a node's cores and memory" {
    id=$(submit alice -J stated --exclusive-node)
    wait_state RUNNING "$id"
    shows 'cpu=16,mem=64G'
    local client
    for client in sbatch salloc srun; do
        steps "$client" 'cpu[1-3]' --exclusive-node --mem=1G
        steps "$client" 'gpu4 with GPUs [0-9]' --exclusive-node --gpu-type=l40
        steps "$client" 'gpu[1-4] with GPUs [0-9]' --exclusive-node -p gpu --gres=gpu:2 --mem-per-gpu=1G
        steps "$client" 'gpu[1-4] with GPUs [0-9]' --exclusive-node -p gpu
    done
}

@test "a bad value is refused at submission" {
    refuses 'This cluster has no GPU of type h100. Choose one of: a100, v100, L40, ' --gpu-type=h100
    refuses 'This cluster has no GPU of type %n%s,gres:gpu:9.' '--gpu-type=%n%s,gres:gpu:9'
    refuses '--gpu-mem=plenty is not a size. Give one such as --gpu-mem=40G.' --gpu-mem=plenty
    refuses 'No GPU here has 1T of memory: the most is 80G.' --gpu-mem=1T
    refuses '--exclusive-node takes no value, or the value yes or no.' --exclusive-node=user
    refuses '--gpu-type needs a value.' --gpu-type=
    refuses 'This cluster has no burst buffer. Remove --bb' --bb=x
}

@test "a respelled type still lets the job's steps run, or is refused with the right spelling" {
    local form
    for form in --gres=gpu:l40:1 --gpus=l40:1 --gpus-per-node=l40:1 '--gpus-per-task=l40:1 -n1'; do
        # shellcheck disable=SC2086
        steps sbatch 'gpu4 with GPUs [0-9]\.' -p gpu $form
    done
    steps sbatch 'gpu4 with GPUs [0-9]\.' -p gpu --gpus=l40:1 : -p gpu --gpus=ampere:1
    steps salloc 'gpu4 with GPUs [0-9]\.' -p gpu --gres=gpu:l40:1
    run by_salloc -p gpu --gpus=l40:1
    assert_failure
    assert_contains "$output" 'Write L40 in place of l40.'
    run by_srun -p gpu --gres=gpu:l40:1
    if slurm_at_least 23.02; then
        assert_contains "$output" 'step on gpu4'
    else
        assert_contains "$output" 'Write L40 in place of l40.'
    fi
}

@test "after each kind of rewrite by a rule, a plain step runs and sees its GPUs" {
    local client gpu='gpu[1-4] with GPUs [0-9]'
    for client in sbatch salloc srun; do
        steps "$client" "$gpu" -J whole -p gpu --gres=gpu:1
        steps "$client" 'gpu4 with GPUs [0-9]' -J typed -p gpu -G1
        steps "$client" "$gpu" -J one-gpu -p gpu
        steps "$client" "$gpu" -J small -p gpu -G1
        steps "$client" "$gpu" -J per-gpu -p gpu -G2
        steps "$client" "$gpu" -p gpu -n4 --gres=gpu:4
        steps "$client" "$gpu" -p gpu -N1-3 --gres=gpu:4
    done
    steps sbatch 'gpu4 with GPUs [0-9]' -J typed -p gpu -G a100:1
    steps sbatch "$gpu\\." -J one-gpu -p gpu --gpus-per-node=3
    steps sbatch "$gpu" -J small -p gpu -G1 --mem-per-gpu=9G -c4
    steps sbatch "$gpu" -J per-cpu -p gpu -G1 --mem=9G
    steps sbatch "$gpu" -J per-gpu -p gpu -G1 --mem=9G -c4
    steps sbatch cpu -J one-node -N2
}

@test "an interactive job either runs its step after a rewrite of what it typed, or is refused with advice" {
    local client options
    for client in salloc srun; do
        while read -r options; do
            # shellcheck disable=SC2086
            run "by_$client" -p gpu $options </dev/null
            [[ ($status == 0 && $output == *'with GPUs '[0-9]*) || $output == *'srun and salloc'* ]] ||
                fail "$client $options" "$output" || touch failed
        done <<'END'
-J one-gpu -G3
-J one-gpu --gres=gpu:3
-J typed -G a100:1
-J small -G1 --mem=9G
-J small -G1 --mem-per-cpu=9G
-J small -G1 --mem-per-gpu=9G
-J small -G1 -c4
-J small -G1 --cpus-per-gpu=4
-J per-cpu -G1 --mem=9G
-J per-gpu -G1 --mem=9G
-J per-gpu -G1 --mem-per-gpu=9G
-J per-gpu -G1 -c4
-J one-node -N2 --gres=gpu:1
--exclusive-node -G1 --mem-per-cpu=1G
END
    done
    [[ ! -e failed ]]
}

@test "srun users are told of rewrites, and --explain-policy tells anyone everything" {
    run by_srun -J typed -p gpu -G1
    assert_contains "$output" 'srun: Set the GPU type to l40. [typed]'
    run submit alice --test-only --explain-policy -J stated --gpu-type=l40 --exclusive-node -t 90
    assert_success
    assert_contains "$output" 'This rule applies. [stated]' 'Added a GPU of type L40.' 'Set the partition to gpu.' \
        'In partition gpu it counts as nodes=1 tasks=1 cpus=64 memory=256G gpus=4 time=1:30:00.'
    assert_equal "$(squeue --noheader --states pending)" ''
}

@test "the options are harmless on a step, and a job submitted from a job does not inherit them" {
    id=$(submit alice --gpu-type=l40 --exclusive-node --explain-policy --wrap \
        "srun --gpu-type=none --gpu-mem=1T --exclusive-node $CLUSTER/bin/step; sbatch --parsable --hold --wrap true >inner 2>&1")
    wait_state COMPLETED "$id"
    assert_contains "$(<"slurm-$id.out")" 'step on gpu4 with GPUs 0'
    id=$(<inner)
    assert_matches "$id" '^[0-9]+$'
    shows 'Partition=cpu ' 'MinMemoryCPU=500M '
}

@test "an option carries over to a later component until it is turned off" {
    accepts --gpu-type=l40 --exclusive-node : -n1 : --gpu-type=any --exclusive-node=no
    assert_equal "$(squeue --noheader --sort i --format '%P %m')" $'gpu 0\ngpu 0\ncpu 500M'
    cancel_all
    as alice sbatch --hold <<<$'#!/bin/sh\n#SBATCH --gpu-type=l40\n#SBATCH hetjob\n#SBATCH --gpu-type=any\ntrue'
    assert_equal "$(squeue --noheader --sort i --format %P)" $'gpu\ncpu'
}

@test "without job_submit, an option is refused and not ignored" {
    use_plugins spank
    controller_restart
    refuses '--gpu-type would have no effect: the controller does not have sitepolicy in its JobSubmitPlugins.' --gpu-type=l40
    run by_srun --exclusive-node
    assert_failure
    assert_contains "$output" '--exclusive-node would have no effect'
    accepts
}
