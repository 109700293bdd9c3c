#!/usr/bin/env bats
# sitepolicy replay, on files written by hand. agreement.bats replays a real decision log.

load helpers

setup() {
    test_setup
    cat >slurm.conf <<'END'
AccountingStorageEnforce=associations
NodeName=c[1-4] Sockets=1 CoresPerSocket=10 ThreadsPerCore=2 RealMemory=65536
NodeName=g1 CPUs=16 RealMemory=65536 Gres=gpu:L40:4
PartitionName=cpu Nodes=c[1-4] Default=YES
PartitionName=gpu Nodes=g1
END
    cat >sitepolicy.json <<'END'
{"timezone": "UTC",
 "rules": [{"name": "days", "max": {"time": "2-0"}},
           {"name": "gpu-qos", "when": {"gpus": {"min": 1}}, "set": {"qos": "gpu"}},
           {"name": "no-shells", "forbid": ["interactive"]}],
 "allocations": [{"name": "monthly", "default": {"core_hours": 1000}}]}
END
    # physics uses 10 cores from 1 January, and 10 more from the 2nd: 1,000 hours by 14:00 on the 3rd.
    cat >jobs.txt <<'END'
JobID|User|Account|Partition|QOS|Submit|Start|End|Timelimit|ReqTRES|AllocTRES|NodeList
1|alice|physics|cpu|normal|2027-01-01T00:00:00|2027-01-01T00:00:00|2027-01-03T00:00:00|2-00:00:00|cpu=20,mem=8G,node=1|cpu=20,mem=8G,node=1|c1
1.batch||physics|||2027-01-01T00:00:00|2027-01-01T00:00:00|2027-01-03T00:00:00|||cpu=20,mem=8G,node=1|c1
2|bob|physics|cpu|normal|2027-01-01T01:00:00|2027-01-02T00:00:00|2027-01-04T00:00:00|2-00:00:00|cpu=20,mem=8G,node=1|cpu=20,mem=8G,node=1|c2
3|carol|biology|cpu|normal|2027-01-02T00:00:00|2027-01-02T00:00:00|2027-01-08T00:00:00|7-00:00:00|cpu=20,mem=8G,node=1|cpu=20,mem=8G,node=1|c3
4|carol|biology|cpu|normal|2027-01-02T00:00:00|None|2027-01-02T00:01:00|3-00:00:00|cpu=1,mem=1G,node=1||None assigned
5|dave|biology|gpu|normal|2027-01-02T00:00:00|2027-01-02T00:00:00|2027-01-02T01:00:00|01:00:00|cpu=1,gres/gpu=1,gres/gpu:l40=1,mem=1G,node=1|cpu=1,gres/gpu=1,gres/gpu:l40=1,mem=1G,node=1|g1
1|alice|physics|cpu|normal|2027-01-03T00:00:00|2027-01-03T00:00:00|2027-01-04T00:00:00|2-00:00:00|cpu=20,mem=8G,node=1|cpu=20,mem=8G,node=1|c1
END
}

replay() {
    sitepolicy replay --slurm-conf slurm.conf "$@"
}

@test "replay counts jobs and users by rule, and a requeued job once" {
    run -0 replay jobs.txt
    assert_contains "$output" "Replayed 5 jobs, submitted from 2027-01-01 to 2027-01-02: 2 refused, 1 rewritten." \
        $'days: 2 jobs of 1 user refused\n  Users: carol (2)\n  Job 3, of carol: This job\'s time limit is 7-00:00:00' \
        "gpu-qos: 1 job of 1 user rewritten" "Job 5, of dave: Set the QOS to gpu."
    assert_lacks "$output" "built in"
}

@test "replay says to the second when an account would have run out, without refused jobs" {
    run -0 replay --json jobs.txt
    assert_equal "$(jq -c '[.exhausted[] | [.account, .resource, (.used | round), .runs_out]]' <<<"$output")" \
        '[["physics","core_hours",1200,"2027-01-03T14:00:00+00:00"]]'
    run -0 replay jobs.txt
    assert_matches "$output" "physics +monthly +core-hours +1,000.0 +1,200.0 +2027-01-03 14:00"
}

@test "replay splits a run at the end of a month" {
    sed -i 's/2027-01-01T/2026-12-31T/g' jobs.txt
    run -0 replay --json jobs.txt
    assert_equal "$(jq -c '[.exhausted[] | [.start, (.used | round)]]' <<<"$output")" '[["2027-01-01T00:00:00+00:00",1200]]'
}

@test "replay says what sacct cannot tell, and which rules that touches" {
    run -0 replay jobs.txt
    assert_contains "$output" "What this cannot tell:" '"no-shells" is unsure, as it turns on: interactive.'
    assert_lacks "$output" '"days" is unsure'
    cut -d'|' -f1-8,10- jobs.txt >less.txt
    run -0 replay less.txt
    assert_contains "$output" '"days" is unsure, as it turns on: time.'
    cut -d'|' -f1,3- jobs.txt >less.txt
    run -1 replay less.txt
    assert_contains "$output" "less.txt has no column User. Make it with:" "--format=JobID"
}

@test "against an old policy, only what differs is shown" {
    run -0 replay --json --against sitepolicy.json jobs.txt
    assert_equal "$(jq -c '[.refused, .no_longer_refused, .rewritten, .rules, .exhausted]' <<<"$output")" '[0,0,0,[],[]]'
    sed 's/"2-0"/"4-0"/; s/"qos": "gpu"/"qos": "fast"/; s/1000/600/' sitepolicy.json >new.json
    run -0 replay --policy new.json --against sitepolicy.json jobs.txt
    assert_contains "$output" "0 newly refused, 1 no longer refused, 1 rewritten otherwise." \
        $'days: 1 job of 1 user no longer refused\n  Users: carol (1)\n  Job 4,' "Set the QOS to fast."
    assert_matches "$output" "physics .* 2027-01-02 18:00 +2027-01-03 14:00"
}

@test "a rule in audit mode is counted, and refuses nothing" {
    sed -i 's/"timezone"/"mode": "audit", &/' sitepolicy.json
    run -0 replay - <jobs.txt
    assert_contains "$output" $'0 refused, 0 rewritten.\nIn audit mode, which only logs: 2 would be refused, 1 would be rewritten.' \
        "days (audit): 2 jobs of 1 user would be refused" "gpu-qos (audit): 1 job of 1 user would be rewritten"
    sed 's/"2-0"/"4-0"/' sitepolicy.json >new.json
    run -0 replay --policy new.json --against sitepolicy.json jobs.txt
    assert_contains "$output" "0 would newly be refused, 1 would no longer be refused" \
        "days (audit): 1 job of 1 user would no longer be refused"
}

@test "in audit mode, a job on another's account is in the totals as it is in the list" {
    sed -i /AccountingStorageEnforce/d slurm.conf
    echo '{"mode": "audit", "accounts": {"physics": {"users": ["alice", "bob"]}, "biology": {"users": ["carol"]}}}' >sitepolicy.json
    run -0 replay jobs.txt
    assert_contains "$output" "0 refused" "1 would be refused" $'1 job of 1 user would be refused\n  Users: dave'
    assert_equal "$(replay --json jobs.txt | jq -c '[.refused, .audit.refused, [.rules[].jobs]]')" '[0,1,[1]]'
}

@test "as the meter does, replay counts a requeued job as started once, and one that ran for no time" {
    echo '{}' >sitepolicy.json
    mkdir sitepolicy.d
    cat >sitepolicy.d/count.lua <<'END'
local policy = require "sitepolicy"
policy.on_submit("count", function(job)
  if job.name == "count" then policy.warn("%s has started %d", job.user, policy.usage().jobs) end
end)
END
    cat >jobs.txt <<'END'
JobID|User|Start|End|AllocCPUS|JobName
1|alice|1800000000|1800000060|1|requeued
1|alice|1800000100|1800000160|1|requeued
2|bob|1800000000|1800000000|1|instant
3|alice|1800000200|1800000260|1|count
4|bob|1800000200|1800000260|1|count
END
    run -0 replay jobs.txt
    assert_contains "$output" "alice has started 1" "bob has started 1"
}

@test "a run that two joined files share is charged once, even if it was still running in the first" {
    expected=$(replay --json jobs.txt | jq -c .exhausted)
    sed '1s/$/|Elapsed/; 2,$s/$/|/' jobs.txt >later.txt
    sed '/^2|/s/2027-01-04T00:00:00\(.*\)/Unknown\112:00:00/' later.txt >earlier.txt
    assert_equal "$(cat earlier.txt later.txt | replay --json - | jq -c .exhausted)" "$expected"
}

@test "the output of sacct --json is named, with the fix" {
    printf '{\n  "meta": {\n' >pretty.json
    printf '{"jobs":[%2000000s]}\n' "" >compact.json
    for file in pretty.json compact.json; do
        run -1 replay "$file"
        assert_contains "$output" "$file is the output of sacct --json" '--parsable2 instead of --json'
    done
}

@test "a job that never started, and is too large for one node, is not refused for its memory" {
    echo '6|erin|biology|cpu|normal|2027-01-02T00:00:00|None|Unknown|01:00:00|cpu=40,mem=100G,node=1||None assigned' >>jobs.txt
    run -0 replay jobs.txt
    assert_contains "$output" "Replayed 6 jobs" "2 refused"
    assert_lacks "$output" erin
}

@test "with no column Submit, a job that never started has no date" {
    grep -v '^3|' jobs.txt | cut -d'|' -f1-5,7- >less.txt
    run -0 replay --json less.txt
    assert_equal "$(jq -c '[.first, .rules[0].examples[0].submitted]' <<<"$output")" '["2027-01-01T00:00:00+00:00",null]'
}

@test "replay needs no slurm.conf" {
    run -0 sitepolicy replay --slurm-conf none --policy sitepolicy.json jobs.txt
    assert_contains "$output" "2 refused, 1 rewritten" "each CPU counts as a core"
}

@test "a log's updates and its unfinished last line are left out, and a wrong line is named" {
    local line='{"time": 1800000000, "user": "al\u001bice", "default_account": "a", "asked": {"time": 9999}}'
    printf '\xef\xbb\xbf\r\n%s\r\n\r\n%s\n%s' "$line" "${line/\"user\"/\"update_of\": 7, \"user\"}" "${line:0:30}" >log
    run -0 replay log
    assert_contains "$output" "Replayed 1 job," "Line 2, of al?ice:" "Updates of jobs are not replayed: the log has 1." \
        "The last line is not whole"
    printf '%s\n' "$line" "${line/9999/\"soon\"}" >log
    run -1 replay log
    assert_contains "$output" "log:2: this is not a line of a decision log: no valid time."
    printf '{%2000000s}\n' "" >log
    run -1 replay log
    assert_contains "$output" "log:1: the line is longer than 1 MB."
    run -1 replay sitepolicy.json
    assert_contains "$output" "name the policy with --policy"
}

# exhausted FILE: who runs out, with what they are granted and use, and when.
exhausted() {
    replay --json "$1" | jq -r '.exhausted[] |
        "\(.account) \(.member // "-") \(.resource) \(.granted + 0) \(.used + 0) \(.runs_out[:16])"'
}

@test "replay goes by a site's unit, with one minimum and one refund for all the records of a run" {
    cat >sitepolicy.json <<'END'
{"timezone": "UTC", "refund_states": ["NODE_FAIL"],
 "units": {"su": {"label": "SU", "charge": [{"per_hour": "max(cores, ceil(memory_gb / 2))", "minimum_time": "1:00:00"}]}},
 "allocations": [{"name": "monthly", "default": {"su": 20}}]}
END
    # Job 1 pays 16 for its minimum, 2 pays 5 and 2.5, and 3 pays 2. The others are refunded.
    cat >jobs.txt <<'END'
JobID|User|Account|State|Start|End|Elapsed|Timelimit|AllocTRES|NodeList
1|alice|physics|FAILED|2027-01-01T00:00:00|2027-01-01T00:01:00|00:01:00|01:00:00|cpu=2,mem=32G,node=1|c1
2|alice|physics|RESIZING|2027-01-02T00:00:00|2027-01-02T00:30:00|00:30:00|01:00:00|cpu=20,mem=2G,node=2|c[1-2]
2|alice|physics|COMPLETED|2027-01-02T00:30:00|2027-01-02T00:45:00|00:15:00|01:00:00|cpu=10,mem=1G,node=1|c1
3|bob|physics|RUNNING|2027-01-03T00:00:00|Unknown|00:10:00|01:00:00|cpu=4,mem=1G,node=1|c1
4|bob|physics|RUNNING|2027-01-01T00:00:00|Unknown|00:50:00|01:00:00|cpu=20,mem=1G,node=1|c2
5|bob|physics|RESIZING|2027-01-01T00:00:00|2027-01-01T00:30:00|00:30:00|01:00:00|cpu=20,mem=2G,node=2|c[3-4]
5|bob|physics|NODE_FAIL|2027-01-01T00:30:00|2027-01-01T00:40:00|00:10:00|01:00:00|cpu=10,mem=1G,node=1|c3
3|bob|physics|COMPLETED|2027-01-03T00:00:00|2027-01-03T00:20:00|00:20:00|01:00:00|cpu=4,mem=1G,node=1|c1
4|bob|physics|NODE_FAIL|2027-01-01T00:00:00|2027-01-01T01:00:00|01:00:00|01:00:00|cpu=20,mem=1G,node=1|c2
END
    assert_equal "$(exhausted jobs.txt)" 'physics - su 20 25.5 2027-01-02T00:16'
    cat jobs.txt jobs.txt >twice.txt
    assert_equal "$(exhausted twice.txt)" "$(exhausted jobs.txt)"
    assert_lacks "$(replay jobs.txt)" 'no memory' refund_states
    cut -d'|' -f1-3,5- jobs.txt | sed 's/,mem=[0-9]*G//' >less.txt
    assert_contains "$(replay less.txt)" 'With no State column' 'records have no memory'
}

@test "replay says when a member, a parent and an award run out, and what is carried over" {
    sed -i /AccountingStorageEnforce/d slurm.conf
    cat >sitepolicy.json <<'END'
{"timezone": "UTC",
 "accounts": {"science": {}, "physics": {"parent": "science", "users": ["alice", "bob"]},
              "biology": {"parent": "science", "users": ["carol", "dave"]}},
 "allocations": [{"name": "projects", "period": "award", "accounts": {
    "science": {"awards": [{"start": "2026-12-01", "end": "2027-01-05", "core_hours": 2500}]},
    "physics": {"awards": [{"start": "2027-01-01", "end": "2027-01-02", "core_hours": 2000}],
                "members": {"*": {"core_hours": "30%"}}}}}]}
END
    # Alice's second run starts after her award. Carol's outlasts that of science, which still pays.
    assert_equal "$(exhausted jobs.txt)" 'science - core_hours 2500 2641 2027-01-07T09:54'
    assert_contains "$(replay jobs.txt)" "1 record started outside any award of the account in 'projects'"
    sed -i 's/"2027-01-02"/"2027-01-03"/' sitepolicy.json
    assert_equal "$(exhausted jobs.txt | head -n 1)" 'physics alice core_hours 600 720 2027-01-03T12:00'
    assert_matches "$(replay jobs.txt)" 'alice in physics +projects'

    echo '{"timezone": "UTC", "allocations": [{"name": "monthly", "carry_over": 1, "borrow": "10%",
        "when": {"account": ["physics"]}, "default": {"core_hours": 600}}]}' >sitepolicy.json
    echo 'AccountingStorageEnforce=associations' >>slurm.conf
    echo '9|bob|physics|cpu|normal|2026-12-01T00:00:00|2026-12-01T00:00:00|2026-12-01T20:00:00|1-00:00:00||cpu=20,mem=8G,node=1|c1' >>jobs.txt
    assert_equal "$(exhausted jobs.txt)" 'physics - core_hours 1060 1200 2027-01-03T17:00'
    assert_contains "$(replay jobs.txt)" 'over from the period of its first run, on 2026-12-01'
}

@test "with no TRES columns, replay names the rules that turn on GPU types" {
    echo '{"rules": [{"name": "no-l40", "when": {"gpu_type": ["L40"]}, "max": {"time": "10"}}, {"name": "whole", "forbid": ["mig"]}]}' >sitepolicy.json
    assert_lacks "$(replay jobs.txt)" 'is unsure'
    printf '%s\n' 'JobID|User|Start|End|Timelimit|AllocCPUS' '1|alice|1800000000|1800000060|01:00:00|1' >less.txt
    assert_contains "$(replay less.txt)" '"no-l40" is unsure, as it turns on: gpu_type.' '"whole" is unsure, as it turns on: mig.'
}
