# The first start on a ledger of ten million runs in format 1, against the next, and a refund in it.
# shellcheck shell=bash disable=SC2119 source=test/bench/common.bash
source "$(dirname "$0")/../common.bash"

USERS=2000 ACCOUNTS=400 # as format_1_runs.sql has them

format() {
    sqlite3 -cmd '.timeout 20000' "$LEDGER" 'PRAGMA user_version'
}

# The job is under an allocation, so it waits until the controller knows the balances.
start_and_run_job() {
    controller_start
    submit_all --await <<<"$FIRST_UID 60 1 1 1024 0 0"
}

# Prints the seconds from the controller's start until that of a job.
first_job() {
    timed start_and_run_job
    cancel_all
    controller_stop
}

bench_configure
add_accounts $USERS $ACCOUNTS
cluster_start
controller_stop
rm "$LEDGER"
sqlite3 -bail "$LEDGER" ".read '$TOP/test/unit/ledger_format_1.sql'" ".parameter set @runs $RUNS" \
    ".parameter set @now $(date +%s)" ".read '$TOP/test/bench/format_1_runs.sql'" >/dev/null
chown slurm: "$LEDGER"
du -h "$LEDGER"
[[ $(format) == 1 ]] || fail "The ledger is not in format 1."
migrating=$(first_job)
[[ $(format) == 2 ]] || fail "The ledger was not migrated."
((RUNS < $(sqlite3 "$LEDGER" 'SELECT count(*) FROM runs'))) || fail "The ledger has lost runs."

# The first start had no saved totals either.
sqlite3 "$LEDGER" 'DELETE FROM memos; DELETE FROM memo_totals'
migrated=$(first_job)
result "From slurmctld's start to a job's, while $RUNS runs are migrated" "adds under 1 s" \
    "$(calc "$migrating" 2) s" "$(calc "$migrated" 2) s" "$migrating - $migrated < 1"
refund=$(timed sitepolicy refund $((30000000 + RUNS / 2)) --reason Benchmark)
result "\`sitepolicy refund\` of one job in that ledger" "under 5 s" "$(calc "$refund" 2) s" "" "$refund < 5"
cluster_stop
