#!/usr/bin/env bats
# AuthInfo=use_client_ids: the controller has no users or groups, and jobs carry their owners'.
# Slurm has it from 23.11 on.

load helpers
load faults

setup_file() {
    slurm_at_least 23.11 || return 0
    small_cluster_configure
    slurm_conf AuthType=auth/slurm CredType=cred/slurm AuthInfo=use_client_ids
    head -c 1024 /dev/urandom | install -o slurm -m 600 /dev/stdin "$CONF_DIR/slurm.key"
    install -d -o slurm /run/slurmctld
    grep -E '^(root|slurm|nobody):' /etc/passwd >"$CLUSTER/run/passwd"
    grep -E '^(root|slurm|nogroup):' /etc/group >"$CLUSTER/run/group"
    cat >"$POLICY" <<'END'
{"version": 1, "accounts": {"physics": {"groups": ["phys"]}, "biology": {"users": ["carol"]}},
 "caps": [{"name": "one-job", "per": "user", "when": {"user": ["bob"]}, "max": {"jobs": 1}}]}
END
    cluster_start
}

# As the usual one, but slurmctld sees its own lists of users and groups. It hides its socket, so
# that clients get their credentials from slurmd, which knows the users and starts later.
controller_start() {
    # shellcheck disable=SC2016 # the inner shell expands these
    daemon_start slurmctld ctl root sh -c 'mount --bind "$CLUSTER/run/passwd" /etc/passwd &&
        mount --bind "$CLUSTER/run/group" /etc/group && mount -t tmpfs tmpfs /run/slurmctld &&
        exec setpriv --reuid slurm --regid slurm --init-groups "$@"' sh \
        env "LD_PRELOAD=$(plugin_preload)" slurmctld -D
    wait_for -t 60 listens 127.0.0.1:6817
}

# With auth/slurm, stock 23.11.4 has threads that die of SIGTERM before the state is saved.
controller_stop() {
    daemon_runs slurmctld || return 0
    echo 0 >"$CLUSTER/run/slurmctld.expected"
    scontrol shutdown slurmctld
    wait_for -t 60 test ! -e "$CLUSTER/run/slurmctld.pid"
}

@test "jobs are judged and counted by the identity that they carry, also after a restart" {
    slurm_at_least 23.11 || return 0
    park_job
    assert_equal "$(job_field "$running" Account)" physics
    run ! submit erin
    assert_contains "$output" 'You belong to no account'
    wait_for log_has 'check: done, with 0 errors and 0 warnings'
    log_has 'not checked: its users and groups'

    controller_restart
    # Before 23.11.5, auth/slurm needs more than libslurm exports: see docs/install.md.
    if ! slurm_at_least 23.11.5; then
        LD_PRELOAD=$(ldd "$(command -v sinfo)" | awk '$1 == "libslurmfull.so" { print $3 }')
        export LD_PRELOAD
    fi
    wait_for "as bob sitepolicy why $parked | grep 'one-job: bob holds 1'"
    job_is PENDING "$parked"
    as bob myusage --json | jq -e '.user == "bob" and .balances[0].account == "physics"'
    # Carol has no job to tell the controller who she is.
    as carol myusage --json | jq -e '.user == "carol" and .balances[0].account == "biology"'
}
