#!/usr/bin/env bats
# The harness itself, on stock Slurm: what the other files take for granted.

load helpers

setup_file() {
    cluster_configure --plugins none --slurmdbd --backup --clock '2027-01-15 12:00'
    slurm_conf 'PartitionName=extra Nodes=cpu1 MaxTime=10' KillWait=2
    cluster_start
}

@test "the cluster has no network but loopback" {
    assert_equal "$(ip -brief link | cut -d ' ' -f 1)" lo
}

@test "a job runs as its user, on its node, and its step sees its GPUs" {
    run as carol srun -p gpu --gres gpu:L40:2 sh -c 'id -Gn; hostname; echo "$CUDA_VISIBLE_DEVICES"'
    assert_equal "$output" $'carol bio\ngpu4\n0,1'
}

@test "a line of slurm.conf can be added or replaced" {
    assert_equal "$(sinfo -h -p extra -o %l)" 10:00
    assert_equal "$(grep ^KillWait "$SLURM_CONF")" KillWait=2
}

@test "a number stands for a user with no passwd entry" {
    run as 4242 id -un
    assert_failure
    assert_contains "$output" 4242
}

@test "moving the clock ages a running job, in slurmdbd too" {
    id=$(submit alice -p mig --gres gpu:1g.35gb:1 -t 5:00:00)
    wait_state RUNNING "$id"
    clock_advance 2h
    assert_matches "$(date '+%F %R')" '^2027-01-15 14:0'
    scancel "$id"
    wait_for "sacct -nXP -j $id -o state,account,elapsed | grep '^CANCELLED.*|physics|02:00:'"
}

@test "a job is in sacct only once the controller has recorded it, not when its batch step has" {
    id=$(submit alice -J recorded)
    wait_state RUNNING "$id"
    wait_for in_sacct "$id"
    assert_equal "$(sacct -nXP -j "$id" -o jobname,user)" 'recorded|alice'
}

@test "an operator may change another user's job" {
    id=$(submit alice --hold -t 10)
    run ! as bob scontrol update job="$id" TimeLimit=20
    as oper scontrol update job="$id" TimeLimit=20
    assert_equal "$(job_field "$id" TimeLimit)" 20:00
}

@test "jobs arrive through slurmrestd, and scrontab where Slurm has it" {
    rest_start bob
    environment='["PATH=/bin"]'
    slurm_at_least 23.02 || environment='{"PATH": "/bin"}'
    run rest bob "/slurm/$(rest_version bob)/job/submit" --data \
        '{"script": "#!/bin/sh\ntrue", "job": {"current_working_directory": "'"$PWD"'", "environment": '"$environment"'}}'
    wait_state COMPLETED "$(jq .job_id <<<"$output")"

    has_scrontab || return 0
    echo '@daily true' | as bob scrontab -
    assert_equal "$(squeue -h -u bob -o %r)" BeginTime
    as bob scrontab -r
}

@test "a job outlives a reconfigure, a restart and an outage of slurmdbd" {
    backup_stop
    id=$(submit alice)
    wait_state RUNNING "$id"
    controller_reconfigure
    controller_restart
    slurmdbd_stop
    job_is RUNNING "$id"
    slurmdbd_start
    backup_start
}

@test "the state disk can be filled and freed" {
    fill_state_disk
    run ! dd if=/dev/zero of="$STATE_DIR/more" bs=512k count=1
    free_state_disk
    dd if=/dev/zero of="$STATE_DIR/more" bs=512k count=1
}

@test "the backup takes over from a killed controller" {
    controller_kill
    wait_for -t 60 log_has 'taking over'
    wait_for squeue
    wait_state COMPLETED "$(submit alice --wrap true)"
    controller_start
}

@test "wait_for says what it waited for, and shows the queue" {
    id=$(submit alice --hold)
    run wait_for -t 0 job_is RUNNING "$id"
    assert_failure
    assert_contains "$output" "Job $id is PENDING, not RUNNING" JobHeldUser slurmctld.log
}

@test "a crash of the controller fails the file" {
    backup_stop
    kill -s KILL "$(daemon_pid slurmctld)" # ASan would catch a SEGV
    # Not wait_for, which gives up at a crash.
    timeout 30 sh -c 'while test -e "$CLUSTER/run/slurmctld.pid"; do sleep 0.1; done'
    run cluster_stop
    rm "$CLUSTER/log/crashes"
    assert_failure
    assert_contains "$output" 'slurmctld ended with status 137'
}
