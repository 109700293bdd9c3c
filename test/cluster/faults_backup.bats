#!/usr/bin/env bats
# A backup controller takes over, and the primary comes back. They share StateSaveLocation.

load helpers
load faults

setup_file() {
    small_cluster_configure --backup
    cluster_start
}

# Clients try the dead primary for seconds before they turn to the backup, so these know only it.
on_backup() {
    SLURM_CONF=$CONF_DIR/backup-only.conf "$@"
}

@test "caps and hours carry over to the backup when the primary is killed, and back, twice" {
    sed '/^SlurmctldHost=ctl/d' "$SLURM_CONF" >"$CONF_DIR/backup-only.conf"
    long=$(start_job alice -c 2 -G 1)
    for stop in controller_kill controller_stop; do
        park_job
        await_state_save
        logs 'Running as primary controller' "$stop"
        wait_for on_backup squeue
        on_backup wait_reason "$parked" one-job
        on_backup end_job "$running"
        on_backup wait_state RUNNING "$parked"
        third=$(on_backup submit bob)
        on_backup wait_reason "$third" one-job
        on_backup wait_for charged_as_run "$running" 1 0
        on_backup as bob myusage

        if [[ $stop == controller_kill ]] || slurm_at_least 23.11; then
            controller_start
        else
            # This Slurm's backup joins its scheduling thread again when it steps down a second time, and may crash.
            on_backup await_state_save
            daemon_stop backup KILL
            controller_start
            backup_start
        fi
        wait_reason "$third" one-job
        end_job "$third" "$parked"
        wait_for charged_as_run "$parked" 1 0
        wait_for books_agree bob
        assert_equal "$(cat /proc/"$(daemon_pid backup)"/task/*/comm | grep -cE '^sp-(ledger|sweep|query)')" 0
    done
    end_job "$long"
    wait_for charged_as_run "$long" 2 1
    wait_for books_agree alice
    assert_equal "$(log_count 'error: sitepolicy')" 0
}

@test "a backup in standby leaves the last good policy alone, and follows it if it has no good one" {
    backup_stop
    mkdir -m 755 own
    cp "$CONF_DIR"/*.conf own
    echo '{"version": 1, "comment": "an old copy"}' >own/sitepolicy.json
    cp "$STATE_DIR/sitepolicy.last-good" before
    SLURM_CONF=$PWD/own/slurm.conf logs "policy loaded from $PWD/own" backup_start
    cmp before "$STATE_DIR/sitepolicy.last-good"

    backup_stop
    rm own/sitepolicy.json
    SLURM_CONF=$PWD/own/slurm.conf logs 'the last good one stays in force' backup_start
    logs 'took up the last good policy' set_policy <<<'{"version": 1, "rules": [{"name": "closed", "forbid": true}]}'
    logs 'Running as primary controller' controller_stop
    wait_for on_backup squeue
    run on_backup submit alice
    assert_failure
    assert_contains "$output" '[closed]'
}
