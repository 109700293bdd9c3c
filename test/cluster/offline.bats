#!/usr/bin/env bats
# sitepolicy check, test and describe, which need no cluster.

load helpers

setup() {
    test_setup
    cat >slurm.conf <<'END'
ClusterName=newton
JobSubmitPlugins=sitepolicy
PriorityType=priority/sitepolicy
BurstBufferType=burst_buffer/sitepolicy
NodeName=DEFAULT CPUs=16 RealMemory=65536
NodeName=c[1-2]
NodeName=g1 Gres=gpu:A100:8
NodeName=m1 Gres=gpu:1g.10gb:7
PartitionName=cpu Nodes=c[1-2] Default=YES MaxTime=7-0
PartitionName=gpu Nodes=g1
PartitionName=mig Nodes=m1
PartitionName=secret Nodes=c1 Hidden=YES
END
    cat >sitepolicy.json <<'END'
{"version": 1, "timezone": "Asia/Tokyo", "help": "https://hpc.example.edu/policy",
 "gpus": {"a100": {"memory": "80G", "aliases": ["ampere"]}, "1g.10gb": {"memory": "10G", "weight": 0.25}},
 "rules": [{"name": "slices", "when": {"mig": true}, "route": "mig"},
           {"name": "say", "require": ["time"]},
           {"name": "days", "max": {"time": "3-0"}, "unless": {"user": "root"}},
           {"name": "gpu-only", "when": {"partition": "gpu"}, "require": ["gpus"], "mode": "audit"},
           {"name": "big", "when": {"cpus": {"min": 16}}, "warn": "Big jobs <b>wait</b> longer."}],
 "caps": [{"name": "four", "max": {"gpus": 4}}],
 "allocations": [{"name": "monthly", "exhausted": "reject", "default": {"core_hours": 1000}}],
 "priority": {"weights": {"fairshare": 500}}}
END
}

# cases CASE...: writes cases.json.
cases() {
    local IFS=,
    echo "{\"cases\": [$*]}" >cases.json
}

rule() {
    mkdir -p sitepolicy.d
    { echo 'local policy = require "sitepolicy"' && cat; } >"sitepolicy.d/$1"
}

@test "each offline command has help with an example and exit codes, and a version" {
    for name in check test replay simulate describe; do
        run -0 sitepolicy "$name" --help
        assert_contains "$output" "Example:" "sitepolicy $name" "Exit codes:"
        run -0 sitepolicy "$name" --version
        assert_contains "$output" slurm-sitepolicy
        run -2 sitepolicy "$name" --no-such-option
    done
}

@test "check finds the policy by SLURM_CONF, and slurm.conf beside a named policy" {
    SLURM_CONF=$PWD/slurm.conf run -0 sitepolicy check --strict
    assert_equal "${lines[-1]}" "$PWD/sitepolicy.json: OK, checked against $PWD/slurm.conf"
    SLURM_CONF=/nowhere run -0 sitepolicy check .
    assert_contains "$output" "checked against ./slurm.conf"
    run -0 sitepolicy check --slurm-conf none sitepolicy.json
    assert_contains "$output" "with no slurm.conf"
}

@test "check reports every mistake on stderr, with the file and the key" {
    echo '{"rules": [{"name": "a", "requir": ["time"]}], "caps": [{"name": "b", "max": {"gpus": -1}}]}' >new.json
    run -1 --separate-stderr sitepolicy check new.json
    assert_equal "$output" ""
    # shellcheck disable=SC2154 # run sets it
    assert_contains "$stderr" 'error: new.json: rules[0].requir: unknown key. Did you mean "require"?' \
        'error: new.json: caps[0].max.gpus: must be a number from 0'
    run -1 sitepolicy check --json new.json
    assert_equal "$(jq -c '[.ok, .loads, (.errors | length)]' <<<"$output")" '[false,false,2]'
    run -1 sitepolicy check missing.json
    assert_contains "$output" "missing.json: cannot read it"
}

@test "check names the line of a mistake in a Lua rule" {
    rule bad.lua <<<'policy.on_submit("x", function(job) if end)'
    run -1 sitepolicy check sitepolicy.json
    assert_contains "$output" "bad.lua:2:"
}

@test "check fails on what is valid but wrong, and on a warning only if strict" {
    sed 's/"route": "mig"/"route": "mgi"/' sitepolicy.json >new.json
    run -1 sitepolicy check new.json
    assert_contains "$output" 'rules[0].route: there is no partition "mgi". Did you mean "mig"?'
    sed 's/"root"/"nobody-here"/' sitepolicy.json >new.json
    run -0 sitepolicy check new.json
    assert_contains "$output" 'warning: new.json: rules[2].unless.user: this machine knows no user'
    run -1 sitepolicy check --strict new.json
}

@test "check finds a plugin that was built for another Slurm" {
    plugin() {
        cc -shared -fPIC -o "$1.so" -x c - <<<"extern int missing; int *used = &missing;
            const unsigned plugin_version = $2;"
    }
    plugin priority_multifactor 0x180b05
    plugin job_submit_sitepolicy 0x180b05
    plugin priority_sitepolicy 0x180b04
    head -c 100 priority_sitepolicy.so >burst_buffer_sitepolicy.so
    echo "PluginDir=/nowhere:$PWD" >>slurm.conf
    run -1 sitepolicy check sitepolicy.json
    assert_contains "$output" "priority_sitepolicy.so: built for Slurm 24.11.4, but Slurm 24.11.5 is installed" \
        "burst_buffer_sitepolicy.so: this is not a Slurm plugin"
    assert_lacks "$output" job_submit
}

@test "test passes cases about verdicts, rules, messages, rewrites, audits and balances" {
    cases '{"name": "no time", "options": "-n1", "expect": {"verdict": "refused", "rule": "say", "message": ["Add --time", "See https"]}}' \
        '{"name": "plain", "options": "-t 5", "expect": {"verdict": "unchanged", "message": false, "audit": false}}' \
        '{"name": "slice", "options": "-t 5 --gpu-mem=8G", "expect": {"verdict": "rewritten", "job": {"partition": "mig", "gpu_type": "1g.10gb", "gpus": 1, "qos": null}}}' \
        '{"name": "told", "options": "-t 5 -G 1g.10gb:1", "interactive": true, "expect": {"rule": "slices", "message": "Set the partition"}}' \
        '{"name": "exempt", "user": "root", "options": "-t 4-0", "expect": {}}' \
        '{"name": "audit", "options": "-t 5 -p gpu", "expect": {"audit": "gpu-only"}}' \
        '{"name": "warn", "options": "-t 5 -n 16", "expect": {"warning": "Big jobs"}}' \
        '{"name": "het", "options": "-t 5 -p gpu -G 3 : -p gpu -G 3", "expect": {"verdict": "refused", "rule": "four"}}' \
        '{"name": "poor", "options": "-t 1:00:00 -n 4", "balance": {"core_hours": 3}, "expect": {"verdict": "refused", "rule": "monthly"}}' \
        '{"name": "enough", "options": "-t 1:00:00 -n 4", "balance": {"core_hours": 4}, "expect": {}}' \
        '{"name": "update", "options": "-t 5", "update": "-t 4-0", "expect": {"verdict": "refused", "rule": "days"}}'
    run -0 sitepolicy test cases.json
    assert_equal "${lines[0]}" 1..11
    assert_contains "$output" "ok 11 - update" "# 11 passed, 0 failed"
}

@test "test shows expected against actual for each way in which a case fails" {
    cases '{"name": "good", "options": "-t 5", "expect": {}}' \
        '{"name": "bad \\# SKIP", "options": "-t 4-0", "expect": {"rule": "say", "message": "Add", "warning": "x", "audit": "y", "job": {"time": 60, "partition": "gpu"}, "priority": 1}}'
    run -1 sitepolicy test cases.json
    assert_contains "$output" "ok 1 - good" 'not ok 2 - bad \\\# SKIP' \
        "#   verdict: expected accepted, got refused" '#   rule: expected "say", got "days"' \
        '#   message: expected "Add", got "This job' '#   warning: expected "x", got none' \
        '#   audit: expected "y", got none' "#   job.time: expected 1:00:00, got 4-00:00:00" \
        '#   job.partition: expected "gpu", got "cpu"' "#   priority: expected 1, got 0" \
        "#   the user is told: See https://hpc.example.edu/policy"
    run -1 sitepolicy test --json cases.json
    assert_equal "$(jq -c '[.passed, .failed, .cases[1].verdict]' <<<"$output")" '[1,1,"refused"]'
}

@test "test fails a case whose update cannot be merged into its job" {
    cases '{"name": "many", "options": "-t 5 -G a:1", "update": "-G b:1,c:1,d:1,e:1,f:1,g:1,h:1,i:1", "expect": {}}'
    run -1 sitepolicy test --slurm-conf none cases.json
    assert_contains "$output" "#   update: cannot read --gpus="
}

@test "test names the mistakes in a file of cases, and runs none" {
    cases '{"name": "a", "options": "--memory=1G", "expect": {"verdict": "denied"}}' '{"name": "b", "options": "", "now": "01/02/2027"}'
    run -1 sitepolicy test cases.json
    assert_contains "$output" "cases.json: cases[0].options: cannot read the option --memory. Did you mean --mem?" \
        "cases[0].expect.verdict:" "cases[1].now: must be a time" 'cases[1]: needs the key "expect"'
    assert_lacks "$output" "ok 1"
    cases
    run -1 sitepolicy test cases.json
    assert_contains "$output" "one case or more"
    jq -n '{cases: [range(10001)]}' >cases.json
    run -1 sitepolicy test cases.json
    assert_contains "$output" "has 10001 entries, and the limit is 10000"
}

@test "test runs Lua rules with no slurm.conf, and fails a case whose hook fails" {
    rule a.lua <<'END'
policy.on_submit("move", function(job)
  if job.name == "boom" then error("no luck") end
  job.partition = "anywhere"
end)
policy.on_priority("boost", function(job) return job.gpus * 100 end)
END
    cases '{"name": "moved", "options": "-t 5 -p unheard-of -G h9:2", "expect": {"rule": "move", "job": {"partition": "anywhere"}, "priority": 200}}' \
        '{"name": "meant", "options": "-t 5 -J boom", "expect": {"verdict": "refused", "lua_error": "no luck"}}' \
        '{"name": "not meant", "options": "-t 5 -J boom", "expect": {"verdict": "refused"}}'
    run -1 sitepolicy test --slurm-conf none cases.json
    assert_contains "$output" $'\nok 1 - moved\nok 2 - meant\nnot ok 3' "#   lua_error: expected none" "a.lua:3"
}

@test "describe puts each part of the policy into words, and text stays text" {
    rule a.lua <<<'policy.on_submit("house-rule", function() end)'
    run -0 sitepolicy describe sitepolicy.json
    # shellcheck disable=SC2016 # Markdown's backticks
    assert_contains "$output" "# Running jobs on newton" "Asia/Tokyo" "<https://hpc.example.edu/policy>" \
        '| `cpu` (default) | 7-00:00:00 | 2 with 16 cores, 64 GB |' '| `a100` or `ampere` | 80G | 1 | 1 |' \
        '- **days**: for all jobs, except jobs of the user `root`.' "The time limit must be at most 3-00:00:00." \
        "**gpu-only** (not enforced yet)" 'Big jobs \<b\>wait\</b\> longer.' '`house-rule`' \
        "each user may hold 4 GPUs at once" "| each | 1,000.0 | no limit |" "| 500 | the less you have used this month"
    assert_lacks "$output" secret
}

@test "describe does not say that jobs wait or are refused for what is only audited" {
    jq '.mode = "audit" | .allocations[0].exhausted = "hold"' sitepolicy.json >audit.json
    run -0 sitepolicy describe audit.json
    assert_contains "$output" "jobs still run when they are used up" "This order is not in use yet."
    assert_lacks "$output" waits "is refused"
}

@test "test says which cases had no account to be judged by" {
    echo AccountingStorageEnforce=associations >>slurm.conf
    cases '{"name": "none", "options": "-t 1:00:00 -n 4", "balance": {"core_hours": 3}, "expect": {}}' \
        '{"name": "given", "options": "-t 1:00:00 -n 4", "default_account": "physics", "balance": {"core_hours": 3}, "expect": {"verdict": "refused"}}'
    run -0 sitepolicy test cases.json
    assert_contains "${lines[2]}" "#   not judged: allocations" '"default_account"'
    assert_equal "${lines[3]} ${lines[4]}" "ok 2 - given # 2 passed, 0 failed"
    run -0 sitepolicy test --json cases.json
    assert_equal "$(jq -c '[.cases[].not_judged != null]' <<<"$output")" '[true,false]'
}

@test "describe makes no tag of a help text, and no list of a message" {
    echo '{"help": "http-admins", "rules": [{"name": "a", "forbid": true, "message": "1. Ask"},
        {"name": "b", "forbid": true, "message": "---"}]}' >one.json
    run -0 sitepolicy describe one.json
    assert_contains "$output" "see http-admins." '  - 1\. Ask' '  - \---'
}

@test "describe gives units, awards, carry-over, parents and notices, and names no member" {
    jq 'del(.tables) | .units.su.label = "S|U" | .allocations[0].accounts.science.su = 9' \
        "$TOP/test/unit/policy_books.json" >books.json
    run -0 sitepolicy describe --slurm-conf none books.json
    # shellcheck disable=SC2016 # Markdown's backticks
    assert_contains "$output" 'One costs 0.012 EUR' '- `max(gpus, ceil(cores / 8)) * 0.5` for jobs' \
        'on the account `science` or one below it. A run pays for at least 0:15:00.' '- `2` for all jobs.' \
        'ends as `NODE_FAIL` is refunded' 'each year from 1 September' 'kept for 1 more year.' 'overdraw by 50%' \
        '| Account | S\|U |' '| `science` and all below it | 9.0 |' 'Some members have a limit' \
        '| `physics` | 2027-01-21 to 2028-01-19 | 5.0 | 1.0 | 100,000.0 |' \
        'mailed at 80% used, at 100% used, with 30 days left' 'Usage is counted in S\|U' 'an even pace'
    assert_lacks "$output" "(null)" alice example.edu
}

@test "describe has words for every key" {
    run -0 sitepolicy describe --slurm-conf none "$TOP/test/unit/policy_full.json"
    assert_lacks "$output" "(null)"
    local field
    for field in $(jq -r '.definitions.prohibition.enum[]' "$TOP/lib/policy/sitepolicy.schema.json"); do
        echo "{\"rules\": [{\"name\": \"r\", \"forbid\": \"$field\"}]}" >one.json
        assert_matches "$(sitepolicy describe one.json)" "They may not [a-z]"
    done
    for field in $(jq -r '.definitions.requirement.enum[]' "$TOP/lib/policy/sitepolicy.schema.json"); do
        echo "{\"rules\": [{\"name\": \"r\", \"require\": \"$field\"}]}" >one.json
        assert_matches "$(sitepolicy describe one.json)" 'They must [a-zA-Z ]+, with .--'
    done
}
