# Judges what workload.bash did, from sacct and squeue and not from the suite's own counters.
# shellcheck shell=bash

SOAK_DIR=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

# Prints "source|account|user|core-seconds|GPU-seconds" from both of the suite's reports.
suite_totals() {
    local account row='"\(.user)|\(.core_hours * 3600 | round)|\(.gpu_hours * 3600 | round)"'
    for account in physics biology; do
        myusage --json --account "$account" >"$WORK/$account.json" || return
        jq -r '.balances[0].users[] | "myusage|'"$account"'|" + '"$row" "$WORK/$account.json"
        sitepolicy usage --json --by user --account "$account" |
            jq -r '.rows[] | "usage|'"$account"'|" + '"$row"
    done
}

gather() {
    local list node
    SLURM_TIME_FORMAT=%s sacct --allusers --allocations --duplicates --noheader --parsable2 \
        --starttime now-7days --format \
        JobIDRaw,JobID,User,Account,Partition,State,Submit,Start,End,ElapsedRaw,Suspended,AllocTRES,NodeList \
        >"$WORK/sacct" || return
    sitepolicy usage --json --by job | jq -r '.rows[] | select(.job_id) | [.job_id,
        (.start | .[:19] + "Z" | fromdate) - (.start[19:22] | tonumber) * 3600, .seconds,
        (.core_hours * 3600 | round), (.gpu_hours * 3600 | round), (.su * 3600 | round)] | join("|")' >"$WORK/ledger" || return
    suite_totals >"$WORK/totals" || return
    jq -r '.balances[0] | [.account, .core_hours.granted, .core_hours.committed + .gpu_hours.committed] |
        join("|")' "$WORK"/{physics,biology}.json >"$WORK/balances"
    myusage --json --account science | jq -r '.balances[] | select(.allocation == "projects").units.su |
        [(.used * 3600 | round), .committed] | join("|")' >"$WORK/award" || return
    { cut -d'|' -f13 "$WORK/sacct" && cut -d'|' -f11 "$WORK/samples"; } | grep '^cpu' | sort -u |
        while read -r list; do
            for node in $(scontrol show hostnames "$list"); do echo "$list|$node"; done
        done >"$WORK/nodes"
}

# ask_judge SQL: a query on the views of judge.sql.
ask_judge() {
    (cd "$WORK" && sqlite3 -bail :memory: ".read $SOAK_DIR/judge.sql" "$@")
}

has_no_faults() {
    local faults
    gather && faults=$(ask_judge 'SELECT * FROM faults LIMIT 30') || return
    [[ ! $faults ]] || fail "$faults"
}

# Slurm takes a few seconds to tell slurmdbd of a job.
workload_judge() {
    local health
    wait_for -t 20 'has_no_faults || ! sleep 1' || return
    health=$(sqlite3 -readonly -cmd '.timeout 5000' "$STATE_DIR/sitepolicy.db" 'PRAGMA integrity_check')
    [[ $health == ok ]] || fail "The ledger is damaged: $health" || return
    ! grep -E 'error: sitepolicy: (ledger|the thread|this slurmctld|a Lua hook)' "$CONTROLLER_LOG" >&2
}

workload_report() {
    ask_judge '.mode column' '.headers on' \
        'SELECT action, count(*) AS times FROM actions GROUP BY 1' '.print' \
        'SELECT * FROM peaks' '.print' 'SELECT * FROM summary' '.print' 'SELECT * FROM memory'
    echo
    echo "The slowest answer to squeue took $(<"$WORK/slowest-ms") ms."
}
