#!/usr/bin/env bats
# Users' names and groups follow the directory, and outlast its errors.

load helpers
load faults
load figures

setup_file() {
    small_cluster_configure --clock '2027-01-02 00:00'
    slurm_conf 'PartitionName=closed Nodes=node1 DefaultTime=10 State=DOWN'
    cat >"$POLICY" <<'END'
{"version": 1,
 "rules": [{"name": "physicists", "when": {"name": ["beam"]}, "unless": {"group": ["phys"]}, "forbid": true}],
 "priority": {"interval": 3600, "half_usage": 1, "weights": {"fairshare": 10000}}}
END
    cluster_start
}

setup() {
    test_setup
    cp /etc/group /etc/passwd .
}

teardown() {
    end_hang
    chmod 644 /etc/group
    cat group >/etc/group
    cat passwd >/etc/passwd
    test_teardown
}

@test "the first job after two users swap places in a group is judged by the new groups" {
    submit alice --hold --job-name beam
    run ! submit erin --hold --job-name beam
    sed '/^phys:/s/alice/erin/' group >/etc/group
    clock_advance 2m
    run ! submit alice --hold --job-name beam
    assert_contains "$output" '[physicists]'
    submit erin --hold --job-name beam
}

@test "a user keeps their groups while the directory fails, and the log says so" {
    submit bob --hold --job-name beam
    chmod 600 /etc/group
    clock_advance 2m
    submit bob --hold --job-name beam
    submit bob --hold --job-name beam
    log_has "cannot look up uid $(id -u bob)"

    sed '/^phys:/s/,bob//' group >/etc/group
    chmod 644 /etc/group
    clock_advance 2m
    run ! submit bob --hold --job-name beam
}

# Each look-up of a group by the controller now waits, until end_hang.
hang_directory() {
    mkfifo -m 644 "$CLUSTER/run/hung"
    nsenter --target "$(daemon_pid slurmctld)" --mount mount --bind "$CLUSTER/run/hung" /etc/group
}

end_hang() {
    [[ -p $CLUSTER/run/hung ]] || return 0
    nsenter --target "$(daemon_pid slurmctld)" --mount umount --lazy /etc/group
    : <>"$CLUSTER/run/hung"
    rm "$CLUSTER/run/hung"
}

@test "a directory that hangs delays nobody under a policy that names no group" {
    cp "$POLICY" policy
    set_policy <<<'{"version": 1}'
    id=$(submit dave --hold)
    clock_advance 2h
    hang_directory
    as dave scontrol update "job=$id" Name=new
    end_hang
    set_policy <policy
}

@test "queued jobs are scored again when the directory gives their owner's name" {
    set_rule rule.lua <<<'require("sitepolicy").on_priority("carol", function(job)
        if job.user == "carol" then return 100000 end end)'
    uid=$(id -u carol)
    run_for 1h carol -t 2:00:00
    early=$(submit carol -p closed)
    grep -v '^carol:' passwd >/etc/passwd
    controller_restart
    late=$(submit "$uid" -p closed)
    wait_for priority_is "$early" 1110000
    priority_is "$late" 1010000

    cat passwd >/etc/passwd
    wait_for "is_near \$(priority_of $early) 1105000 100"
    wait_for "is_near \$(priority_of $late) 1105000 100"
}
