#!/usr/bin/env bats
# sitepolicy simulate: what it reads, and what it reports. slurmdbd.bats gives it a real sacct's output.

load helpers
load simulating

# Alice fills the cluster for two hours, unless she is capped. Carol's job is on other nodes.
a_cap_that_helps_bob() {
    cp sitepolicy.json current.json
    policy '"caps": [{"name": "one-node", "max": {"cpus": 8}}]'
    local id
    for id in 1 2 3 4; do job "$id" alice 0 60 60; done
    job 5 "${1:-bob}" 1 60 60
    job 6 carol 1 60 60 partition=gpu cpus=1 gpus=a100=2
}

@test "the report names who wins and who loses, with the waits of each group" {
    a_cap_that_helps_bob
    simulate --against current.json --json >report.json
    holds report.json '.winners | map([.user, (.mean_wait_before, .mean_wait_after | . / 60 | round)]) == [["bob", 119, 0]]'
    holds report.json '.losers | map([.user, (.mean_wait_before, .mean_wait_after | . / 60 | round)]) == [["alice", 30, 90]]'
    holds report.json '.candidate | [.mean_wait, .median_wait, .p90_wait | . / 60 | round] == [60, 30, 150]'
    holds report.json '[.candidate, .against | .utilisation * 100 | round] == [70, 71] and (.candidate.gpu_utilisation * 100 | round) == 49'
    holds report.json '.by | map_values(map(.name)) == {partition: ["cpu", "gpu"], account: ["alice", "bob", "carol"],
        user: ["alice", "bob", "carol"], size: ["2-8 CPUs", "2-4 GPUs"]}'
    holds report.json '(.by.account | map(.change)) == ["loses", "wins", null] and .recorded == null'
    run -0 simulate --against current.json
    assert_matches "$output" $'Winners\n.*\n  bob +1 +2.0 h -> [0-9] s'
    assert_contains "$output" 'By partition' 'By size' one-node "Users' reactions are not simulated"
    assert_equal "$(simulate --against current.json)" "$output"
}

@test "nobody is named if the policies are the same, or if there are no repeats" {
    a_cap_that_helps_bob
    simulate --against sitepolicy.json --json >report.json
    holds report.json '.winners + .losers == [] and (.candidate | del(.policy)) == (.against | del(.policy))'
    run -0 simulate --against none --seeds 0
    assert_contains "$output" 'no policy (current)' 'nobody is named'
    run -0 simulate
    assert_contains "$output" 'give --against'
}

@test "jobs that do not run have no wait, and not one of 0" {
    policy '"caps": [{"name": "small", "max": {"cpus": 1}}]'
    job 1 alice 0 60 60
    job 2 alice 1 60 60 nodes=2
    run -0 simulate --against none
    assert_matches "$output" $'Mean wait +30 min +-\n'
    assert_matches "$output" $'Losers\n[^\n]*\n  alice +2 +- +0 -> 2\n'
    assert_contains "$output" '2 jobs (1, 2) refused. For the first: This job needs 8 CPUs'
    assert_lacks "$output" ' 0 s'
    assert_lacks "$(simulate --against none --format html)" '>0 s<'
}

@test "the page has charts and fetches nothing, and names stay text in it and in the CSV" {
    a_cap_that_helps_bob '=<script>"x",y'
    simulate --against current.json --format html --jobs jobs.csv >page.html
    assert_equal "$(grep -c '<svg' page.html)" 5
    assert_contains "$(<page.html)" '=&lt;script&gt;&quot;x&quot;,y' Winners
    assert_lacks "$(<page.html)" '<script' 'src=' 'http' '@import' 'url(' nan inf
    assert_equal "$(head -n 1 jobs.csv)" job,user,submit,start,end,wait
    assert_matches "$(grep ^5 jobs.csv)" $'^5,"\'=<script>""x"",y",1801353660,18013536[0-9]{2},18013572[0-9]{2},[0-9]$'
}

@test "recorded waits stand beside the simulated ones, and each row is simulated or accounted for" {
    cat >jobs.txt <<'END'
JobID|User|Partition|Submit|Eligible|Start|End|Timelimit|ReqTRES|AllocTRES
1|alice|cpu|2027-01-01T00:00:00|2027-01-01T01:00:00|2027-01-01T01:10:00|2027-01-01T02:10:00|02:00:00|cpu=8,mem=1G,node=1|cpu=8,mem=1G,node=1
1.batch|||2027-01-01T01:10:00|2027-01-01T01:10:00|2027-01-01T01:10:00|2027-01-01T02:10:00|||cpu=8,mem=1G,node=1
2|bob|cpu|2027-01-01T00:00:00|Unknown|None|2027-01-01T00:01:00|02:00:00|cpu=8,mem=1G,node=1|
3|bob|cpu|yesterday|Unknown|None|Unknown|02:00:00|cpu=8,mem=1G,node=1|
4|bob|cpu
5||cpu|2027-01-01T00:00:00|2027-01-01T00:00:00|2027-01-01T00:30:00|2027-01-01T01:30:00|02:00:00|cpu=8,mem=1G,node=1|cpu=8,mem=1G,node=1
1|alice|cpu|2027-01-01T00:00:00|2027-01-01T01:00:00|2027-01-01T01:10:00|2027-01-01T02:10:00|02:00:00|cpu=8,mem=1G,node=1|cpu=8,mem=1G,node=1
1|alice|cpu|2027-01-01T02:10:00|2027-01-01T02:12:00|2027-01-01T02:42:00|2027-01-01T03:00:00|02:00:00|cpu=8,mem=1G,node=1|cpu=8,mem=1G,node=1
END
    simulate --json >report.json
    holds report.json '.candidate.jobs == 2 and .candidate.mean_wait < 5 and .recorded.mean_wait == 1200'
    holds report.json '.left_out | .never_ran == ["2"] and (.unreadable | map(.[:11])) == ["jobs.txt:5:", "jobs.txt:6:", "jobs.txt:7:"]'
    run -0 simulate
    assert_contains "$output" Recorded '3 lines could not be read' "jobs.txt:5: Submit 'yesterday'" '1 job (2), which never ran' 'count once: 1.'
    sed -i '1s/^/\xEF\xBB\xBF/; s/$/\r/' jobs.txt
    assert_equal "$(simulate)" "$output"
}

@test "a trace in SWF is read from a file or a pipe, with its bad lines named" {
    cat >jobs.txt <<'END'
; Version: 2.2
; UnixStartTime: 1801353600
1 0 60 3600 16 -1 -1 16 3600 -1 1 7 2 -1 -1 -1 -1 -1
2 60 120 600 4 -1 -1 4 -1 -1 1 8 2 -1 -1 -1 -1 -1
3 60 0 600 4 -1 -1 4 600 -1 1 8 2 -1 -1 -1 -1 -1
4 60 -1 -1 -1 -1 -1 4 600 -1 5 8 2 -1 -1 -1 -1 -1
5 60 0 ten 4 -1 -1 4 600 -1 1 8 2 -1 -1 -1 -1 -1
6 60 0 600 99 -1 -1 99 600 -1 1 8 2 -1 -1 -1 -1 -1
END
    assert_equal "$(starts)" '0 60 60 -'
    holds report.json '.source == "swf" and .recorded.mean_wait == 45 and (.by | [.user[], .account[] | .name]) == ["user8", "user7", "group2"]'
    holds report.json '.left_out | .never_ran == ["4"] and (.unreadable[0] | startswith("jobs.txt:7: field 4"))'
    policy '"caps": [{"name": "one", "when": {"user": ["user8"]}, "per": "account", "max": {"jobs": 1}}]'
    assert_equal "$(starts)" '0 60 70 -'
    tail -n +3 jobs.txt | sitepolicy simulate - --slurm-conf slurm.conf --json >report.json
    holds report.json '.candidate.jobs == 4 and .first == "1970-01-01T00:00:00+00:00"'
}

@test "what slurm.conf uses and the model lacks is named" {
    job 1 alice 0 10 10
    simulate --json >report.json
    holds report.json '.not_modelled == []'
    printf '%s\n' PreemptType=preempt/qos PriorityWeightFairshare=1000 TopologyPlugin=topology/tree \
        SchedulerParameters=bf_continue,bf_busy_nodes,bf_window=0 'PartitionName=busy Nodes=c1 OverSubscribe=FORCE:2' >>slurm.conf
    simulate --json >report.json
    run -0 jq --raw-output '.not_modelled[]' report.json
    assert_contains "$output" Preemption 'Fair Tree' topology/tree bf_busy_nodes bf_window=0 'OverSubscribe of busy'
    assert_lacks "$output" bf_continue
}

@test "a mistake on the command line or in a file is named, with the fix" {
    run -1 simulate
    assert_contains "$output" 'jobs.txt has no job that ran'
    job 1 alice 0 10 10
    run -2 simulate --seeds 101
    assert_contains "$output" 'from 0 to 100'
    run -2 simulate --format csv
    assert_contains "$output" 'table, json, html'
    run -2 simulate --jobs ./jobs.txt
    assert_contains "$output" 'would overwrite jobs.txt'
    run -2 simulate --jobs -
    assert_contains "$output" "needs a file's name"
    sed '1s/^/Cluster|/; 2{h; s/^/east|/p; g; s/^/west|/}' jobs.txt >both.txt
    run -1 sitepolicy simulate both.txt --slurm-conf slurm.conf
    assert_contains "$output" 'both.txt:3: this job is of the cluster west' --clusters=NAME
    run -1 simulate --jobs no/jobs.csv
    assert_contains "$output" 'cannot write no/jobs.csv'
    run -1 simulate --against missing.json
    assert_contains "$output" missing.json
    run -1 sitepolicy simulate jobs.txt --policy sitepolicy.json --slurm-conf none
    assert_contains "$output" 'Give --slurm-conf'
    sed -i '1s/ElapsedRaw/Other/' jobs.txt
    run -1 simulate
    assert_contains "$output" 'no column ElapsedRaw' 'sacct --allusers'
    { echo '; Version: 2' && seq 5000; } >jobs.txt
    run -1 simulate
    assert_contains "$output" 'no job in jobs.txt can be read' 'jobs.txt:2: the line has 1 field'
}
