#!/usr/bin/env bats
# What myusage and why show, and what PrivateData keeps from them.

load helpers
load faults
load figures

setup_file() {
    small_cluster_configure
    cluster_start
}

# set_sections JSON
set_sections() {
    set_policy <<<"{\"version\": 1, \"timezone\": \"$(steady_zone)\"${1:+,} $1}"
}

@test "--jobs lists the last jobs of the account or period that is asked for" {
    set_sections ''
    {
        echo 'JobIDRaw|JobID|JobName|User|Account|Partition|State|Start|End|ElapsedRaw|AllocTRES'
        echo '9000|9000|old|dave|early|main|COMPLETED|2020-01-10T00:00:00|2020-01-10T01:00:00|3600|cpu=1,node=1'
        seq 9001 9060 | sed 's/.*/&|&|new|dave|late|main|COMPLETED|2020-03-10T00:00:00|2020-03-10T01:00:00|3600|cpu=1,node=1/'
    } >history
    sitepolicy import history
    assert_equal "$(as dave myusage --jobs --json | jq '.jobs | length')" 50
    assert_equal "$(as dave myusage --jobs --json --account early | jq -c '[.jobs[].job]')" '["9000"]'
    assert_equal "$(as dave myusage --jobs --json --period 2020-01 | jq -c '[.jobs[].job]')" '["9000"]'
}

@test "an account whose jobs are refused for having no allocation is not shown as unlimited" {
    set_sections '"allocations": [{"name": "monthly", "accounts": {"alice": {"core_hours": 10}}}]'
    run ! submit carol
    assert_contains "$output" 'has no allocation'
    run -0 as carol myusage
    assert_contains "$output" '0.0 hours (no allocation)' 'any job under the allocation monthly'
    as carol myusage --json | jq -e '.balances[0] | .core_hours.granted == 0 and .refused_by == ["monthly"]'
    assert_lacks "$(as alice myusage)" Refused
}

@test "a job's name and account come out printable in myusage and why" {
    set_sections ''
    id=$(start_job erin --job-name $'a\e[2Jb\u202ec' --account $'x\ey\u202ez')
    run -0 as erin myusage --jobs
    assert_contains "$output" 'a?[2Jb?c' 'x?y?z'
    assert_lacks "$output" $'\e' $'\u202e'
    run -0 as erin sitepolicy why "$id"
    assert_contains "$output" 'account x?y?z'
}

@test "under PrivateData, using another's account does not show its figures" {
    set_sections ''
    slurm_conf PrivateData=usage
    controller_restart
    start_job bob -t 9:00:00
    end_job "$(start_job alice --account bob)"
    queued=$(submit alice --account bob --hold -t 9:00:00)
    own=$(submit alice --hold -t 10)
    run ! as alice myusage --account bob
    assert_contains "$output" private

    set_sections '"allocations": [{"name": "monthly", "default": {"core_hours": 10}}]'
    wait_for "sitepolicy why $queued --json | jq -e '.state == \"PENDING\"'"
    as alice sitepolicy why "$queued" --json | jq -e '.waiting_for == null and .priority.factors == null'
    run ! as alice scontrol update "job=$own" NumTasks=16 TimeLimit=9:00:00
    as bob sitepolicy why "$own" --json | jq -e '.refused_update == null'
    slurm_at_least 23.02 || return 0
    as alice myusage --json | jq -e '[.balances[].account] == ["alice"]'
    as alice sitepolicy why "$own" --json | jq -e '.refused_update and .priority.factors'
}
