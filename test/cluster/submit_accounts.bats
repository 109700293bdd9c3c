# The rules beside slurmdbd: its default accounts and QOSs, its operators and coordinators, and the
# clients that need it.
# shellcheck disable=SC2154 # submitting.bash sets `id`

load helpers
load submitting

setup_file() {
    cluster_start --slurmdbd
    sacctmgr -i add qos slow
    sacctmgr -i modify user carol set qos+=slow defaultqos=slow
    sacctmgr -i add coordinator account=physics names=bob
    set_policy <<'END'
{
  "version": 1,
  "rules": [
    {"name": "slices", "when": {"mig": true}, "route": "mig"},
    {"name": "say", "require": ["time"]},
    {"name": "gpu-queue", "when": {"partition": ["gpu"]}, "require": ["gpus"]},
    {"name": "physics", "when": {"account": ["physics"]}, "max": {"time": "1:00:00"}},
    {"name": "slow", "when": {"qos": ["slow"]}, "max": {"nodes": 1}}
  ],
  "accounts": {"theory": {"users": ["alice"]}},
  "caps": [{"name": "one", "per": "account", "when": {"account": ["theory"]}, "max": {"jobs": 1}}]
}
END
}

@test "conditions see the default account and QOS of Slurm's associations" {
    refuses '[physics]' -t 2:00:00
    refuses '[physics]' -t 2:00:00 -A PHYSICS
    submit erin -t 2:00:00 -A biology
    wait_for '[[ $(submit carol -t 5 -N2 --test-only 2>&1) == *"[slow]"* ]]'
    id=$(submit carol --hold -t 5 -N2 --qos normal)
    run as carol scontrol update job="$id" QOS=
    assert_failure
    assert_contains "$output" 'Node count specification invalid'
    run as carol scontrol update job="$id" Account=physics
    assert_contains "$output" 'Invalid account'
}

@test "a coordinator's update is judged, and an operator's is not" {
    accepts -t 30
    run as bob scontrol update job="$id" Partition=gpu
    assert_failure
    assert_contains "$output" 'Invalid generic resource'
    wait_for as oper scontrol update job="$id" Partition=gpu
    shows 'Partition=gpu '
}

@test "slurmrestd and scrontab meet the same rules" {
    rest_start alice
    local path limits='"time_limit": 5, "memory_per_node": 1024' environment='{"A": "b"}'
    path=/slurm/$(rest_version alice)/job/submit
    ! slurm_at_least 23.02 || environment='["A=b"]'
    post() {
        rest alice "$path" --data '{"script": "#!/bin/sh\ntrue", "job": {"hold": true,
            "current_working_directory": "/tmp", "environment": '"$environment, $1}}"
    }
    assert_contains "$(post '"memory_per_node": 1024')" 'Time limit specification required'
    assert_contains "$(post "$limits"', "partition": "gpu"')" 'Invalid generic resource'
    assert_equal "$(squeue --noheader)" ''
    post "$limits"
    assert_equal "$(squeue --noheader --format '%u %a')" 'alice physics'

    has_scrontab || return 0
    run as alice scrontab - <<<$'#SCRON --mem=1G\n@daily true'
    assert_contains "$output" 'Time limit specification required'
    run as alice scrontab - <<<$'#SCRON --mem=1G -t 5 --gpu-type=a100\n@daily true'
    assert_contains "$output" 'scrontab cannot pass on --gpu-type.'
    as alice scrontab - <<<$'#SCRON --mem=1G -t 5 --gres=gpu:1g.35gb:1\n@daily true'
    assert_contains "$(squeue --noheader --format %P)" mig
    as alice scrontab -r
}

@test "where slurmdbd enforces nothing, a job counts against the account that the policy gave it" {
    slurm_conf_remove AccountingStorageEnforce
    controller_restart
    id=$(submit alice -t 2:00:00)
    wait_state RUNNING "$id"
    wait_reason "$(submit alice -t 2:00:00)" 'one: '
}
