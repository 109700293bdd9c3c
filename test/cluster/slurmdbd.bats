#!/usr/bin/env bats
# With slurmdbd: what stock Slurm does still works, and so do caps, allocations and PrivateData.

load helpers
load figures

setup_file() {
    cluster_configure --slurmdbd --clock '2027-01-02 00:00'
    slurm_conf PriorityWeightPartition=1000 PriorityWeightFairshare=500 PriorityCalcPeriod=1 \
        PriorityDecayHalfLife=0 PriorityUsageResetPeriod=NONE \
        'PartitionName=low Nodes=mig1 PriorityJobFactor=1 PriorityTier=1' \
        'PartitionName=high Nodes=mig1 PriorityJobFactor=2 PriorityTier=1' \
        'PartitionName=tier Nodes=mig1 PriorityJobFactor=0 PriorityTier=5'
    cluster_start
    set_policy <<'END'
{"version": 1,
 "caps": [{"name": "gpus", "per": "account", "max": {"gpus": 8}}],
 "allocations": [{"name": "monthly", "when": {"partition": ["cpu"]}, "exhausted": "demote",
                  "demote_to": {"cpu": "low"}, "default": {"core_hours": 100}}],
 "priority": {"interval": 1, "half_usage": 100, "weights": {"fairshare": 10000, "time": 1000}}}
END
}

setup() {
    test_setup
    next_month
}

fill_mig1() {
    wait_state RUNNING "$(submit oper -p low -n 32 -t 2:00:00)"
}

# sprio_of ID FORMAT
sprio_of() {
    sprio --noheader --jobs "$1" --format "$2" | xargs
}

# differs_by ID OTHER POINTS: in priority, give or take 1.
differs_by() {
    is_near "$(priority_of "$1")" "$(priority_of "$2") + $3" 1
}

# ranks_like ID LOW HIGH: a job in both partitions has, in each, the priority of the job there.
ranks_like() {
    assert_equal "$(sprio --noheader --jobs "$1" --sort y --format '%r %Y' | xargs)" \
        "low $(priority_of "$2") high $(priority_of "$3")"
}

raw_usage_at_least() {
    (($(as "$1" sshare --noheader --parsable2 --Users --format RawUsage | head -1) >= $2))
}

@test "sshare works on a login node and shows usage, and GrpTRESMins still stops jobs" {
    run_for 1h carol -n 4 -t 2:00:00
    wait_for raw_usage_at_least carol 14400
    sacctmgr -i modify account biology set GrpTRESMins=cpu=200
    wait_for "scontrol show assoc_mgr accounts=biology flags=assoc | grep 'GrpTRESMins=cpu=200'"
    id=$(submit dave -t 10)
    wait_reason "$id" AssocGrpCPUMinutesLimit
    assert_contains "$(as dave sitepolicy why "$id")" "in Slurm's accounting" AssocGrpCPUMinutesLimit
    sacctmgr -i modify account biology set GrpTRESMins=cpu=-1
    wait_state RUNNING "$id"
}

@test "GrpTRESRunMins holds a job, and is given back when the one before it ends" {
    sacctmgr -i modify account physics set GrpTRESRunMins=cpu=100
    wait_for "scontrol show assoc_mgr accounts=physics flags=assoc | grep 'GrpTRESRunMins=cpu=100'"
    first=$(submit alice -t 60)
    wait_state RUNNING "$first"
    second=$(submit bob -t 60)
    wait_reason "$second" AssocGrpCPURunMinutesLimit
    scancel "$first"
    wait_state RUNNING "$second"
    sacctmgr -i modify account physics set GrpTRESRunMins=cpu=-1
    wait_for "scontrol show assoc_mgr accounts=physics flags=assoc | grep 'GrpTRESRunMins=cpu=N'"
}

@test "Slurm's weights and --nice add to our points, and sprio's total is squeue's" {
    fill_mig1
    low=$(submit alice -p low -t 24:00:00)
    high=$(submit alice -p high -t 24:00:00)
    nice=$(submit alice -p low -t 24:00:00 --nice=300)
    both=$(submit alice -p low,high -t 24:00:00)
    assert_equal "$(sprio_of "$low" %S)" 1010500
    assert_equal "$(sprio_of "$high" %P)" 1000
    # Slurm's fair share may change between any two readings.
    wait_for differs_by "$high" "$low" 500
    wait_for differs_by "$nice" "$low" -300
    for id in "$low" "$high" "$nice"; do
        wait_for "[[ \$(sprio_of $id %Y) == \$(priority_of $id) ]]"
    done
    wait_for ranks_like "$both" "$low" "$high"
}

@test "a refresh leaves holds and an admin's priority alone" {
    fill_mig1
    held=$(submit bob -p low -t 10 --hold)
    fixed=$(submit bob -p low -t 10)
    plain=$(submit bob -p low -t 10)
    scontrol update "job=$fixed" Priority=77
    before=$(priority_of "$plain")
    run_for 1h bob -p gpu -n 64 -t 2:00:00
    wait_for "((\$(priority_of $plain) < $before - 3000))"
    assert_equal "$(priority_of "$held") $(priority_of "$fixed")" '0 77'
    assert_contains "$(as bob sitepolicy why "$fixed")" 'Its priority is 77, set by an admin'
    as bob scontrol release "$held"
    wait_for "[[ \$(priority_of $held) == \$(priority_of $plain) ]]"
}

@test "PriorityTier goes before points, and squeue --start has an estimate" {
    blocker=$(submit oper -p low -n 32 -t 2:00:00)
    wait_state RUNNING "$blocker"
    favoured=$(submit alice -p high -n 32 -t 10)
    wait_for "[[ \$(squeue --start --noheader --jobs $favoured --format %S) == 20* ]]"
    is_near "$(instant "$favoured" StartTime)" "$(instant "$blocker" EndTime)" 60
    tiered=$(submit alice -p tier -n 32 -t 24:00:00)
    ranks_above "$favoured" "$tiered"
    scancel "$blocker"
    wait_state RUNNING "$tiered"
    job_is PENDING "$favoured"
}

@test "caps, demotion and myusage go by Slurm's associations" {
    wait_state RUNNING "$(submit alice -p gpu -G 8 -t 10:00:00)" "$(submit erin -A Biology -p gpu -G 1 -t 10:00:00)"
    wait_reason "$(submit erin -p gpu -G 1 -t 10)" 'gpus: physics holds 8 of 8 GPUs'
    queued=$(submit erin --hold -t 10)
    run_for 7h bob -n 16 -t 8:00:00
    wait_for field_is "$queued" Partition low
    wait_for "[[ \$(sacct -nXP -j $queued -o partition) == low ]]"
    as erin myusage --json | jq -e '[.balances[] | [.account, (.core_hours.used / 10 | floor)]] | sort
        == [["biology", 0], ["physics", 11]]'
}

@test "PrivateData keeps other people's usage and jobs from a user" {
    slurm_conf PrivateData=users,jobs
    controller_restart
    run_for 1h alice -t 2:00:00
    id=$(submit alice --hold -t 10)
    run as bob sitepolicy metrics
    assert_success
    assert_contains "$output" 'balances are left out'
    assert_lacks "$output" physics
    if ! slurm_at_least 23.02; then
        run as bob myusage
        assert_failure 1
        assert_contains "$output" PrivateData 'cannot tell who is asking'
        run as bob sitepolicy why "$id"
        assert_failure 1
        assert_contains "$output" PrivateData
        return
    fi
    assert_contains "$(as alice myusage)" $'\nalice '
    run as bob myusage
    assert_contains "$output" 'Account physics' 'CPU Used:  1.0 hours'
    assert_lacks "$output" alice
    run as carol myusage --account physics
    assert_failure 1
    assert_contains "$output" private
    run as bob sitepolicy why "$id"
    assert_failure 1
    assert_contains "$output" "no job $id that you may see"
    assert_contains "$(as alice sitepolicy why "$id")" 'on hold'
    assert_contains "$(as oper sitepolicy why "$id")" 'on hold'
    assert_contains "$(as oper myusage --account physics)" $'\nalice '
    assert_contains "$(as oper sitepolicy metrics)" 'account="physics"'
}

@test "a coordinator sees the account's members and jobs in myusage, even if the policy names no account" {
    slurm_conf_remove PrivateData
    controller_reconfigure
    set_policy <<<'{"version": 1}'
    sacctmgr -i add coordinator account=biology names=bob
    id=$(submit carol -t 10)
    wait_for "as bob myusage --jobs --json | jq -e 'any(.group_jobs[]; .job == \"$id\")'"
    as bob myusage --json | jq -e '[.balances[] | [.account, .managed]] == [["physics", false], ["biology", true]]'
    sacctmgr -i remove coordinator account=biology names=bob
}

@test "simulate reads what sacct and sacctmgr really print, by the commands in the manual" {
    local id start
    id=$(submit alice -p gpu --gres=gpu:a100:2 -t 10 --exclusive)
    wait_state RUNNING "$id"
    wait_for in_sacct "$id"
    start=$(job_field "$id" SubmitTime)
    scontrol update NodeName=smt1 State=DRAIN Reason=test
    scontrol create reservation ReservationName=class Nodes='cpu[1-2]' StartTime=now Duration=60 Users=bob
    sed -n '/^SLURM_TIME_FORMAT/,/>jobs.txt/p; /^sacctmgr/p' "$TOP/docs/simulation.md" | sed "s/2027-01-01/$start/" >dump
    wait_for 'bash dump && grep -q smt1 outages.txt && grep -q class reservations.txt'
    scontrol delete ReservationName=class
    scontrol update NodeName=smt1 State=RESUME
    run -0 --separate-stderr sitepolicy simulate jobs.txt --outages outages.txt --reservations reservations.txt --json --jobs jobs.csv
    assert_equal "$(jq -c '[.left_out.unreadable, .candidate.never_started, .recorded.jobs > 0]' <<<"$output")" '[[],0,true]'
    assert_contains "$output" 'Fair Tree' '"2-4 GPUs"'
    assert_lacks "$output" 'No node is ever down' 'slurm.conf lacks'
    assert_matches "$(grep "^$id," jobs.csv)" '^[0-9]+,alice(,[0-9]+){4}$'
}
