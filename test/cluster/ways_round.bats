#!/usr/bin/env bats
# Ways in which a user might hold more than a cap allows, or pay less than a job costs.

load helpers
load figures

setup_file() {
    cluster_configure --no-nodes --clock '2027-01-10 12:00'
    local node='Sockets=2 CoresPerSocket=24 ThreadsPerCore=1 RealMemory=65536'
    slurm_conf <<END
GresTypes=gpu,shard,mps
DefMemPerCPU=500
AllowSpecResourcesUsage=yes
NodeName=cpu[1-4] $node
NodeName=gpu[1-2] $node Gres=gpu:h200:8,shard:32
NodeName=mps1 $node Gres=gpu:t4:2,mps:200
NodeName=asked1 $node Gres=gpu:h200:8
PartitionName=asked Nodes=asked1
PartitionName=cpu Nodes=cpu[1-4] Default=YES
PartitionName=gpu Nodes=gpu[1-2],mps1
END
    sed -i 's/^SchedulerParameters=/&permit_job_expansion,/' "$SLURM_CONF"
    gres_conf 'NodeName=gpu[1-2] Name=shard Count=32' 'NodeName=mps1 Name=mps Count=200'
    if slurm_at_least 23.02; then
        gres_conf "$(describe_gpus | sed '/=asked1 /s/$/ Flags=explicit/')"
    fi
    cluster_start
    scontrol create reservation ReservationName=class1 Nodes=cpu4 Users=alice,bob \
        StartTime=now Duration=UNLIMITED
}

setup() {
    test_setup
    next_month
}

# use_policy SECTIONS
use_policy() {
    set_policy <<<"{\"version\": 1, $1}"
}

HOURS='"allocations": [{"name": "monthly", "default": {"core_hours": 100, "gpu_hours": 100}}]'

# price_is ID CURRENCY PRICE: what an hour of a running job costs.
price_is() {
    is_near "$(sitepolicy why "$1" --json | jq ".cost.per_hour.$2")" "$3" 0.000001
}

@test "a running job that is relabelled counts and pays as it started, also after a restart" {
    free='[{"reservation": ["class*"]}, {"name": ["test*"]}, {"time": {"max": "2:00:00"}}]'
    use_policy '"caps": [{"name": "four", "max": {"gpus": 4}, "unless": '"$free"'}],
        "rates": [{"when": '"$free"', "factor": 0}], '"$HOURS"
    first=$(submit alice -p gpu -G h200:4 -t 10:00:00)
    wait_state RUNNING "$first"
    for change in Reservation=class1 JobName=test TimeLimit=1:30:00; do
        as alice scontrol update "JobId=$first" "$change"
    done
    controller_restart
    second=$(submit alice -p gpu -G h200:4 -t 10:00:00)
    wait_reason "$second" 'four: alice holds 4 of 4 GPUs'
    clock_advance 1h
    wait_for figure_is alice gpu_hours.used 4 0.1

    # An operator's change does count.
    scontrol update "JobId=$first" JobName=test-for-the-admins
    wait_state RUNNING "$second"
    price_is "$first" gpu_hours 0
}

@test "a running job cannot shrink into a cap that has no room for it" {
    use_policy '"caps": [{"name": "one-small", "max": {"jobs": 1}, "when": {"nodes": 1}}]'
    small=$(submit alice)
    large=$(submit alice -N 2)
    wait_state RUNNING "$small" "$large"
    run as alice scontrol update "JobId=$large" NumNodes=1
    assert_failure
    assert_contains "$(as alice sitepolicy why "$large")" 'alice holds 1 of 1 job'
    finish "$small"
    as alice scontrol update "JobId=$large" NumNodes=1
    field_is "$large" NumNodes 1
}

@test "jobs that shrink together cannot all take the same room" {
    use_policy '"caps": [{"name": "one-small", "max": {"jobs": 1}, "when": {"nodes": 1}}]'
    mapfile -t ids < <(for _ in 1 2 3 4; do submit alice -N 2; done)
    wait_state RUNNING "${ids[@]}"
    printf 'update JobId=%s NumNodes=1\n' "${ids[@]}" | as alice scontrol || true
    assert_equal "$(squeue --noheader --format %D | sort | xargs)" '1 2 2 2'
    scancel "$(squeue --noheader --format '%D %i' | awk '$1 == 1 { print $2 }')"
    wait_state RUNNING "$(submit alice)"
}

@test "a job cannot hand its nodes to a running one that pays less" {
    use_policy '"rates": [{"when": {"name": ["test"]}, "factor": 0}], '"$HOURS"
    cheap=$(submit alice -J test -t 60)
    wait_state RUNNING "$cheap"
    id=$(submit alice -t 60 --dependency "expand:$cheap")
    wait_reason "$id" "expand: job $cheap has another account, cap, allocation or rate"
    as alice scontrol update "JobId=$id" JobName=test
    wait_state RUNNING "$id"
}

@test "shards count as their part of a GPU in rules, routing, caps and hours" {
    use_policy '"rules": [{"name": "to-gpu", "when": {"gpus": {"min": 1}}, "route": "gpu"},
                          {"name": "gpu-only", "when": {"partition": ["gpu"]}, "require": ["gpus"]}],
        "gpus": {"h200": {"charge": 2}},
        "caps": [{"name": "two", "max": {"gpus": 2}}], '"$HOURS"
    array=$(submit alice --gres shard:4 -t 2:00:00 --array 1-8)
    wait_reason "${array}_8" 'two: alice holds 2 of 2 GPUs and this job needs 1'
    has_jobs 2 running
    clock_advance 1h
    wait_for figure_is alice gpu_hours.used 4 0.1
    cancel_all

    quarter=$(submit alice --gres shard:1 -t 60)
    most=$(submit alice --gres mps:75 -t 60)
    wait_state RUNNING "$quarter" "$most"
    wait_for price_is "$quarter" gpu_hours 0.5
    wait_for price_is "$most" gpu_hours 0.75
    wait_reason "$(submit alice -G 2 -t 60)" 'alice holds 1 of 2 GPUs'

    run submit alice -N 2 --gres shard:5 -t 60
    assert_contains "$output" 'This job needs 2.5 GPUs, and a user may hold at most 2'
    run submit alice -p cpu --gres shard:1 -t 60
    assert_contains "$output" 'needs 1 GPU shard, and partition cpu has none. Use --partition=gpu'
}

@test "a job that keeps cores back from its tasks pays for its whole node" {
    use_policy '"caps": [{"name": "one-node", "max": {"cpus": 48}}], '"$HOURS"
    id=$(submit alice --core-spec 47 -t 60)
    wait_state RUNNING "$id"
    wait_for price_is "$id" core_hours 48
    wait_reason "$(submit alice -t 60)" 'alice holds 48 of 48 CPUs'
}

@test "a whole node counts the GPUs that Slurm gives with it, which under Flags=explicit are those asked for" {
    use_policy '"caps": [{"name": "eight", "max": {"gpus": 8}}], '"$HOURS"
    for asked in 0 1; do
        id=$(submit alice -p asked --exclusive --gres "gpu:$asked" -t 60)
        wait_state RUNNING "$id"
        given=$(gpus_in_use)
        if slurm_at_least 23.02; then assert_equal "$given" "$asked"; fi
        wait_for price_is "$id" gpu_hours "$given"
        assert_contains "$(submit alice -p asked --exclusive --gres "gpu:$asked" -t 60 --test-only \
            --explain-policy 2>&1)" "gpus=$given "
        finish "$id"
    done
}

@test "a queued job waits once its owner has left its account, unless an operator put it there" {
    use_policy '"accounts": {"physics": {"users": ["alice", "bob"]}, "biology": {"users": ["carol"]}}'
    id=$(submit alice --hold)
    moved=$(submit alice --hold)
    use_policy '"accounts": {"physics": {"users": ["bob"]}, "biology": {"users": ["carol"]}}'
    scontrol update "JobId=$moved" Account=biology
    as alice scontrol release "$id,$moved"
    wait_reason "$id" 'accounts: alice does not belong to account physics'
    assert_contains "$(as alice sitepolicy why "$id")" 'alice does not belong to account physics'
    wait_state RUNNING "$moved"
    use_policy '"accounts": {"physics": {"users": ["alice"]}}'
    wait_state RUNNING "$id"
}

@test "in audit mode, the logs say whose hours a stranger spends, and which jobs would have waited" {
    use_policy '"mode": "audit", "decision_log": "'"$STATE_DIR"'/decisions",
        "caps": [{"name": "one", "max": {"jobs": 1}}],
        "accounts": {"physics": {"users": ["alice"]}, "biology": {"users": ["carol"]}}'
    first=$(submit alice -A biology)
    wait_state RUNNING "$first"
    log_has 'In audit mode it runs, and account biology is charged for it'
    second=$(submit alice)
    wait_for "jq -e 'select(.start_of == $second) | .findings[0] | .kind == \"wait\" and .rule == \"one\"' \
        $STATE_DIR/decisions"
    assert_equal "$(sitepolicy replay --json "$STATE_DIR/decisions" | jq .jobs)" \
        "$(grep -vc start_of "$STATE_DIR/decisions")"
}

@test "without the priority plugin, a time limit that an update raises is the one that must be paid for" {
    use_plugins job_submit,gate,spank
    controller_restart
    use_policy "$HOURS"
    wait_state RUNNING "$(submit alice -n 9 -t 10:00:00)"
    ids=()
    for _ in 1 2 3 4 5 6; do ids+=("$(submit alice -t 10 --time-min 5 --begin now+1hour)"); done
    for id in "${ids[@]}"; do
        as alice scontrol update "JobId=$id" TimeLimit=90:00:00 StartTime=now
    done
    for id in "${ids[@]}"; do wait_reason "$id" 'this job needs 90.0'; done
    figure_is alice core_hours.available 10 0.001
}

@test "under PrivateData=usage, neither a reason in squeue nor --explain-policy shows another's hours" {
    slurm_conf PrivateData=usage
    controller_restart
    use_policy "$HOURS"
    wait_state RUNNING "$(submit bob -n 9 -t 10:00:00)"
    id=$(submit bob -n 9 -t 10:00:00)
    wait_reason "$id" 'monthly: bob has too few hours available for this job'
    use_policy '"allocations": [{"name": "monthly", "mode": "audit", "default": {"core_hours": 100}}]'
    assert_contains "$(submit bob -t 5 --test-only --explain-policy 2>&1)" 'Account bob has'
    assert_lacks "$(submit alice -A bob -t 5 --test-only --explain-policy 2>&1)" 'Account bob has'
}
