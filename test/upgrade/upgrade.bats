#!/usr/bin/env bats
# An upgrade from the last release, with jobs running and waiting. Run it through test/upgrade/run.

load ../cluster/helpers
load ../cluster/faults
load ../cluster/figures

OLD=$CLUSTER/old NEW=$CLUSTER/new

# install_suite FOLDER: as a package does, it leaves a running controller with the files that it has open.
install_suite() {
    cp -R --remove-destination "$1/." "$SITEPOLICY_PREFIX"
}

setup_file() {
    cp -R "$SITEPOLICY_PREFIX" "$NEW"
    cp -R "${RELEASE_PREFIX:?run this through test/upgrade/run}" "$OLD"
    chmod -R a+rX "$OLD"
    install_suite "$OLD"
    small_cluster_configure --clock '2027-01-31 21:00'
    cat >"$POLICY" <<'END'
{"version": 1, "timezone": "UTC", "gpus": {"a100": {"charge": 2}},
 "accounts": {"physics": {"groups": ["phys"]}, "biology": {"groups": ["bio"]}, "admins": {"users": ["root"]}},
 "caps": [{"name": "one-job", "per": "user", "when": {"user": ["bob"]}, "max": {"jobs": 1}}],
 "allocations": [{"name": "monthly", "period": "month", "default": {"core_hours": 1000, "gpu_hours": 1000},
                  "accounts": {"biology": {"core_hours": 40}}}],
 "priority": {"weights": {"fairshare": 1000}}}
END
    cluster_start
}

format() {
    sqlite3 -cmd '.timeout 5000' "$LEDGER" 'PRAGMA user_version'
}

format_is() {
    assert_equal "$(format)" "$1"
}

# Holds the lock that a backup holds, so that a write fails when it comes to commit.
begin_backup() {
    mkfifo backup
    sqlite3 -cmd '.timeout 5000' "$LEDGER" <backup >/dev/null 3>&- &
    exec {backup}>backup
    printf '%s\n' 'BEGIN;' 'SELECT count(*) FROM runs;' '.shell touch locked' >&"$backup"
    wait_for test -e locked
}

end_backup() {
    echo .quit >&"$backup"
    exec {backup}>&-
}

# history FOLDER: the grants, and the runs of the jobs that have ended, as that suite reports them.
history() {
    "$1/bin/sitepolicy" usage --period 2027 --by job --json | jq -c --argjson first "$long" '
        (.rows[] | select(.job_id < $first) | {job, name, user, account, partition, start, seconds, core_hours, gpu_hours}),
        (.grants[] | {account, allocation, period, core_hours, gpu_hours, made, by, reason})'
}

# biology FOLDER: the balance of the account in which nothing runs, as that suite's myusage has it.
biology() {
    as carol "$1/bin/myusage" --json | jq -c '.balances[] | [.allocation, .start, (.core_hours | .granted, .used, .available)]'
}

biology_is() {
    assert_equal "$(biology "$1")" "$2"
}

# Shows that the release's commands on a login node get answers.
old_commands_work() {
    assert_contains "$(as alice "$OLD/bin/myusage" --jobs)" 'Usage for Account physics' 'CPU Committed:' 'GPU Used:' "$long"
    assert_contains "$(as alice "$OLD/bin/myusage" --period 2027-01)" 'start=2027-01-01' alice
    assert_contains "$(as bob "$OLD/bin/sitepolicy" why "$parked")" 'one-job' "$running" fairshare
    assert_equal "$(as carol "$OLD/bin/sitepolicy" why "$held" --json | jq -r .waiting_for.name)" monthly
    assert_contains "$(as carol "$OLD/bin/sitepolicy" why "$held")" monthly core-hours
    assert_contains "$("$OLD/bin/sitepolicy" metrics)" 'sitepolicy_used_seconds{'
}

@test "nothing is lost in an upgrade, nor in a migration that fails, and the release's commands get answers" {
    across=$(start_job alice -c 2 -G 1 -J 'two months')
    array=$(start_job alice --array 1-2)
    requeued=$(start_job alice)
    clock_set '2027-02-01 02:00'
    scontrol requeuehold "$requeued"
    end_job "$across" "$array"
    spent=$(run_for 9h carol -c 4)
    sitepolicy grant biology --core-hours 5 --reason 'Before the upgrade'
    long=$(start_job alice -c 3 -G 2)
    park_job
    held=$(submit carol -c 2)
    wait_reason "$held" monthly
    clock_advance 1h
    wait_for charged_at_least "$long" 3600
    wait_for figure_is carol core_hours.granted 45 0
    history=$(history "$OLD") balance=$(biology "$OLD")
    assert_equal "$(wc -l <<<"$history")" 6

    # The new commands read the old controller's ledger, and leave it in its format.
    install_suite "$NEW"
    sitepolicy check
    assert_equal "$(history "$NEW")" "$history"
    assert_contains "$(sitepolicy refund "$spent" --dry-run --reason x)" 'Would refund 1 run: 36.0 core-hours'
    assert_contains "$(printf '%s\n' 'JobID|User|Start|End|NCPUS' '999|bob|1800000000|1800003600|1' |
        sitepolicy import --dry-run -)" 'Would add 1 record'
    run -1 sitepolicy grant biology --core-hours 1 --reason 'Too early'
    assert_contains "$output" 'Restart slurmctld'
    format_is 1

    # While the migration cannot commit, balances are known and jobs start. Then the controller dies.
    controller_stop
    begin_backup
    logs 'is locked by another process' controller_start
    wait_for biology_is "$NEW" "$balance"
    during=$(start_job alice -c 2)
    await_state_save
    controller_kill
    end_backup
    format_is 1
    assert_equal "$(history "$OLD")" "$history"

    controller_start
    wait_for format_is 2
    assert_equal "$(history "$NEW")" "$history"
    wait_for biology_is "$OLD" "$balance"
    job_is RUNNING "$long" "$running" "$during"
    wait_reason "$parked" 'one-job: bob holds 1'
    wait_reason "$held" monthly
    old_commands_work
    run -1 "$OLD/bin/sitepolicy" usage
    assert_contains "$output" 'from a newer release'

    # They get answers too once the policy has what the release never knew.
    jq '.units = {su: {charge: [{per_hour: "cores + 10 * gpus"}]}} | .allocations += [{name: "projects", period: "award",
        accounts: (.accounts | map_values({awards: [{start: "2027-01-21", end: "2028-01-19", su: 9000}], members: {"*": {su: "50%"}}}))}]' \
        "$POLICY" | set_policy
    wait_for 'as alice myusage | grep projects'
    wait_reason "$held" monthly
    old_commands_work

    # The release's runs can be corrected, and those that it began are charged once.
    sitepolicy refund "$spent" --reason 'After the upgrade'
    wait_state RUNNING "$held"
    clock_advance 1h
    end_job "$long" "$running" "$during"
    wait_state RUNNING "$parked"
    wait_for charged_as_run "$long" 3 4
    wait_for charged_as_run "$running" 1 0
    wait_for charged_as_run "$during" 2 0
    sitepolicy reprice --start 2027-01-01 --reason 'A new unit'
    is_near "$(sitepolicy usage --period 2027 --by job --json | jq ".rows[] | select(.job_id == $across) | .su * 3600 / .seconds")" 22 0.001
    assert_equal "$(sqlite3 -cmd '.timeout 5000' "$LEDGER" 'PRAGMA integrity_check')" ok
}
