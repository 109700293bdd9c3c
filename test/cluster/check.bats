#!/usr/bin/env bats
# What `sitepolicy check` learns from the running cluster, and the same findings in the controller's log.

load helpers

setup_file() {
    cluster_configure --slurmdbd --no-nodes --clock '2027-02-10 12:00'
    slurm_conf <<'END'
DefMemPerCPU=500
MaxNodeCount=8
NodeName=c1 CPUs=4 RealMemory=4096
NodeName=g1 CPUs=4 RealMemory=4096 Gres=gpu:2
PartitionName=cpu Nodes=c1 Default=YES
PartitionName=gpu Nodes=g1
END
    gres_conf 'NodeName=g1 Name=gpu Type=h200 File=/dev/nvidia[0-1]'
    cluster_start
    sacctmgr -i add account science
    sacctmgr -i add account chemistry parent=science
    sacctmgr -i add user dave account=chemistry
    wait_for 'scontrol show assoc_mgr flags=assoc | grep -q "Account=chemistry UserName=dave"'
    wait_for log_has 'check: done'
}

# both_say TEXT... <POLICY: check says so of the draft, and the log once the draft is saved.
both_say() {
    local lines_before checks
    cat >draft.json
    run -1 sitepolicy check --strict draft.json
    assert_contains "$output" "$@"
    lines_before=$(wc -l <"$CONTROLLER_LOG") checks=$(log_count 'check: done')
    set_policy <draft.json
    wait_for log_has 'check: done' "$checks"
    assert_contains "$(tail -n "+$((lines_before + 1))" "$CONTROLLER_LOG")" "$@"
}

@test "accounts, QOSs and reservations that bind nobody are found" {
    scontrol create reservation ReservationName=class1 StartTime=now+1day Duration=60 Users=alice Nodes=c1
    both_say 'no account "phisics". Did you mean "physics"?' 'no account in Slurm "biologie"' \
        'accounts.chemistry.parent: is ignored: Slurm has the account under science, not under root' \
        '"bio*" is taken for one account' 'caps[0].when.account: "science" is a parent account' \
        'no QOS "nromal". Did you mean "normal"?' 'no reservation "class2". Did you mean "class1"?' \
        'knows no user "nobody-here"' <<'END'
{"accounts": {"chemistry": {"parent": "root"}, "biologie": {"email": "pi@example.edu"}},
 "caps": [{"name": "c", "when": {"account": "science"}, "max": {"jobs": 1},
           "unless": [{"qos": "nromal"}, {"reservation": ["class1", "class2"]}, {"user": "nobody-here"}]}],
 "allocations": [{"name": "m", "accounts": {"science": {}, "phisics": {}, "bio*": {}, "chemistry": {}}}]}
END
    assert_equal "$(grep -c ^warning <<<"$output")" 8
}

@test "a GPU type that only gres.conf gives is none, as in Slurm" {
    run -1 as alice sbatch --test-only -p gpu --gres gpu:h200:1 --wrap true
    assert_lacks "$(sinfo --noheader --nodes g1 --format %G)" h200
    both_say 'caps[0].gpu_type: ' 'only gres.conf gives' \
        <<<'{"caps": [{"name": "c", "gpu_type": "h200", "max": {"gpus": 1}}]}'
}

@test "a GPU type that only a dynamic node has passes" {
    echo '{"caps": [{"name": "c", "gpu_type": "t4", "max": {"gpus": 1}}]}' >draft.json
    run -1 sitepolicy check --strict draft.json
    scontrol create nodename=dy1 Gres=gpu:t4:8 State=FUTURE
    run sitepolicy check --strict draft.json
    scontrol delete nodename=dy1
    assert_success
}

@test "a grant that a new name or period would drop is found" {
    set_policy <<<'{"allocations": [{"name": "hours", "period": "quarter", "default": {"core_hours": 10}}]}'
    sitepolicy grant physics --core-hours 5 --reason test
    sitepolicy check --strict
    jq '.allocations[0].name = "other"' "$POLICY" >renamed.json
    run -1 sitepolicy check --strict renamed.json
    assert_contains "$output" 'a grant to physics for the period from 2027-01-01 no longer counts'
    jq '.allocations[0].was = "hours"' renamed.json >kept.json
    sitepolicy check --strict kept.json
    both_say 'a grant to physics for 2027-01-01 to 2027-03-31 now counts from 2027-01-01 to 2027-01-31' \
        < <(jq '.allocations[0].period = "month"' "$POLICY")
    sitepolicy grant biology --core-hours 5 --reason test
    both_say 'a grant to biology for the period from 2027-02-01 no longer counts' <renamed.json
}

@test "a grant in a unit that a draft lacks is found" {
    set_policy <<<'{"units": {"su": {"charge": {"per_hour": "cores"}}},
        "allocations": [{"name": "hours", "period": "year", "default": {"su": 10}}]}'
    sitepolicy grant chemistry --amount su=5 --reason test
    assert_lacks "$(sitepolicy check 2>&1)" chemistry
    both_say 'there is no unit "su"' 'units.sbu: is new' < <(sed 's/"su"/"sbu"/' "$POLICY")
}

@test "a route that jobs naming the default partition pass by is found, and the advice works" {
    both_say 'add "partition": "cpu" under "when", and "override": true' \
        <<<'{"rules": [{"name": "gpu-jobs", "when": {"gpus": {"min": 1}}, "route": "gpu"}]}'
    run -1 submit alice -p cpu --gres gpu:1
    set_policy < <(jq '.rules[0] |= (.when.partition = "cpu" | .override = true)' draft.json)
    assert_lacks "$(sitepolicy check 2>&1)" route
    local named unnamed
    named=$(submit alice -p cpu --gres gpu:1) unnamed=$(submit alice --gres gpu:1)
    wait_state RUNNING "$named" "$unnamed"
    assert_equal "$(job_field "$named" Partition) $(job_field "$unnamed" Partition)" "gpu gpu"
    assert_equal "$(job_field "$(submit alice -p cpu)" Partition)" cpu
}

@test "with the controller down check says what it left out, and a start logs the findings" {
    controller_stop
    slurm_conf SchedulerParameters=bf_min_prio_reserve=5000
    echo '{"mode": "audit", "allocations": [{"name": "hours", "accounts": {"physics": {}, "biology": {}}}]}' >"$POLICY"
    rm -f "$STATE_DIR/sitepolicy.accounts"
    run -0 sitepolicy check
    assert_contains "$output" 'the controller did not answer' 'not checked: its accounts'
    slurm_conf_remove AccountingStorageEnforce
    controller_start
    wait_for log_has 'under audit, a job is charged to the account that it names'
    both_say "charged to each user's personal account" 'bf_min_prio_reserve=5000 is under' < <(jq 'del(.mode)' "$POLICY")
}
