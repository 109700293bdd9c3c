#!/usr/bin/env bats
# One budget on two clusters, with a real MariaDB. Each test has accounts of its own. Rounds of sync
# are run by hand, so that they can be counted.

load helpers
load figures
# shellcheck source=scripts/lib/centre.bash
source "$TOP/scripts/lib/centre.bash"

ALLOCATIONS='"allocations": [{"name": "projects", "shared": true, "period": "award", "accounts": {
  "whole":   {"awards": [{"start": "2027-01-01", "end": "2027-12-31", "core_hours": 100}]},
  "granted": {"awards": [{"start": "2027-01-01", "end": "2027-12-31", "core_hours": 100}]},
  "remote":  {"awards": [{"start": "2027-01-01", "end": "2027-12-31", "core_hours": 100}]},
  "faculty": {"awards": [{"start": "2027-01-01", "end": "2027-12-31", "core_hours": 100}]},
  "lab":     {"awards": [{"start": "2027-01-01", "end": "2027-12-31", "core_hours": 90}],
              "members": {"*": {"core_hours": "50%"}}}}}],
 "accounts": {"whole": {"users": ["alice"]}, "granted": {"users": ["alice"]},
  "remote": {"users": ["alice"]}, "faculty": {"users": ["carol"]},
  "lab": {"parent": "faculty", "users": ["alice", "bob"]}}'

setup_file() {
    clock_enable '2027-01-15 09:00'
    centre_start alpha beta
    centre_policy "$ALLOCATIONS"
}

teardown() {
    [[ ${BATS_TEST_COMPLETED-} ]] || on_each cluster_dump
    on_each reconnect
    on_each cancel_all
}

teardown_file() {
    centre_stop
}

# job CLUSTER USER ACCOUNT CORE-HOURS: submits one that can cost so much, and prints its id.
job() {
    on "$1" submit "$2" -A "$3" -n 1 -t "$4:00:00"
}

# centre_figure_is CLUSTER ACCOUNT KEY EXPECTED [TOLERANCE]
centre_figure_is() {
    on "$1" wait_for figure_is root "core_hours.$3" "$4" "${5:-0.000001}" --account "$2"
}

@test "before its first sync a cluster starts nothing, and says why everywhere" {
    use_cluster alpha
    id=$(job alpha alice whole 1)
    wait_reason "$id" 'whole has the core-hours at the centre and this job waits for a sync'
    log_has 'this cluster has never been synced'
    assert_contains "$(as alice myusage -A whole)" 'Synced:         never'
    assert_contains "$(as alice sitepolicy why "$id")" 'This cluster has never been synced'
    assert_contains "$(sitepolicy metrics)" 'sitepolicy_centre_synced_timestamp_seconds{cluster="alpha"} 0'

    run sitepolicy sync
    assert_success
    assert_contains "$output" 'alpha is synced' 'Jobs that waited: 1 got hours'
    wait_state RUNNING "$id"
    assert_equal "$(centre_sql 'SELECT version FROM centre.sitepolicy_centre')" 1
}

@test "one cluster can spend all that is left within three rounds, and then the other has none" {
    centre_round
    use_cluster beta
    run as alice sbatch -A whole -n 1 -t 101:00:00 --wrap true
    assert_contains "$output" 'account whole has 100.0 for the whole award'
    big=$(job beta alice whole 99)
    wait_reason "$big" projects:WaitsForSync
    wait_for figure_is alice waiting_for_sync 1 0 -A whole
    here=$(printf %.1f "$(figure alice core_hours.available_here -A whole)")
    is_near "$here" 19 7
    assert_contains "$(as alice myusage -A whole)" "CPU Here:       $here hours can start without a sync" \
        'Synced:         2027-01-15 09:0' 'alpha 2027-01-15 09:0' '1 job, only for a sync'
    assert_contains "$(as alice sitepolicy why "$big")" 'It waits only for a sync' \
        "needs 99.0 core-hours. The centre has 100.0 available, and this cluster $here"
    sitepolicy metrics >all.prom
    is_near "$(awk '/^sitepolicy_available_here_seconds.*"whole"/ { print $2 / 3600 }' all.prom)" "$here" 0.06
    promtool check metrics <all.prom

    centre_round 2
    wait_state RUNNING "$big"
    small=$(job alpha alice whole 2)
    centre_round
    on alpha sitepolicy sync
    on alpha wait_reason "$small" 'whole has 1.0 core-hours available'

    centre_clock_advance 10h
    finish "$big"
    sitepolicy sync
    on alpha sitepolicy sync
    on alpha wait_state RUNNING "$small"
    centre_figure_is alpha whole used 10 0.05
}

@test "a parent's figure and a member's share bind the jobs of both clusters together" {
    first=$(job alpha alice lab 40)
    on alpha sitepolicy sync
    on alpha wait_state RUNNING "$first"
    centre_round
    use_cluster beta
    wait_reason "$(job beta alice lab 6)" 'alice, as a member of lab, has 5.0 core-hours available'
    assert_contains "$(as alice myusage -A lab)" '45.0 core-hours: 0.0 used, 40.0 committed, 5.0 available'
    wait_reason "$(job beta carol faculty 61)" 'faculty has 60.0 core-hours available'
}

@test "grants and corrections count once, on whichever cluster they are made" {
    on_each sitepolicy grant granted --core-hours 50 --id extra --reason 'A paper'
    on beta sitepolicy grant granted --core-hours 7 --reason 'Lent'
    on_each sitepolicy charge granted --amount core_hours=30 --id night --reason 'Booked'
    centre_round 2
    on alpha sitepolicy sync
    assert_contains "$(on beta sitepolicy usage --corrections)" 'The same charge was made on alpha'
    for cluster in alpha beta; do
        centre_figure_is "$cluster" granted granted 157
        centre_figure_is "$cluster" granted used 30
    done
    run on alpha sitepolicy grant granted --core-hours -155 --reason 'Too much' --dry-run
    assert_contains "$output" 'would be 2.0 core-hours'

    use_cluster beta
    id=$(sitepolicy usage --by job --account whole --json | jq '.rows[0].job_id')
    sitepolicy transfer "$id" --to granted --reason 'Wrong project'
    sitepolicy refund "$id" --percent 50 --reason 'Slow'
    sitepolicy sync
    on alpha sitepolicy sync
    centre_figure_is alpha granted used 35 0.05
    centre_figure_is alpha whole used 0 0.05
}

@test "usage --centre adds up the ledgers, and parts them by cluster" {
    centre_round
    use_cluster alpha
    sitepolicy usage --centre --by cluster --period 2027 --json >centre.json
    for cluster in alpha beta; do
        on "$cluster" sitepolicy usage --period 2027 --json >own.json
        for key in core_hours jobs; do
            is_near "$(jq ".rows[] | select(.cluster == \"$cluster\").$key" centre.json)" \
                "$(jq ".total.$key" own.json)" 0.00001
        done
    done
    run sitepolicy usage --centre --by account,cluster --account granted --period 2027-01
    assert_success
    assert_matches "$output" 'granted +alpha +0 +30\.0.*granted +beta +1 +5\.0'
    assert_contains "$output" 'A paper' 'Lent' 'beta last synced'
    run sitepolicy usage --centre --by job
    assert_failure 2
    run sitepolicy usage --by cluster
    assert_failure 2
    assert_contains "$output" --centre
}

@test "a cluster that is cut off goes on within its slice, which nobody else gets" {
    use_cluster beta
    cut_off
    run sitepolicy sync
    assert_failure 1
    assert_contains "$output" "the centre's database: Can't connect"
    wait_state RUNNING "$(job beta alice remote 20)"
    wait_reason "$(job beta alice remote 20)" 'waits for a sync'

    use_cluster alpha
    id=$(job alpha alice remote 78)
    centre_clock_advance 2h
    sitepolicy sync
    assert_contains "$(sitepolicy sync)" '1 must wait for another cluster'
    job_is PENDING "$id"
    assert_contains "$(as alice sitepolicy why "$id")" 'beta last synced 2 hours ago'
}

@test "policies that disagree are reported, and the smaller figure holds" {
    on beta share_policy "$(jq '.allocations[0].accounts.remote.awards[0].core_hours = 60' \
        <<<"{$ALLOCATIONS}" | sed '1d;$d')"
    on beta sitepolicy sync
    use_cluster alpha
    run sitepolicy sync
    assert_success
    assert_contains "$output" "warning: the core_hours of remote in 'projects' from 2027-01-01: the \
policy here has 100, and that of beta has 60. The smaller holds."
    centre_figure_is alpha remote granted 60
    assert_contains "$(sitepolicy metrics)" 'sitepolicy_centre_disagreements 1'
    log_has "the clusters' policies disagree"

    on beta share_policy "${ALLOCATIONS/\"shared\": true,/}"
    assert_contains "$(on beta sitepolicy sync 2>&1)" \
        "the allocation 'projects' is not shared here, and shared and enforced on alpha"
}

@test "an allocation that one cluster has renamed is still the same one" {
    on beta share_policy "${ALLOCATIONS/\"projects\",/\"awards\", \"was\": [\"projects\"],}"
    on beta sitepolicy charge remote --amount core_hours=10 --reason Booked
    on beta sitepolicy sync
    run on alpha sitepolicy sync
    assert_lacks "$output" warning
    centre_figure_is alpha remote used 12 0.05
    centre_figure_is alpha granted granted 157
}

@test "a bad option file gets its cause, and the password is shown nowhere" {
    use_cluster alpha
    cp -p "$CONF_DIR/centre.cnf" good.cnf
    refused_for() {
        sed "$1" good.cnf >"$CONF_DIR/centre.cnf"
        run sitepolicy sync
        assert_failure 1
        assert_contains "$output" "$2"
        assert_lacks "$output" 'of the centre'
    }
    refused_for 's/pass#/wrong#/' 'Check the user and the password'
    refused_for '1s/^/\xef\xbb\xbf/' 'byte order mark'
    refused_for 's/client/Client/' 'no line [client]'
    refused_for '/^database/d' 'names no database'
    assert_contains "$(sitepolicy check 2>&1)" 'names no database'
    refused_for 's/=centre/=other/' 'GRANT ALL'
    sed 's/$/\r/; s/^user=/\n  user = /' good.cnf >"$CONF_DIR/centre.cnf"
    sitepolicy sync
    run ! grep -rF "$CENTRE_PASSWORD" "$CENTRE"/*/{log,state}

    centre_sql 'UPDATE centre.sitepolicy_centre SET version = 2'
    refused_for '' 'from a newer release'
    centre_sql 'UPDATE centre.sitepolicy_centre SET version = 1'
}

@test "a restored ledger has no slices until it is recovered, and what it lacks is named" {
    use_cluster alpha
    sqlite3 -cmd '.timeout 20000' "$STATE_DIR/sitepolicy.db" "VACUUM INTO 'backup.db'"
    sitepolicy charge whole --amount core_hours=40 --reason Booked
    sitepolicy grant whole --core-hours 5 --reason Thanks
    sitepolicy sync
    install -o slurm -m 600 backup.db "$STATE_DIR/restored.db"
    mv "$STATE_DIR/restored.db" "$STATE_DIR/sitepolicy.db"
    centre_figure_is alpha whole available_here 0
    id=$(job alpha alice whole 1)
    run sitepolicy sync
    assert_failure 1
    assert_contains "$output" 'the ledger has been restored or moved'

    run sitepolicy sync --recover
    assert_failure 1
    assert_contains "$output" 'the centre knows of 40.0 used here, and the ledger of 0.0' \
        "lacks a grant of core_hours=5 to whole in 'projects' from 2027-01-01 (Thanks)" --force
    job_is PENDING "$id"
    sitepolicy charge whole --amount core_hours=40 --reason Booked
    sitepolicy grant whole --core-hours 5 --reason Thanks
    sitepolicy sync --recover
    wait_state RUNNING "$id"
    on beta sitepolicy sync
    centre_figure_is beta whole used 40 0.05
    centre_figure_is beta whole granted 105
    is_near "$(sitepolicy usage --centre --account whole --period 2027 --json | jq .total.core_hours)" 40 0.05
}

@test "a database that has lost its data hands nothing out until every cluster has synced" {
    centre_database_create
    use_cluster alpha
    id=$(job alpha alice granted 120)
    assert_contains "$(sitepolicy sync 2>&1)" 'no slice grows until beta has synced again'
    assert_contains "$(sitepolicy sync 2>&1)" 'no slice grows until beta has synced again'
    job_is PENDING "$id"
    on beta sitepolicy sync
    assert_lacks "$(sitepolicy sync 2>&1)" 'no slice grows'
    centre_figure_is alpha granted granted 157
    centre_figure_is alpha granted used 35 0.05
}

@test "retiring a cluster frees its slices, and keeps what it used" {
    use_cluster alpha
    run sitepolicy sync --retire gamma
    assert_failure 1
    assert_contains "$output" "no cluster 'gamma'. It has: alpha, beta."
    sitepolicy sync --retire beta
    id=$(job alpha alice remote 87)
    assert_contains "$(sitepolicy sync)" 'beta is retired'
    wait_state RUNNING "$id"
    centre_figure_is alpha remote used 12 0.05
    sitepolicy sync

    use_cluster beta
    run sitepolicy sync
    assert_failure 1
    assert_contains "$output" 'beta has been retired'
    centre_figure_is beta whole available_here 0
    sitepolicy sync --recover
    centre_figure_is beta remote available 1 0.05
}

@test "the service gives an array and a heterogeneous job all of a month's SU, and names stay text" {
    account="x'); drop table days; -- <b>"
    centre_policy '"units": {"su": {"label": "SU", "charge": [{"per_hour": "cores * 2"}]}},
        "accounts": {"'"$account"'": {"users": ["alice", "bob"]}},
        "allocations": [{"name": "monthly", "shared": true, "default": {"su": 100}}]'
    centre_round
    on_each sync_start
    array=$(on alpha submit alice -A "$account" -t 10:00:00 --array 1-3)
    on alpha wait_for has_jobs 3 RUNNING
    use_cluster beta
    as bob sbatch --parsable -A "$account" -t 10:00:00 -o /dev/null : -A "$account" -t 10:00:00 \
        <<<$'#!/bin/sh\nexec sleep infinity'
    wait_for has_jobs 2 RUNNING
    on alpha wait_reason "$(on alpha submit alice -A "$account" -t 1:00:00)" 'has 0.0 SU available'

    on alpha scancel "$array"
    wait_for "sitepolicy usage --centre --format csv | grep -F 'drop table days' | grep -F ,6,"
    assert_contains "$(sitepolicy usage --centre --format html)" '-- &lt;b&gt;' 'on all clusters'
    daemon_stop sync
    assert_equal "$(grep -c 'beta is synced' "$CLUSTER/log/sync.out")" 1
}

@test "an allocation that no other cluster has by that name is reported" {
    on_each sync_stop
    centre_policy '"allocations": [{"name": "yearly", "shared": true, "default": {"core_hours": 9}}]'
    on beta share_policy '"allocations": [{"name": "annual", "shared": true, "default": {"core_hours": 9}}]'
    centre_round
    assert_contains "$(on alpha sitepolicy sync 2>&1)" \
        "the allocation 'yearly' is shared, but no other cluster has one of that name"
    assert_contains "$(on beta sitepolicy sync 2>&1)" "the allocation 'annual' is shared, but no other"
}

@test "grants that an allocation takes over by \"was\" reach the other clusters" {
    accounts='"accounts": {"heir": {"users": ["alice"]}}'
    budget='"accounts": {"heir": {"core_hours": 100}}'
    on alpha share_policy "$accounts, \"allocations\": [{\"name\": \"old\", $budget}]"
    on alpha sitepolicy grant heir --core-hours -30 --reason 'Lent'
    centre_policy "$accounts, \"allocations\": [{\"name\": \"new\", \"shared\": true, $budget}]"
    centre_round
    centre_figure_is beta heir granted 100
    on alpha share_policy "$accounts,
        \"allocations\": [{\"name\": \"new\", \"was\": [\"old\"], \"shared\": true, $budget}]"
    centre_round
    centre_figure_is beta heir granted 70
}
