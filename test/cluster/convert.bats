#!/usr/bin/env bats
# sitepolicy convert, on what a real sacctmgr writes, and against Slurm's own billing and usage.

load helpers
load figures

setup_file() {
    cluster_configure --slurmdbd --clock '2027-01-02 00:00' --plugins none --no-nodes --no-policy
    slurm_conf <<'END'
DefMemPerCPU=500
MinJobAge=300
AccountingStorageTRES=gres/gpu,gres/gpu:a100,gres/gpu:v100
PriorityDecayHalfLife=0
PriorityUsageResetPeriod=YEARLY
NodeName=smt[1-2] Sockets=2 CoresPerSocket=128 ThreadsPerCore=2 RealMemory=2000000
NodeName=gpu1 Sockets=1 CoresPerSocket=256 ThreadsPerCore=1 RealMemory=2000000 Gres=gpu:a100:16
NodeName=gpu2 Sockets=1 CoresPerSocket=128 ThreadsPerCore=2 RealMemory=2000000 Gres=gpu:v100:16
PartitionName=plain Nodes=smt[1-2]
PartitionName=DEFAULT TRESBillingWeights="CPU=1.0,Mem=0.25G"
PartitionName=cpu Nodes=smt[1-2] Default=YES
PartitionName=Odd Nodes=smt[1-2] TRESBillingWeights="CPU=0.29,Mem=0.0001,Node=1.5"
PartitionName=cheap Nodes=smt[1-2] TRESBillingWeights="CPU=0.29"
PartitionName=gpu Nodes=gpu[1-2] TRESBillingWeights="CPU=0.5,Mem=128T,GRES/gpu=2,GRES/gpu:a100=7.5"
END
    cluster_start
    sacctmgr -i <<'END' >/dev/null
add qos half UsageFactor=0.5 MaxTRESPerUser=gres/gpu=4,mem=1536M MaxWall=600
add account science Description="labs: #1 and #2" Organization=faculty GrpTRESMins=billing=600000
modify account physics set Parent=science QOS=normal,half GrpTRESMins=billing=60000,gres/gpu=6000 Fairshare=20
modify account biology set GrpTRESMins=cpu=30000,mem=100T,node=6000 MaxWall=2880 GrpTRES=gres/gpu:a100=2 GrpSubmitJobs=50 MaxJobs=2
modify user alice set GrpTRESMins=billing=12000
add user carol account=biology partition=odd MaxJobs=1
add coordinator account=physics,science names=bob
END
}

# manual_step N: runs the commands of that step of the manual, as they stand there.
manual_step() {
    awk -v step="### $1." '/^#/ && !code { inside = index($0, step) == 1 }
        /^```/ { code = inside && $0 == "```sh"; next } code' "$TOP/docs/convert.md" >step.sh
    [[ -s step.sh ]] || fail "The manual has no commands under step $1."
    bash -e -o pipefail step.sh
}

load_plugins() {
    [[ -e $POLICY ]] || echo '{}' >"$POLICY"
    use_plugins job_submit,priority,gate,spank
    controller_restart
    wait_for nodes_are_up
}

# allocate USER OPTION...: prints the id of a job that has started, and that runs no script.
allocate() {
    as "$1" salloc --no-shell --time 3:00:00 "${@:2}" 2>&1 | sed -n 's/.*Granted job allocation //p' | grep .
}

# policy_has FILTER JSON
policy_has() {
    assert_equal "$(jq --sort-keys --compact-output "$1" policy.json)" "$(jq --sort-keys --compact-output . <<<"$2")"
}

# same_balance ACCOUNT USER TRES UNIT MINUTES: Slurm's figures, of which MINUTES make one of the unit.
same_balance() {
    local limit used ours
    IFS='|' read -r _ _ limit used < <(sshare --all --parsable2 --format Account,User,GrpTRESMins,GrpTRESRaw | grep "^ *$1|$2|")
    [[ ,$used =~ ,$3=([1-9][0-9]*) ]] || fail "Slurm has no usage of $3 for $1: $used" || return
    used=${BASH_REMATCH[1]}
    [[ ,$limit =~ ,$3=([0-9]+) ]] || fail "Slurm has no limit on $3 for $1: $limit" || return
    limit=${BASH_REMATCH[1]}
    ours=$(myusage --account "$1" --json | jq '.balances[0]')
    if [[ $2 ]]; then
        is_near "$(jq ".users[] | select(.user == \"$2\").$4" <<<"$ours")" "$used / $5" 0.02 &&
            is_near "$(jq ".allocations[0].accounts.$1.members.$2.$4" "$POLICY")" "$limit / $5" 0.001
    else
        is_near "$(jq ".units.$4.used" <<<"$ours")" "$used / $5" 0.02 &&
            is_near "$(jq ".units.$4.available" <<<"$ours")" "($limit - $used) / $5" 0.02
    fi
}

all_in_sacct() {
    assert_equal "$(sacct --allusers --allocations --noheader --starttime 2027-01-01 --format State | grep -c CANCELLED)" "$1"
}

# bills_like_slurm SEED OPTION...: some generated jobs, and one with these options, are metered at Slurm's billing.
bills_like_slurm() {
    local partitions=(plain cpu Odd gpu gpu) types=('' a100: v100:) i options ids=() id slurm ours=()
    echo 'Cluster - test' | sitepolicy convert - --limits-only 2>/dev/null | set_policy
    RANDOM=$1
    for ((i = 0; i < 15; i++)); do
        options=(--partition "${partitions[i % 5]}" --cpus-per-task $((RANDOM % 9 + 1)))
        if ((i % 5 < 3)); then
            options+=(--nodes $((RANDOM % 2 + 1)) --ntasks-per-node $((RANDOM % 3 + 1)))
        else
            options+=(--gres "gpu:${types[i % 3]}$((RANDOM % 3 + 1))")
        fi
        case $((RANDOM % 3)) in
        0) options+=(--mem $((RANDOM * 3 + 1))) ;;
        1) options+=(--mem-per-cpu $((RANDOM % 8000 + 1))) ;;
        esac
        ((i % 4)) || options+=(--threads-per-core 1)
        ids+=("$(allocate bob "${options[@]}")")
    done
    ids+=("$(allocate bob --partition cheap --cpus-per-task 100)" "$(allocate bob "${@:2}")")
    slurm=$(squeue --noheader --Format JobID,tres-alloc:300 |
        awk '{ print $1, match($2, /billing=[0-9]+/) ? substr($2, RSTART + 8, RLENGTH - 8) : 0 }' | sort -n)
    assert_equal "$(wc -l <<<"$slurm")" 17
    assert_contains "$slurm" "${ids[15]} 28"
    for id in "${ids[@]}"; do
        ours+=("$id $(sitepolicy why --json "$id" | jq '.cost.per_hour.billing + 0')")
    done
    assert_equal "$(printf '%s\n' "${ours[@]}")" "$slurm"
}

@test "a real dump gives the tree, the members and the limits, and the rest is listed" {
    sacctmgr dump test file=cluster.cfg >/dev/null 2>&1
    sacctmgr --parsable2 show qos >qos.txt
    sitepolicy convert cluster.cfg --qos qos.txt >policy.json 2>report
    policy_has .accounts.science '{"comment": "labs: #1 and #2; faculty", "parent": "root", "managers": ["bob"]}'
    policy_has '.accounts.physics | del(.comment)' \
        '{"parent": "science", "users": ["alice", "bob", "erin", "oper"], "shares": 20, "managers": ["bob"]}'
    policy_has .default_accounts.carol '"biology"'
    policy_has .allocations '[{"name": "budget", "period": "year", "default": {}, "accounts": {
        "science": {"billing": 10000},
        "physics": {"billing": 1000, "gpu_hours": 100, "members": {"alice": {"billing": 200}}},
        "biology": {"cpu_hours": 500, "memory_gb_hours": 1706.66666666667, "node_hours": 100}}}]'
    policy_has .rates '[{"when": {"qos": ["half"]}, "factor": 0.5}]'
    policy_has '.caps | sort_by(.name)' '[
        {"name": "account-limit", "per": "account", "max_for": {"biology": {"queued": 50}}},
        {"name": "account-limit-a100", "per": "account", "gpu_type": ["a100"], "max_for": {"biology": {"gpus": 2}}},
        {"name": "biology-odd-per-user", "per": "user", "when": {"account": ["biology"], "partition": ["Odd"]},
         "max_for": {"carol": {"jobs": 1}}},
        {"name": "biology-per-user", "per": "user", "when": {"account": ["biology"]},
         "unless": {"partition": ["Odd"], "user": ["carol"]}, "max": {"jobs": 2}},
        {"name": "qos-half-per-user", "per": "user", "when": {"qos": ["half"]}, "max": {"memory": "1536M", "gpus": 4}}]'
    assert_contains "$(<report)" 'account biology: MaxWallDurationPerJob=2880' 'QOS half: MaxWall' \
        'user oper in physics: AdminLevel=Operator' 'account physics: QOS=half,normal'
    assert_lacks "$(<report)" 'does not know' 'does not take'
    /usr/bin/python3 -W ignore -m jsonschema --instance=policy.json "$SITEPOLICY_PREFIX/share/slurm-sitepolicy/sitepolicy.schema.json"
    sitepolicy check --slurm-conf none policy.json
}

@test "the manual's steps give the balances that Slurm has, and the policy then binds alone" {
    local ids=() waiting
    ids+=("$(allocate alice --ntasks 5 --mem 30G)")
    ids+=("$(allocate alice --qos half --partition gpu --gres gpu:a100:3 --mem 1G)")
    ids+=("$(allocate bob --partition gpu --gres gpu:v100:2 --cpus-per-task 3)")
    ids+=("$(allocate erin --account physics --partition plain --nodes 2)")
    ids+=("$(allocate carol --partition Odd --ntasks 7 --mem 9000)")
    ids+=("$(allocate dave --nodes 2 --mem 3G)")
    clock_advance 2h
    finish "${ids[@]}"
    clock_set '2027-03-10 00:00'
    wait_for all_in_sacct 6
    wait_for has_jobs 0 all
    # The controller still knows this one when the plugins come, and must charge it at its QOS's rate.
    run_for 2h alice --qos half --ntasks 4 --mem 1G --time 3:00:00

    manual_step 1
    manual_step 2
    load_plugins
    run -0 manual_step 3
    assert_contains "$output" 'Added 6 records'
    assert_lacks "$output" warning
    wait_for same_balance physics '' billing billing 60
    same_balance physics '' gres/gpu gpu_hours 60
    same_balance physics alice billing billing 60
    same_balance science '' billing billing 60
    same_balance biology '' cpu cpu_hours 60
    same_balance biology '' mem memory_gb_hours 61440
    same_balance biology '' node node_hours 60
    run -0 manual_step 4
    assert_contains "$output" billing=60000 'of 1,000.0'

    manual_step 5
    waiting=$(submit bob --partition plain --cpus-per-task 100 --time 9:30:00)
    wait_reason "$waiting" 'billing-hours available'
    sitepolicy grant physics --amount billing=200 --reason 'A supplement'
    wait_state RUNNING "$waiting"

    # As in Slurm, an association for a partition has a limit of its own.
    sacctmgr -i modify account biology set MaxJobs=-1
    wait_state RUNNING "$(submit carol --partition Odd --time 5)" "$(submit carol --time 5)" "$(submit carol --time 5)"
    wait_reason "$(submit carol --time 5)" 'biology-per-user: carol holds 2 of 2 jobs'
}

@test "the unit equals Slurm's billing, as a sum of weights" {
    grep -q ^BurstBufferType "$SLURM_CONF" || load_plugins
    bills_like_slurm 1 --partition gpu --nodes 2 --gres gpu:2
}

@test "the unit equals Slurm's billing under MAX_TRES" {
    grep -q ^BurstBufferType "$SLURM_CONF" || load_plugins
    slurm_conf PriorityFlags=MAX_TRES
    controller_reconfigure
    bills_like_slurm 2 --partition Odd --mem-per-cpu 100G
    assert_contains "$(<"$POLICY")" 'floor(max(cpus, memory_gb * 0.25))'
}

@test "memory costs nothing where Slurm does not hand it out" {
    slurm_conf SelectTypeParameters=CR_Core
    load_plugins
    echo 'Cluster - test' | sitepolicy convert - --limits-only 2>report | set_policy
    assert_contains "$(<report)" 'Slurm counts no memory either'
    id=$(allocate bob --mem 100G)
    assert_contains "$(job_field "$id" tres-alloc)," billing=2,
    is_near "$(sitepolicy why --json "$id" | jq .cost.per_hour.billing)" 2 0
}

@test "a bad line, a missing file and a wrong option each get their cause, and no policy" {
    printf '%s\n' "Cluster - 'test'" "Account - 'a':GrpJobs=many" "Parent - 'b'" >bad.cfg
    run -1 --separate-stderr sitepolicy convert bad.cfg
    assert_equal "$output" ''
    # shellcheck disable=SC2154 # run sets it
    assert_contains "$stderr" 'bad.cfg:2: cannot read GrpJobs=many' 'bad.cfg:3: the parent "b" has no Account line'
    run -1 sitepolicy convert gone.cfg
    assert_contains "$output" 'cannot read gone.cfg: No such file'
    run -1 sitepolicy convert /dev/zero
    assert_contains "$output" 'over the limit of 32 MB'
    local wrong
    for wrong in '--period week' '--start 2027-01-01' '--start 2027-02-01 --end 2027-01-01' \
        '--year-starts 13-01' '--year-starts 09-01 --period month'; do
        # shellcheck disable=SC2086 # several words
        run -2 sitepolicy convert bad.cfg $wrong
    done
    printf '%s\n' 'QOS - long' 'Cluster - test:GrpTRESMins=node=60' |
        sitepolicy convert - --year-starts 09-01 --qos qos.txt >policy.json 2>report
    assert_contains "$(<report)" 'the dump has its own QOS lines, so qos.txt is not read'
    policy_has '.allocations[0] | [.period, .year_starts, .accounts.root]' '["year", "09-01", {"node_hours": 1}]'
}
