# The soak of a centre: jobs on two clusters that share an award, while sync, the controllers, the
# database and the network fail at random. Sourced by `soak`.
# shellcheck shell=bash

# shellcheck source=scripts/lib/centre.bash
source "$TOP/scripts/lib/centre.bash"

SOAK_DIR=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
CLUSTERS=(alpha beta)
CENTRE_ACTIONS=(job job job job job job job job job job job job grant kill_sync kill_sync cut
    kill_controller kill_database mend mend mend mend mend mend mend mend)

# centre.sql has the same figures. A few jobs' commitments fill them, so they bind all the time.
centre_soak_start() {
    local dates
    dates="\"start\": \"$(date -d yesterday +%F)\", \"end\": \"$(date -d '3 days' +%F)\""
    centre_start "${CLUSTERS[@]}" && centre_policy '
        "accounts": {"science": {}, "physics": {"parent": "science", "users": ["alice", "bob"]},
                     "biology": {"parent": "science", "users": ["carol"]}},
        "allocations": [{"name": "projects", "shared": true, "period": "award", "accounts": {
            "science": {"awards": [{'"$dates"', "core_hours": 2}]},
            "biology": {"awards": [{'"$dates"', "core_hours": 1}]},
            "physics": {"awards": [{'"$dates"', "core_hours": 1.5}],
                        "members": {"alice": {"core_hours": "50%"}}}}}]' &&
        centre_round && on_each sync_start
}

## The actions. Each is run on a cluster, and given a random number.

act_job() {
    local users=(alice bob carol)
    daemon_runs slurmctld || return 0
    submit "${users[$1 % 3]}" -n $((2 + $1 / 3 % 30)) -t 1 --array 1-3 --no-requeue \
        --output /dev/null --chdir / --wrap "sleep $(($1 / 90 % 3))" >/dev/null
}

# Now and then the same grant is made on both clusters.
act_grant() {
    sitepolicy grant science --core-hours 0.05 --id "grant-$(($1 % 8))" --reason Soak >/dev/null
}

act_kill_sync() {
    sync_stop && sync_start
}

act_kill_controller() {
    controller_kill
}

act_kill_database() {
    centre_database_kill
}

act_cut() {
    cut_off
}

act_mend() {
    local drained
    reconnect
    daemon_runs slurmctld || controller_start || return
    # Slurm drains a node if, after kill -9, it starts a job there again.
    drained=$(sinfo --noheader --states drain --format %N) || return
    [[ ! $drained ]] || scontrol update "NodeName=$drained" State=RESUME || return
    CLUSTER=$CENTRE daemon_runs mariadbd || centre_database_start
}

# centre_soak_run SEED SECONDS
centre_soak_run() {
    local end=$((SECONDS + $2)) action cluster number
    RANDOM=$1
    while ((SECONDS < end)); do
        action=${CENTRE_ACTIONS[RANDOM % ${#CENTRE_ACTIONS[@]}]} cluster=${CLUSTERS[RANDOM % 2]} number=$RANDOM
        echo "$action" >>"$CENTRE/work/actions"
        on "$cluster" "act_$action" "$number" || fail "The action $action failed on $cluster." || return
        # The pause is random, so that a fault meets a round at any point.
        sleep "0.$((RANDOM % 3))$((RANDOM % 10))"
    done
}

## The verdict

# ask_ledgers SQL: a query on the views of centre.sql.
ask_ledgers() {
    sqlite3 -bail -cmd '.timeout 20000' :memory: \
        "ATTACH 'file:$CENTRE/alpha/state/sitepolicy.db?mode=ro' AS alpha" \
        "ATTACH 'file:$CENTRE/beta/state/sitepolicy.db?mode=ro' AS beta" ".read $SOAK_DIR/centre.sql" "$@"
}

# agree WHAT ACTUAL EXPECTED
agree() {
    [[ $2 == "$3" ]] || fail "$1 has:" "$2" "The ledgers' runs come to:" "$3"
}

# What this cluster says of the centre is what the two ledgers add up to, to the core-second.
has_converged() {
    local account
    for account in biology physics science; do
        agree "myusage on $CLUSTER" "$(myusage --json --account "$account" | jq -r '.balances[0] |
            [.account, (.core_hours | .granted, .used, .committed | . * 3600 | round)] | join("|")')" \
            "$(ask_ledgers "SELECT *, 0 FROM balances WHERE account = '$account'")" || return
    done
    agree "usage --centre" "$(sitepolicy usage --centre --by cluster,user --period all --json 2>/dev/null |
        jq -r '.rows[] | [.cluster, .user, .jobs, (.core_hours * 3600 | round)] | join("|")')" \
        "$(ask_ledgers 'SELECT * FROM totals')"
}

no_run_is_open() {
    [[ $(ask_ledgers 'SELECT count(*) FROM all_runs WHERE state = 0') == 0 ]]
}

# A job on one cluster that needs all that bob has left starts within three rounds.
spends_the_rest() {
    local minutes id
    minutes=$(ask_ledgers "SELECT min(granted - used) / 60 FROM balances WHERE account <> 'biology'")
    echo "$minutes core-minutes are left."
    ((minutes > 0)) || return 0
    id=$(on beta submit bob -n 1 -t "$minutes") && centre_round 3 && on beta wait_state RUNNING "$id"
}

centre_soak_judge() {
    local faults
    on_each act_mend && on_each sync_stop && on_each cancel_all && wait_for no_run_is_open &&
        on_each act_mend && centre_round 2 && on_each wait_for has_converged && spends_the_rest || return
    faults=$(ask_ledgers 'SELECT * FROM faults LIMIT 30') || return
    [[ ! $faults ]] || fail "$faults"
}

centre_soak_report() {
    sort "$CENTRE/work/actions" | uniq -c
    echo
    ask_ledgers '.mode column' '.headers on' 'SELECT * FROM totals' '.print' 'SELECT * FROM peaks'
}
