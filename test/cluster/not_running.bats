#!/usr/bin/env bats
# Nobody pays for time in which their job could not have been running.

load helpers
load figures

setup_file() {
    cluster_configure --no-nodes --clock '2027-01-10 12:00'
    local node='Sockets=2 CoresPerSocket=24 ThreadsPerCore=1 RealMemory=65536'
    # A job named slow-setup is configuring until the file `ready` exists.
    install /dev/stdin "$CLUSTER/bin/set-up" <<END
#!/bin/sh
[ "\$SLURM_JOB_NAME" != slow-setup ] || until [ -e $CLUSTER/run/ready ]; do sleep 0.1; done
END
    slurm_conf <<END
DefMemPerCPU=500
PrologSlurmctld=$CLUSTER/bin/set-up
ResumeProgram=/bin/true
SuspendProgram=/bin/true
ResumeTimeout=1800
SuspendTime=100000000
NodeName=cpu[1-2] $node
NodeName=cloud[1-2] $node State=CLOUD
PartitionName=cpu Nodes=cpu[1-2] Default=YES
PartitionName=lenient Nodes=cpu[1-2] OverTimeLimit=30
PartitionName=cloud Nodes=cloud[1-2]
END
    cluster_start
    set_policy <<<'{"version": 1, "allocations": [{"name": "monthly", "default": {"core_hours": 10000}}]}'
}

setup() {
    test_setup
    next_month
}

# settled USER HOURS TOLERANCE: the user's jobs have ended, and cost so much.
settled() {
    figure_is "$1" core_hours.committed 0 0 && figure_is "$1" core_hours.used "$2" "$3"
}

# Slurm asks for the node a little after it has given it to the job, and ResumeTimeout runs from then.
is_powering_up() {
    scontrol show node "$1" | grep -q 'State=.*POWERING_UP'
}

@test "a job whose cloud node never boots pays nothing, also after a restart" {
    id=$(submit alice -p cloud -w cloud1 -n 48 -t 60 --no-requeue)
    wait_state CONFIGURING "$id"
    wait_for is_powering_up cloud1
    clock_advance 31m
    wait_for -t 60 job_is NODE_FAIL "$id"
    wait_for settled alice 0 0
    controller_restart
    wait_for settled alice 0 0
}

@test "a job pays from when its cloud node has booted" {
    id=$(submit alice -p cloud -w cloud2 -n 48 -t 2:00:00)
    wait_state CONFIGURING "$id"
    wait_for is_powering_up cloud2
    clock_advance 20m
    node_start cloud2 -b
    wait_for -t 60 job_is RUNNING "$id"
    clock_advance 1h
    finish "$id"
    wait_for settled alice 48 0.5
}

@test "a job does not pay for the time in which the controller's prolog sets it up" {
    id=$(submit alice -J slow-setup -n 48 -t 2:00:00)
    wait_state CONFIGURING "$id"
    clock_advance 20m
    sweeps_pass 2
    touch "$CLUSTER/run/ready"
    wait_state RUNNING "$id"
    clock_advance 1h
    finish "$id"
    wait_for settled alice 48 0.5
}

@test "a stalled controller charges no job past the limit that Slurm would have enforced" {
    plain=$(submit alice -n 48 -t 60 --output /dev/null --wrap "until [ -e $PWD/end ]; do sleep 0.1; done")
    lenient=$(submit bob -p lenient -n 48 -t 60)
    wait_state RUNNING "$plain" "$lenient"
    wait_for launches_are_done
    kill -STOP "$(daemon_pid slurmctld)"
    touch end
    clock_jump 36000
    kill -CONT "$(daemon_pid slurmctld)"
    scancel "$lenient"
    wait_for settled alice 48 0
    wait_for settled bob 72 0
}

@test "a clock that jumps ahead charges a job only to its reservation's end" {
    scontrol create reservation ReservationName=hour Nodes=cpu1 Users=alice StartTime=now Duration=60
    id=$(submit alice --reservation hour -n 48 -t 5:00:00)
    wait_state RUNNING "$id"
    clock_advance 10h
    scancel "$id"
    wait_for settled alice 47.5 0.5
}

@test "lowering a time limit to less than has run gives nothing back" {
    id=$(submit alice -n 10 -t 10:00:00)
    wait_state RUNNING "$id"
    clock_advance 5h
    as alice scontrol update "JobId=$id" TimeLimit=1
    scancel "$id"
    wait_for settled alice 50 0.2
}
