#!/usr/bin/env bats
# Changing the policy under a running controller, and the decision log.

load helpers
load faults

setup_file() {
    small_cluster_configure
    cluster_start
}

teardown() {
    free_state_disk
    test_teardown
}

# closing NAME [MORE]: a policy whose rule NAME refuses alice's jobs.
closing() {
    echo '{"version": 1, "rules": [{"name": "'"$1"'", "when": {"user": ["alice"]}, "forbid": true}]'"${2:+, $2}}"
}

refused_by() {
    run submit alice --test-only
    assert_failure && assert_contains "$output" "[$1]"
}

@test "a policy that is saved in place takes effect within 5 seconds, and the log says what was loaded" {
    closing first >"$POLICY"
    wait_for -t 4 log_has "sitepolicy: policy loaded from $POLICY: 1 rule, 0 caps, 0 allocations, 0 Lua files"
    refused_by first
}

@test "a change that keeps the file's size and time is seen" {
    set_policy < <(closing first)
    closing other >new
    touch -r "$POLICY" new
    cp -p new "$POLICY"
    wait_for refused_by other
}

@test "a good policy with a broken Lua file is not loaded at all, until that is fixed" {
    set_policy < <(closing first)
    set_rule rule.lua --broken <<<'local x = = 1'
    log_has 'rule.lua:1:'
    set_policy --broken < <(closing second)
    log_has "policy not loaded from $POLICY: the last good one stays in force."
    refused_by first
    metric_is policy_ok 0

    set_rule rule.lua <<<'require("sitepolicy").on_submit("lua", function(job)
        if job.user == "carol" then return require("sitepolicy").reject("Not carol.") end
    end)'
    refused_by second
    metric_is policy_ok 1
}

@test "the last good policy, with its Lua, outlasts a restart on a broken or missing file" {
    set_policy --broken <<<'{"version": 1, "rulez": []}'
    assert_contains "$(grep rulez "$CONTROLLER_LOG")" "$POLICY" '"rules"'
    logs 'the last good one stays in force' controller_restart
    refused_by second
    logs 'No such file' rm -r "$POLICY" "$CONF_DIR/sitepolicy.d/rule.lua"
    controller_restart
    refused_by second
    run submit carol
    assert_contains "$output" 'Not carol.'
}

@test "a policy that was loaded while the disk was full becomes the last good one when there is room" {
    fill_state_disk
    logs 'sitepolicy.last-good: cannot write it' set_policy < <(closing third)
    refused_by third
    cp "$STATE_DIR/sitepolicy.last-good" old
    free_state_disk
    wait_for "! cmp old $STATE_DIR/sitepolicy.last-good"
    controller_stop
    echo broken >"$POLICY"
    controller_start
    refused_by third
}

@test "with no good policy at all, queued jobs go on and submissions are refused, until there is one" {
    set_policy <<<"$ONE_JOB_POLICY"
    park_job
    controller_stop
    echo broken | tee "$STATE_DIR/sitepolicy.last-good" >"$POLICY"
    logs 'there is no good one, so submissions are refused' controller_start
    wait_state RUNNING "$parked"
    run submit carol
    assert_failure
    assert_contains "$output" "The site's policy could not be loaded"
    end_job "$running"

    set_policy <<<'{"version": 1}'
    submit carol
    wait_for charged_as_run "$running" 1 0
}

@test "a feature whose plugin is missing is an error in the log, and the rest goes on" {
    use_plugins job_submit,gate
    controller_restart
    logs 'error: sitepolicy: priority/sitepolicy is not loaded, and the policy needs it for: priority.' \
        set_policy < <(closing fourth '"priority": {"weights": {"age": 1}}')
    refused_by fourth
    metric_is plugins_missing 1
}

@test "the decision log can be rotated, and an unwritable one refuses nobody" {
    install -d -o slurm logs
    set_policy < <(closing logged "\"decision_log\": \"$PWD/logs/decisions\"")
    run submit alice --job-name before
    wait_for grep -q before logs/decisions
    mv logs/decisions logs/decisions.1
    run submit alice --job-name after
    wait_for grep -q after logs/decisions
    assert_equal "$(jq -s length logs/decisions.1) $(jq -s length logs/decisions)" '1 1'

    chmod 0 logs
    logs "cannot write the decision log $PWD/logs/decisions: Permission denied" run submit alice --job-name dropped
    wait_state RUNNING "$(submit bob)"
    wait_for metric_is decision_log_dropped_lines_total 1
    chmod 755 logs
    run submit alice --job-name again
    wait_for grep -q again logs/decisions
    assert_equal "$(jq -s length logs/decisions)" 2
}

@test "a decision log that hangs holds up no job, and slurmctld's stop only once" {
    mkfifo -m 666 pipe
    set_policy < <(closing hanging "\"decision_log\": \"$PWD/pipe\"")
    run submit alice
    assert_failure
    wait_state RUNNING "$(submit bob)"
    controller_stop
    assert_equal "$(log_count 'the thread sp-journal is stuck')" 1
}
