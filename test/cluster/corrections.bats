#!/usr/bin/env bats
# Corrections beside a running controller, as docs/corrections.md gives them: balances, priority and
# reports must agree within 5 seconds. The tests follow on from each other.

load helpers
load faults
load figures

setup_file() {
    small_cluster_configure --clock '2027-01-31 20:00'
    cat >"$POLICY" <<'END'
{"version": 1, "timezone": "UTC",
 "units": {"su": {"label": "SU", "charge": [{"per_hour": "2 * cores"}]}},
 "accounts": {"physics": {"users": ["alice", "bob", "erin"]}, "biology": {"users": ["carol", "erin"]}},
 "allocations": [{"name": "monthly", "default": {"su": 100}}],
 "priority": {"unit": "su", "half_usage": 10, "weights": {"fairshare": 10000, "account_fairshare": 10000}}}
END
    cluster_start
}

# agree ACCOUNT USER QUEUED-JOB SU: the balance, the report and the job's priority all go by that many
# SU this month. The user is the only one who has used the account.
agree() {
    figure_is "$2" units.su.used "$4" 0.3 --account "$1" &&
        is_near "$(sitepolicy usage --account "$1" --json | jq .total.su)" "$4" 0.3 &&
        is_near "10 * (20000 / ($(priority_of "$3") - 1000000) - 1)" "$4" 0.3
}

# waiting_job USER ACCOUNT: prints the id of a job that has a priority and does not start.
waiting_job() {
    submit "$1" --account "$2" --time 1 --begin now+30days
}

# soon COMMAND...: what a correction promises. The controller looks twice a second.
soon() {
    wait_for -t 5 "$@"
}

@test "a job that its node's failure killed is refunded in both months that it ran in" {
    id=$(start_job alice -c 4 -t 600 --no-requeue)
    clock_set '2027-02-01 03:00'
    wait_for charged_at_least "$id" 3600
    run -1 sitepolicy refund "$id" --reason Early
    assert_contains "$output" "job $id is still running"
    scontrol update NodeName=node1 State=DOWN Reason=broken
    wait_state NODE_FAIL "$id"
    node_resume node1
    queued=$(waiting_job alice physics)
    wait_for agree physics alice "$queued" 24

    assert_matches "$(sitepolicy refund "$id" --state NODE_FAIL --reason 'node1 failed')" 'Refunded 1 run: 28.[0-9] core-hours and 5[56].[0-9] SU'
    soon agree physics alice "$queued" 0
    figure_is alice units.su.used 0 0.001 --period 2027-01
    assert_equal "$(as alice myusage --jobs --json | jq -c '[.jobs[] | [.job, .su == 0]]')" "[[\"$id\",true]]"
}

@test "a transfer moves an array's charge to the right project, where a waiting job feels it" {
    id=$(start_job erin --account physics -c 2 -t 600 --array 1-2)
    clock_advance 5h
    end_job "$id"
    wrong=$(waiting_job erin physics)
    wait_for agree physics erin "$wrong" 40
    held=$(submit bob -c 4 -t 600)
    wait_reason "$held" monthly

    assert_contains "$(sitepolicy transfer "$id" --to biology --reason 'Submitted to the wrong project')" 'Moved 2 runs to biology'
    soon job_is RUNNING "$held"
    end_job "$held"
    right=$(waiting_job erin biology)
    soon agree biology erin "$right" 40
    soon agree physics alice "$(waiting_job alice physics)" 0
}

@test "a requeued job's first run is refunded while it waits, and a charge and a new price count at once" {
    next_month
    id=$(start_job carol -t 600)
    clock_advance 5h
    scontrol requeuehold "$id"
    queued=$(waiting_job carol biology)
    wait_for agree biology carol "$queued" 10
    sitepolicy refund "$id" --percent 50 --reason 'A slow node'
    soon agree biology carol "$queued" 5

    sitepolicy charge biology --amount su=20 --user carol --id res-42 --reason 'A reservation'
    soon agree biology carol "$queued" 25
    sed 's/2 \* cores/4 * cores/' "$POLICY" | set_policy
    sitepolicy reprice --start 2027-03-01 --reason 'A wrong rate'
    soon agree biology carol "$queued" 30
    controller_kill
    controller_start
    wait_for figure_is carol units.su.used 30 0.3
}

@test "a job that is cancelled in its first seconds can be refunded at once" {
    id=$(start_job bob -t 10)
    clock_advance 1m
    scancel "$id"
    assert_contains "$(sitepolicy refund "$id" --reason 'By mistake')" 'Refunded 1 run'
}
