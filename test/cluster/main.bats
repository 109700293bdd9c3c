#!/usr/bin/env bats
# The suite's main job from end to end, under the demo's policy. CI also runs this file on the
# installed packages, so it uses nothing from the build.

load helpers
load ../../scripts/demo.d/cluster

setup_file() {
    demo_cluster_start
}

@test "a job with no time and no memory is refused once, with both faults and the options to add" {
    run as alice sbatch --wrap true
    assert_failure
    assert_matches "${lines[0]}" 'no time limit.*--time.*\[say-what-you-need\]$'
    assert_matches "${lines[1]}" 'no memory request.*--mem.*\[say-what-you-need\]$'
    assert_equal "${lines[2]}" 'sbatch: error: See https://hpc.example.edu/policy'
    assert_equal "$(squeue --noheader)" ''
}

@test "a good job prints only its id" {
    run as alice sbatch --parsable -t 10 --mem 1G --wrap true
    assert_matches "$output" '^[0-9]+$'
    wait_state COMPLETED "$output"
}

@test "a MIG slice with no partition named runs in the mig partition" {
    id=$(submit alice -t 10 --mem 1G --gres gpu:1g.35gb:1 -o out -e err --wrap 'srun printenv CUDA_VISIBLE_DEVICES')
    wait_state COMPLETED "$id"
    assert_equal "$(job_field "$id" Partition) $(job_field "$id" NodeList)" 'mig mig1'
    assert_matches "$(<out)" '^[4-7]$'
}

@test "--gpu-type=l40 runs on the L40 node" {
    id=$(submit alice -t 10 --mem 1G --gpu-type=l40 -o out -e err --wrap 'srun printenv SLURMD_NODENAME CUDA_VISIBLE_DEVICES')
    wait_state COMPLETED "$id"
    assert_equal "$(<out)" $'gpu4\n0'
}

@test "--exclusive-node gets all the node's cores and memory" {
    id=$(submit alice -t 10 --exclusive-node)
    wait_state RUNNING "$id"
    assert_contains "$(scontrol show node "$(job_field "$id" NodeList)")" 'CPUAlloc=16 ' 'AllocMem=65536 '
}

@test "the new options are in sbatch --help" {
    assert_contains "$(as alice sbatch --help)" --gpu-type --exclusive-node
}

@test "a 9-GPU job is refused under a cap of 8" {
    run as alice sbatch -p gpu -t 10 --mem 1G --gpus 9 --wrap true
    assert_failure
    assert_contains "$output" '9 GPUs' '[eight-gpus]'
}

@test "a third 4-GPU job waits, squeue names the cap, and it starts when one ends" {
    job=(-p gpu -t 10 --mem 1G --gpus 4)
    first=$(submit alice "${job[@]}")
    second=$(submit alice "${job[@]}")
    wait_state RUNNING "$first" "$second"
    third=$(submit alice "${job[@]}")
    wait_reason "$third" eight-gpus

    wait_state RUNNING "$(submit bob "${job[@]}")"
    job_is PENDING "$third"
    scancel "$first"
    wait_state RUNNING "$third"
}

@test "myusage shows a user the hours that their job used, also after a restart" {
    id=$(submit erin -c 2 -t 4:00:00 --mem 1G)
    wait_state RUNNING "$id"
    clock_advance 3h
    cancel_all
    wait_for used_at_least erin 6
    assert_matches "$(as erin myusage)" $'\n''erin +6\.0 '
    used=$(hours_used erin)

    controller_restart
    wait_for used_at_least erin 6
    assert_equal "$(hours_used erin)" "$used"
}

@test "an account with no hours left waits, until the next month" {
    id=$(submit carol -c 16 -t 3:00:00 --mem 1G)
    wait_state RUNNING "$id"
    clock_advance 3h
    cancel_all
    id=$(submit dave -t 10 --mem 1G)
    wait_reason "$id" monthly

    wait_state RUNNING "$(submit alice -t 10 --mem 1G)"
    job_is PENDING "$id"
    scancel --user alice
    clock_set '2027-02-01 00:00:05'
    wait_state RUNNING "$id"
}

@test "a user who has used hours ranks lower, in squeue and sprio, until the next month" {
    wait_state RUNNING "$(submit alice -c 16 -t 6:00:00 --mem 1G)"
    clock_advance 5h
    cancel_all
    scontrol update PartitionName=mig State=DOWN
    heavy=$(submit alice -p mig -t 10 --mem 1G --gres gpu:1g.35gb:1)
    light=$(submit bob -p mig -t 10 --mem 1G --gres gpu:1g.35gb:1)
    wait_for priorities "$heavy" -lt "$light"
    assert_equal "$(sprio --noheader --sort -y --format %u | xargs)" 'bob alice'

    clock_set "$(date +%Y-%m-01) + 1 month"
    wait_for priorities "$heavy" -eq "$light"
    assert_equal "$(sprio --noheader --format %Y | xargs)" '1010000 1010000'
    scontrol update PartitionName=mig State=UP
}

@test "a Lua rule refuses a job with its own message" {
    run as alice sbatch -t 10 --mem 1G --job-name test --wrap true
    assert_failure
    assert_contains "$output" "Half the queue is called 'test'." '[job-names]'
}

@test "check names the file and the key of a mistake, and saving it leaves the old policy in force" {
    sitepolicy check
    sed 's/"require"/"requier"/' "$POLICY" >draft.json
    run sitepolicy check draft.json
    assert_failure 1
    assert_contains "$output" draft.json 'rules[1]' requier '"require"'

    set_policy --broken <draft.json
    run as alice sbatch --wrap true
    assert_failure
    assert_contains "$output" '[say-what-you-need]'
    wait_state COMPLETED "$(submit alice -t 10 --mem 1G --wrap true)"
}
