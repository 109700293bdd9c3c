#!/usr/bin/env bats
# A login node that has no Slurm configuration of its own, and asks the controller for it.

load helpers
load faults

setup_file() {
    small_cluster_configure
    slurm_conf SlurmctldParameters=enable_configless
    cluster_start
}

# from_login_node USER COMMAND...: neither the configuration nor the ledger is on its disks.
from_login_node() {
    # shellcheck disable=SC2016 # the inner shell expands these
    unshare --mount sh -c 'mount -t tmpfs tmpfs "$CONF_DIR" && mount -t tmpfs tmpfs "$STATE_DIR" && exec "$@"' - \
        env -u SLURM_CONF SLURM_CONF_SERVER=ctl setpriv --reuid "$1" --regid "$1" --init-groups "${@:2}"
}

@test "the submit options work" {
    id=$(from_login_node alice sbatch --parsable --gpu-type=A100 -o /dev/null --wrap 'sleep infinity')
    wait_state RUNNING "$id"
    assert_contains "$(scontrol --details show job "$id")" GRES=gpu:a100:1
}

@test "myusage, why and metrics answer" {
    park_job
    assert_contains "$(from_login_node bob myusage)" 'Usage for Account bob on the test cluster'
    # shellcheck disable=SC2154 # park_job sets it
    assert_contains "$(from_login_node bob sitepolicy why "$parked")" 'It waits for the cap one-job'
    assert_contains "$(from_login_node bob sitepolicy metrics)" $'\nsitepolicy_policy_ok 1\n'
}

@test "a command that needs the ledger or the policy says where to run it" {
    for command in usage 'grant bob --core-hours 1 --reason test' 'import /dev/null' check describe; do
        # shellcheck disable=SC2086 # a command and its arguments
        run -1 from_login_node root sitepolicy $command
        assert_contains "${output,,}" 'run this on the controller'
        assert_lacks "$output" /proc
    done
}
