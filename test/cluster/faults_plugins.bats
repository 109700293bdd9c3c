#!/usr/bin/env bats
# Each plugin alone, and taking them out of slurm.conf.

load helpers
load faults

setup_file() {
    small_cluster_configure
    slurm_conf 'NodeName=node2 CPUs=8 RealMemory=65536 Gres=gpu:v100:2' 'PartitionName=mixed Nodes=node[1-2] DefaultTime=60'
    cluster_start
}

V100_CAP='{"name": "v100", "per": "user", "when": {"gpu_type": ["v100"]}, "max": {"gpus": 1}}'

restart_with() {
    use_plugins "$1" && controller_restart
}

@test "taking all the plugins out leaves nothing parked" {
    set_policy <<<"${ONE_JOB_POLICY/\"caps\": \[/\"caps\": [$V100_CAP,}"
    start_job alice -p mixed -G v100:1
    turned_back=$(submit alice -p mixed -x node1 -G 1)
    wait_for log_has "job $turned_back goes back to the queue"
    park_job
    array=$(submit bob --array 1-2)
    wait_reason "$array" one-job
    restart_with none
    wait_state RUNNING "$parked" "$array" "$turned_back"
}

@test "so does taking out the gate, where priority was never loaded, even after a reconfigure" {
    restart_with job_submit,gate
    park_job
    use_plugins none
    # Before 23.11, this changes nothing but job_submit.
    controller_reconfigure || true
    controller_restart
    wait_state RUNNING "$parked"
}

@test "after a crash and their removal, the manual's command frees a parked job" {
    restart_with job_submit,priority,gate
    park_job
    array=$(submit bob --array 1-2)
    wait_reason "$array" one-job
    await_state_save
    controller_kill
    use_plugins none
    controller_start
    reason_has "$parked" one-job
    eval "$(grep 'xargs -r scontrol release' "$TOP/docs/operations.md")"
    wait_state RUNNING "$parked" "$array"
}

@test "the gate alone holds caps and counts hours, and the log names what is missing" {
    logs 'job_submit/sitepolicy is not loaded, and the policy needs it for: caps, allocations' restart_with gate
    park_job
    wait_for charged_at_least "$running" 1
    end_job "$running"
    wait_state RUNNING "$parked"
    end_job "$parked"
    wait_for charged_as_run "$running" 1 0
    wait_for books_agree bob
}

@test "a reconfigure that fails leaves the gate at work" {
    # Before 23.11, slurmctld ends on a broken slurm.conf. Run in the foreground, it always does.
    slurm_at_least 23.11 || return 0
    controller_stop
    mkdir -m 777 own
    cp "$CONF_DIR"/*.{conf,json} own
    sed -i "s|^SlurmctldPidFile=.*|SlurmctldPidFile=$PWD/own/pid|" own/slurm.conf
    as slurm env "LD_PRELOAD=$(plugin_preload)" slurmctld -f "$PWD/own/slurm.conf" 3>&-
    wait_for controller_is primary UP
    park_job
    echo NoSuchKey=1 >>own/slurm.conf
    run scontrol reconfigure
    assert_failure
    end_job "$running"
    wait_state RUNNING "$parked"
    end_job "$parked"
    wait_for charged_as_run "$parked" 1 0

    pid=$(<own/pid)
    kill "$pid"
    wait_for test ! -e "/proc/$pid"
    controller_start
}

@test "job_submit alone refuses a job that alone exceeds a cap, and makes no job wait" {
    set_policy <<<'{"version": 1, "caps": [{"name": "four", "per": "user", "max": {"gpus": 4}}]}'
    logs 'burst_buffer/sitepolicy is not loaded, and the policy needs it for: caps.' restart_with job_submit
    run submit bob -G 5
    assert_failure
    assert_contains "$output" '[four]'
    wait_state RUNNING "$(submit bob -G 4)" "$(submit bob -G 4)"
    run as bob myusage
    assert_failure
    assert_contains "$output" 'gate is not loaded'
}

@test "priority alone meters usage, and ranks by it" {
    set_policy <<<'{"version": 1, "priority": {"interval": 1, "half_usage": 0.01, "weights": {"fairshare": 10000}}}'
    restart_with priority
    id=$(start_job carol -c 16)
    heavy=$(submit carol)
    light=$(submit dave)
    wait_for "((\$(job_field $heavy PriorityLong) < \$(job_field $light PriorityLong)))"
    assert_equal "$(job_field "$light" PriorityLong)" 1010000
    end_job "$id"
    wait_for charged_as_run "$id" 16 0
}

@test "job_submit can be added and taken out by a reconfigure" {
    set_policy <<<'{"version": 1, "rules": [{"name": "closed", "forbid": true}]}'
    use_plugins job_submit,priority
    controller_reconfigure
    run submit alice
    assert_contains "$output" '[closed]'
    use_plugins priority
    logs 'job_submit/sitepolicy is not loaded, and the policy needs it for: rules' controller_reconfigure
    submit alice
}
