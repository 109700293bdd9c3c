#!/usr/bin/env bats
# The ledger through restarts, crashes, a bad disk and a clock that jumps.

load helpers
load faults

setup_file() {
    small_cluster_configure --clock '2027-01-05 08:00'
    slurm_conf SuspendProgram=/bin/true ResumeProgram=/bin/true SuspendTime=100000000 \
        SuspendTimeout=1 ResumeTimeout=60000 SuspendExcNodes=node1 \
        'NodeName=cloud1 CPUs=4 RealMemory=65536' 'PartitionName=cloud Nodes=cloud1 DefaultTime=600' \
        'PartitionName=lenient Nodes=node1 OverTimeLimit=UNLIMITED'
    cluster_start
}

teardown() {
    unlock_ledger
    free_state_disk
    test_teardown
}

lock_ledger() {
    mkfifo lock
    sqlite3 -cmd '.timeout 5000' "$LEDGER" <lock 3>&- &
    exec {locker}>lock
    printf '%s\n' 'BEGIN EXCLUSIVE;' '.shell touch locked' >&"$locker"
    wait_for test -e locked
}

unlock_ledger() {
    [[ ${locker-} ]] || return 0
    echo .quit >&"$locker"
    exec {locker}>&-
    locker=
}

# replace_ledger FILE, in one step.
replace_ledger() {
    install -o slurm -m 600 "$1" "$LEDGER.new"
    mv "$LEDGER.new" "$LEDGER"
}

@test "a restart and a reconfigure lose nothing, of running, suspended, requeued or ended jobs" {
    long=$(start_job alice -c 2 -G 1)
    paused=$(start_job alice)
    requeued=$(start_job alice)
    ended=$(start_job alice -c 3)
    clock_advance 1h
    scontrol suspend "$paused"
    scontrol requeuehold "$requeued"
    scancel "$ended"
    controller_stop
    clock_advance 1h
    controller_start
    controller_reconfigure
    clock_advance 1h
    end_job "$long" "$paused"

    wait_for charged_as_run "$long" 2 1
    wait_for charged_as_run "$ended" 3 0
    wait_for charged_as_run "$paused" 1 0
    assert_matches "$(ledger_runs "$paused")" '^36[0-9]{2} '
    assert_matches "$(ledger_runs "$requeued")" '^36[0-9]{2} 36[0-9]{2} 0$'
    wait_for books_agree alice
}

@test "after kill -9, no run that Slurm still knows is lost or counted twice" {
    written=$(start_job carol -c 2 -G 2)
    long=$(start_job carol -c 3 -G 1)
    clock_advance 1h
    end_job "$written"
    wait_for charged_as_run "$written" 2 2
    lock_ledger
    unwritten=$(start_job carol -c 4 -G 3)
    clock_advance 1h
    end_job "$unwritten"
    await_state_save
    controller_kill
    unlock_ledger
    assert_equal "$(ledger_runs "$unwritten")" ''

    clock_advance 1h
    controller_start
    wait_for charged_as_run "$unwritten" 4 3
    end_job "$long"
    wait_for charged_as_run "$long" 3 1
    charged_as_run "$written" 2 2
    wait_for books_agree carol
    assert_equal "$(sitepolicy usage --user carol --json | jq .total.jobs)" 3
}

@test "a job that ends while the controller is down is not charged past its limit, but one that really ran on is" {
    ended=$(start_job dave -t 60 --wrap 'until [ -e stop ]; do sleep 0.2; done; touch stopped')
    heard_late=$(start_job dave -t 301)
    overtime=$(start_job dave -t 60 -p lenient)
    controller_stop
    touch stop
    wait_for test -e stopped
    # Into the last minute of heard_late's limit, even if no second has passed since it started.
    clock_advance $((5 * 3600 + 10))
    controller_start
    wait_for charged_at_least "$overtime" 3600
    assert_equal "$(ledger_runs "$overtime")" '3600 3600 0'

    wait_for "clock_advance 30 && job_is TIMEOUT $heard_late"
    wait_for "job_is TIMEOUT $ended || job_is COMPLETED $ended"
    clock_advance 1h
    wait_for charged_at_least "$overtime" 21600
    end_job "$overtime"
    wait_for charged_as_run "$overtime" 1 0
    assert_equal "$(ledger_runs "$ended")" '3600 3600 0'
    assert_equal "$(ledger_runs "$heard_late")" '18060 18060 0'
    wait_for books_agree dave
}

@test "a job whose node had to boot is one run, from the start that Slurm then gives it" {
    node_stop cloud1
    scontrol update NodeName=cloud1 State=POWER_DOWN
    wait_for "clock_advance 20 && sinfo --noheader --nodes cloud1 --format %t | grep '~'"
    id=$(submit erin -p cloud)
    wait_state CONFIGURING "$id"
    clock_advance 10m
    wait_for "sinfo --noheader --nodes cloud1 --format %t | grep '#'"
    daemon_start cloud1 cloud1 root slurmd -D -b -N cloud1
    wait_for "clock_advance 10 && job_is RUNNING $id"
    clock_advance 1h
    end_job "$id"
    wait_for charged_as_run "$id" 1 0
    wait_for books_agree erin
}

@test "while the ledger is locked, scheduling goes on, the log says so, and usage is written later" {
    logs 'sitepolicy.db is locked by another process' lock_ledger
    metric_is ledger_ok 0
    park_job
    clock_advance 1h
    end_job "$running"
    wait_state RUNNING "$parked"
    wait_for "as bob myusage --json | jq -e '.balances[0].core_hours.used >= 1'"
    end_job "$parked"

    logs 'ledger: in order again' unlock_ledger
    wait_for charged_as_run "$running" 1 0
    wait_for charged_as_run "$parked" 1 0
    wait_for books_agree bob
    metric_is ledger_ok 1
}

# Slurm itself takes no new job while it cannot save the script.
@test "while the disk is full, scheduling goes on, the log says so, and usage is written later" {
    park_job
    logs 'the disk is full' eval 'fill_state_disk && clock_advance 1h'
    end_job "$running"
    wait_state RUNNING "$parked"
    end_job "$parked"

    logs 'ledger: in order again' free_state_disk
    wait_for charged_as_run "$running" 1 0
    wait_for charged_as_run "$parked" 1 0
    wait_for books_agree bob
}

@test "when the clock is set back, nothing is refunded or charged twice, and jobs go on starting" {
    clock_set '2027-02-01 00:10'
    park_job
    clock_advance 1h
    wait_for charged_at_least "$running" 3600
    clock_set '2027-01-31 23:00'
    end_job "$running"
    # Slurm's own schedulers stall until their time comes round again, but it tries salloc at once.
    wait_for "! reason_has $parked one-job"
    scancel "$parked"
    wait_for as bob salloc --immediate --no-shell --job-name early
    id=$(squeue --noheader --name early --format %i)
    clock_set '2027-02-01 02:00'
    end_job "$id"
    wait_for charged_as_run "$id" 1 0
    assert_matches "$(ledger_runs "$running")" '^36[0-9]{2} 36[0-9]{2} 0$'
    wait_for books_agree bob
}

@test "a user with no passwd entry is capped and charged under their number, until the name is back" {
    set_policy <<<"${ONE_JOB_POLICY/\"bob\"/\"bob\", \"4242\", \"gone\"}"
    # As for someone who has left, the entry goes while the jobs are there.
    cp /etc/passwd passwd
    echo 'gone:x:4242:4242::/:/bin/sh' >>/etc/passwd
    first=$(start_job 4242)
    second=$(submit 4242 --hold)
    cat passwd >/etc/passwd
    controller_restart
    scontrol release "$second"
    wait_reason "$second" 'one-job: 4242 holds 1'
    wait_reason "$(submit 4242)" 'one-job: 4242 holds 1'
    clock_advance 1h
    wait_for "as 4242 myusage --json | jq -e '.user == \"4242\" and any(.balances[]; .core_hours.used >= 1)'"

    echo 'gone:x:4242:4242::/:/bin/sh' >>/etc/passwd
    # Some of these come between the look-up of the name and the next sweep.
    wait_for "submit 4242 && reason_has $second 'one-job: gone holds 1'"
    assert_equal "$(squeue --noheader --states running --format %i)" "$first"
    controller_reconfigure
    wait_reason "$second" 'one-job: gone holds 1'
    scancel --state PENDING
    end_job "$first"
    wait_for charged_at_least "$first" 3600
}

@test "a damaged, emptied or newer ledger is left as it is, and is not read as empty" {
    controller_stop
    cp "$LEDGER" good
    head -c 9000 good >short
    : >empty
    cp good newer
    sqlite3 newer 'PRAGMA user_version = 999'
    for file in short:damaged empty:'the file is empty' newer:newer; do
        controller_stop
        replace_ledger "${file%:*}"
        logs "${file#*:}" controller_start
        id=$(submit alice)
        wait_reason "$id" 'waiting for the ledger'
        run as alice myusage
        assert_failure
        assert_contains "$output" "${file#*:}"
        controller_reconfigure
        # From 23.11 that is a new process, which has yet to open the ledger.
        wait_for "as alice myusage 2>&1 | grep '${file#*:}'"
        cmp "${file%:*}" "$LEDGER"
    done

    logs 'ledger: in order again' replace_ledger good
    wait_state RUNNING "$id"
}

@test "damage that comes to light later stops all writing, and moving the file away starts a new ledger" {
    id=$(start_job alice -c 2)
    # Grants are read with the balances, and never touched by writing a run.
    page=$(sqlite3 -cmd '.timeout 5000' "$LEDGER" "SELECT rootpage FROM sqlite_master WHERE name = 'grants'")
    sqlite3 -cmd '.timeout 5000' "$LEDGER" '.backup damaged'
    head -c 4096 /dev/zero | tr '\0' x | dd of=damaged bs=4096 seek=$((page - 1)) conv=notrunc status=none
    logs 'is damaged' replace_ledger damaged
    cp "$LEDGER" found
    clock_advance 1h
    end_job "$id"
    wait_state RUNNING "$(submit alice)"
    cancel_all
    wait_for '! metric_is ledger_unwritten_entries 0'
    cmp found "$LEDGER"

    logs 'a new one is started' mv "$LEDGER" away
    wait_for charged_as_run "$id" 2 0
    wait_for books_agree alice
}

@test "after a backup is restored, running jobs catch up, and no run is left open that has ended" {
    ended=$(start_job alice)
    long=$(start_job alice -c 2)
    wait_for charged_at_least "$ended" 1
    sqlite3 -cmd '.timeout 20000' "$LEDGER" "VACUUM INTO 'backup'"
    clock_advance 1h
    end_job "$ended"
    wait_for charged_as_run "$ended" 1 0
    replace_ledger backup
    wait_for "sqlite3 -readonly $LEDGER 'SELECT state FROM runs WHERE job_id = $ended' | grep -x 2"
    end_job "$long"
    wait_for charged_as_run "$long" 2 0
    wait_for books_agree alice
}

@test "a good ledger that goes missing is waited for, and not replaced" {
    id=$(start_job alice)
    logs 'Put it back, or restart slurmctld' mv "$LEDGER" "$LEDGER.away"
    clock_advance 1h
    end_job "$id"
    test ! -e "$LEDGER"
    logs 'ledger: in order again' mv "$LEDGER.away" "$LEDGER"
    wait_for charged_as_run "$id" 1 0
}
