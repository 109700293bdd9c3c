#!/usr/bin/env bats
# The commands on the ledger, beside a running controller and a real sacct.

load helpers

setup_file() {
    cluster_start --slurmdbd --clock '2027-01-15 09:00'
}

# The command that `sitepolicy import --help` recommends.
recommended() {
    sitepolicy import --help | sed -n '/SLURM_TIME_FORMAT/,/past.txt/p' | bash
}

all_ended() {
    recommended && ! grep -E 'RUNNING|PENDING|SUSPENDED' past.txt && grep -q "^$1|.*CANCELLED" past.txt
}

report() {
    sitepolicy usage --by job --format csv
}

@test "sacct's records add nothing to what was metered, and rebuild the same ledger" {
    set_policy <<<'{"version": 1, "refund_states": ["REQUEUED"],
        "units": {"su": {"charge": [{"per_hour": "cores + memory_gb + nodes + 10 * gpus", "minimum_time": "4:00:00"}]}}}'
    requeued=$(submit alice -t 600 -c 2 -J 'a|b')
    resized=$(submit alice -t 600 -N 2 -n 2 -w cpu2,cpu3)
    suspended=$(submit bob -t 600 -p gpu --gres gpu:L40:2)
    threads=$(submit carol -t 600 -w smt1 -c 4)
    array=$(submit dave -t 600 --array 3-4 -p mig --gres gpu:1g.35gb:1)
    as erin salloc --no-shell -J het -t 600 -n 1 : -J het -t 600 -p gpu --gres gpu:v100:1
    wait_state RUNNING "$requeued" "$resized" "$suspended" "$threads" "$array"
    submit bob -t 600 -w smt1 --exclusive
    wait_for in_sacct "$requeued"

    clock_advance 1h
    scontrol requeue "$requeued"
    scontrol update "job=$resized" NumNodes=1
    scontrol suspend "$suspended"
    wait_for "myusage --account physics --json | jq -e '.balances[].core_hours.used >= 3'"
    clock_advance 1h
    scontrol resume "$suspended"
    wait_state RUNNING "$requeued"
    clock_advance 1h
    scancel --state pending --user bob
    cancel_all
    wait_for all_ended "$requeued"
    controller_stop

    metered=$(report)
    assert_equal "$(wc -l <<<"$metered")" 10
    assert_contains "$(sitepolicy import past.txt)" 'Added 0 records' '10 already in the ledger' '1 not started'
    # With steps, in local time, and with the name among the other columns.
    TZ=Asia/Tokyo sacct -a -D -P -S 2027-01-01 -o JobIDRaw,JobName,User,Account,Start,End,Elapsed,AllocTRES >local.txt
    assert_contains "$(sitepolicy import --timezone Asia/Tokyo local.txt)" 'Added 0 records'
    assert_equal "$(report)" "$metered"

    rm "$STATE_DIR/sitepolicy.db"
    assert_contains "$(sitepolicy import past.txt)" 'Refunded 1 of them' ' su'
    assert_equal "$(report)" "$metered"
    controller_start
}

@test "a backup taken and restored as the docs say, on a live cluster, loses no running job's hours" {
    # hours_are HOURS: of the job, in the ledger.
    hours_are() {
        sitepolicy usage --by job --json | jq -e "[.rows[] | select(.job_id == $id).core_hours | floor] == [$1]"
    }
    id=$(submit alice -t 600)
    wait_state RUNNING "$id"
    clock_advance 1h
    wait_for hours_are 1
    assert_equal "$(sitepolicy usage --job "$id" --json | jq -r '.rows[].state')" RUNNING
    sqlite3 -cmd '.timeout 20000' "$STATE_DIR/sitepolicy.db" "VACUUM INTO 'backup.db'"
    clock_advance 1h
    wait_for hours_are 2

    truncate -s 8192 "$STATE_DIR/sitepolicy.db"
    wait_for log_has 'is damaged'
    clock_advance 1h
    install -o slurm -m 600 backup.db "$STATE_DIR/restored.db"
    mv "$STATE_DIR/restored.db" "$STATE_DIR/sitepolicy.db"
    wait_for hours_are 3
    job_is RUNNING "$id"
}

@test "while the policy is broken, a grant goes by the last good one" {
    set_policy <<<'{"version": 1, "allocations": [{"name": "monthly", "period": "month", "default": {"core_hours": 100}}]}'
    set_policy --broken <<<'{"version": 1, "alocations": []}'
    run sitepolicy grant physics --core-hours 5 --reason Deadline
    assert_success
    assert_contains "$output" alocations 'last good policy' 'now 105.0 core-hours'
}
