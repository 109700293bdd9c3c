#!/usr/bin/env bats
# sitepolicy simulate: the model, on workloads small enough to work out by hand, and against the oracle.

load helpers
load simulating

@test "the waits are close to those of a real slurmctld, and winners and losers are right" {
    "$TOP/test/oracle/compare" --json >figures.json
    jq --compact-output '.windows[], .sets[]' figures.json
    # The model is deterministic, so these can be close to the figures in docs/simulation-accuracy.md.
    holds figures.json '.sets | length == 3 and all(.median_mean_error <= 3 and .median_p90_error <= 3 and .other_fate == 0)'
    holds figures.json '.sets | map(.meeting_targets) | add >= 31'
    holds figures.json '.sets | (map(.named) | add) as $named | $named >= 90 and (map(.right) | add) >= 0.95 * $named'
    holds figures.json '[.windows[] | select(.close == 100 and (.mean_error | fabs) < 0.5)] | length >= 12'
    holds figures.json '[.windows[].real_time | values] | length == 1 and .[0].differences.worst <= 10'
}

@test "backfill starts a short job ahead of a wide one, but not a long one" {
    job 1 alice 0 60 60
    job 2 alice 1 60 60 nodes=2
    job 3 bob 2 120 120
    job 4 bob 3 30 30
    assert_equal "$(starts)" '0 60 120 3'
    echo SchedulerType=sched/builtin >>slurm.conf
    assert_equal "$(starts)" '0 60 120 120'
}

@test "jobs share a node until its cores, its memory or its GPUs of their type are gone" {
    job 1 alice 0 60 60 partition=gpu cpus=1 gpus=a100=2
    job 2 alice 0 60 60 partition=gpu cpus=1 gpus=a100=1
    job 3 alice 1 30 30 partition=gpu cpus=1 gpus=v100=1
    job 4 bob 0 60 60 cpus=1 nodes=2 memory=6000
    job 5 bob 1 10 10 cpus=1 memory=6000
    job 6 bob 2 10 10 cpus=1
    assert_equal "$(starts)" '0 60 1 0 60 2'
}

@test "a job that was given whole nodes takes them again" {
    job 1 alice 0 60 60 nodes=2 cpus=1 given=8
    job 2 bob 1 10 10 cpus=1
    assert_equal "$(starts)" '0 60'
}

@test "a higher PriorityTier goes first on the nodes that two partitions share" {
    echo 'PartitionName=urgent Nodes=c[1-2] PriorityTier=2' >>slurm.conf
    job 1 alice 0 60 60 nodes=2
    job 2 alice 1 60 60 nodes=2
    job 3 bob 2 60 60 nodes=2 partition=urgent
    assert_equal "$(starts)" '0 120 60'
}

@test "multifactor's size weight and the policy's fairshare each change the order" {
    job 1 alice 0 60 60 nodes=2
    job 2 alice 1 60 60 nodes=2 cpus=7
    job 3 bob 2 60 60 nodes=2 cpus=6
    job 4 alice 3 60 60 nodes=2
    assert_equal "$(starts)" '0 60 120 180'
    policy '"priority": {"weights": {"fairshare": 10000}}'
    assert_equal "$(starts)" '0 120 60 180'
    policy
    echo PriorityWeightJobSize=1000 >>slurm.conf
    assert_equal "$(starts)" '0 120 180 60'
}

@test "multifactor's age weight counts only where Slurm has slurmdbd" {
    printf '%s\n' PriorityWeightJobSize=1000 PriorityWeightAge=10000 PriorityMaxAge=60 >>slurm.conf
    job 1 alice 0 60 60 nodes=2
    job 2 alice 1 60 60 nodes=2 cpus=5
    job 3 bob 50 60 60 nodes=2
    assert_equal "$(starts)" '0 60 120'
    echo AccountingStorageType=accounting_storage/none >>slurm.conf
    assert_equal "$(starts)" '0 120 60'
    holds report.json '.not_modelled[0] | startswith("PriorityWeightAge counts as 0")'
}

@test "a job is queued, and its wait counts, from when it was eligible" {
    job 1 alice 0 10 10 eligible=90
    assert_equal "$(starts)" 90
    holds report.json '.candidate.mean_wait < 5'
}

@test "an array's tasks start as the cap lets them, and the time lost is counted" {
    policy '"caps": [{"name": "two", "max": {"jobs": 2}}]'
    local task
    for task in 0 1 2 3 4; do job "1_$task" alice 0 60 60 cpus=1; done
    assert_equal "$(starts)" '0 0 60 60 120'
    holds report.json '.candidate.time_lost | length == 1 and (.[0] | .name == "two" and .kind == "cap" and .jobs == 3
        and (.seconds / 3600 | round) == 4)'
}

@test "an ordered cap keeps room for a large job that an unordered one starves" {
    job 1 alice 0 60 60 cpus=4
    job 2 alice 1 60 60
    job 3 alice 30 60 60 cpus=4
    job 4 alice 80 60 60 cpus=4
    policy '"caps": [{"name": "eight", "max": {"cpus": 8}}]'
    assert_equal "$(starts)" '0 140 30 80'
    policy '"caps": [{"name": "eight", "max": {"cpus": 8}, "order": "priority"}]'
    assert_equal "$(starts)" '0 60 120 120'
}

@test "a cap for all frees another user's job, and max.queued refuses one" {
    policy '"caps": [{"name": "one", "per": "all", "max": {"jobs": 1}}, {"name": "few", "max": {"queued": 2}}]'
    job 1 alice 0 60 60 cpus=1
    job 2 bob 1 60 60 cpus=1
    job 3 bob 2 60 60 cpus=1
    job 4 bob 3 60 60 cpus=1
    job 5 bob 130 60 60 cpus=1
    assert_equal "$(starts)" '0 60 120 - 180'
    holds report.json '.candidate.not_run | map([.fate, .rule, .jobs]) == [["refused", "few", ["4"]]]'
}

@test "an account that runs out waits for the next month, is refused, or is demoted" {
    echo 'PartitionName=low Nodes=g1' >>slurm.conf
    job 1 alice 0 120 120 nodes=2
    job 2 alice 10 60 60
    job 3 bob 10 60 60
    local runs_out='.candidate.runs_out | map([.account, .at[:16], .period_end[:10]]) == [["alice", "2027-01-31T00:10", "2027-02-01"]]'
    policy '"allocations": [{"name": "monthly", "default": {"core_hours": 32}}]'
    assert_equal "$(starts)" '0 1440 120'
    holds report.json "$runs_out"
    policy '"allocations": [{"name": "monthly", "default": {"core_hours": 32}, "exhausted": "reject"}]'
    assert_equal "$(starts)" '0 - 120'
    holds report.json "$runs_out"
    policy '"allocations": [{"name": "monthly", "default": {"core_hours": 32}, "exhausted": "demote", "demote_to": {"cpu": "low"}}]'
    assert_equal "$(starts)" '0 10 120'
    holds report.json "$runs_out"
}

@test "a parent's hours, in a site's unit, go to another account as soon as a job leaves them or is refunded" {
    local books='"accounts": {"science": {}, "alice": {"parent": "science", "users": ["alice"]}, "bob": {"parent": "science", "users": ["bob"]}},
        "units": {"su": {"charge": [{"per_hour": "memory_gb", "minimum_time": "1:00:00"}]}},
        "allocations": [{"name": "monthly", "accounts": {"science": {"su": 12}}}]'
    job 1 alice 0 30 180 cpus=1 memory=4096 state=NODE_FAIL
    job 2 bob 1 60 120 cpus=1 memory=4096
    job 3 bob 200 60 120 cpus=1 memory=4096
    policy "$books"
    assert_equal "$(starts)" '0 30 1380'
    holds report.json '.candidate.runs_out[0].account == "science"'
    policy "$books"', "refund_states": ["NODE_FAIL"]'
    assert_equal "$(starts)" '0 30 200'
}

@test "a member who runs out is named, and a job after the last award never starts" {
    policy '"allocations": [{"name": "projects", "period": "award", "accounts": {"physics": {
        "awards": [{"start": "2027-01-01", "end": "2027-01-31", "core_hours": 100}], "members": {"alice": {"core_hours": 8}}}}}]'
    job 1 alice 0 60 60 account=physics
    job 2 alice 1 60 60 account=physics
    job 3 bob 2 60 60 account=physics
    assert_equal "$(starts)" '0 - 2'
    holds report.json '.candidate | .runs_out[0].member == "alice" and .never_started == 1 and .not_run[0].rule == "projects"'
}

@test "rules and Lua hooks rewrite, refuse and rank jobs, and a lower time limit cuts one short" {
    policy '"rules": [{"name": "hour", "when": {"user": ["alice"]}, "set": {"time": "1:00:00"}}]'
    mkdir sitepolicy.d
    cat >sitepolicy.d/rule.lua <<'END'
local policy = require "sitepolicy"
policy.on_submit("no-carol", function(job) if job.user == "carol" then return policy.reject("Not you.") end end)
policy.on_priority("dave-first", function(job) return job.user == "dave" and 1000 or 0 end)
END
    job 1 alice 0 120 120 nodes=2
    job 2 bob 1 60 60 nodes=2
    job 3 carol 2 60 60
    job 4 dave 3 60 60 nodes=2
    assert_equal "$(starts)" '0 120 - 60'
    holds report.json '.candidate | .cut_short == 1 and .refused == 1'
}

@test "no job starts on a node that is out, nor runs into a reservation that is not its own" {
    printf '%s\n' 'NodeName|TimeStart|TimeEnd' 'c1|2027-01-30T00:00:00|2027-01-31T00:30:00' \
        'old9|2027-01-30T00:00:00|Unknown' >outages.txt
    printf '%s\n' 'Name|NodeName|TimeStart|TimeEnd' 'class|c[1-2]|2027-01-31T01:00:00|2027-01-31T03:00:00' >reservations.txt
    job 1 alice 0 10 10 nodes=2
    job 2 alice 1 90 90
    job 3 bob 2 10 10 reservation=class
    assert_equal "$(starts --outages outages.txt --reservations reservations.txt)" '30 180 60'
    holds report.json '.not_modelled == ["outages.txt names nodes that slurm.conf lacks, such as old9."]'
    echo 'c2|soon|later' >>outages.txt
    run -1 simulate --outages outages.txt
    assert_contains "$output" "outages.txt:4: TimeStart 'soon'"
    run -1 simulate --reservations outages.txt
    assert_contains "$output" 'no column Name' 'show reservation'
    sed -i 'y/|/,/' reservations.txt
    run -1 simulate --reservations reservations.txt
    assert_contains "$output" 'separated by |'
}

@test "a job that can never run is named, and holds up no other" {
    echo 'PartitionName=short Nodes=c1 MaxTime=30' >>slurm.conf
    printf '%s\n' 'NodeName|Start|End' 'g1|2027-01-01T00:00:00|Unknown' >outages.txt
    job 1 alice 0 10 10 nodes=3
    job 2 alice 0 10 10 partition=gone
    job 3 alice 0 10 60 partition=short
    job 4 alice 0 10 10 partition=gpu
    job 5 alice 0 10 10 gpus=h100=1
    job 6 bob 1 10 10
    assert_equal "$(starts --outages outages.txt)" '- - - - - 1'
    holds report.json '.candidate | .jobs == 6 and .refused + .never_started == 5
        and ([.not_run[].jobs[]] | sort) == ["1", "2", "3", "4", "5"]'
    run -0 simulate --outages outages.txt
    assert_contains "$output" '1 job (3) never started. Its time limit is over' '(4) never started. It was still waiting'
}
