# Six kinds of figure, each under hold, reject and demote, for the files that test them with and
# without slurmdbd. Each kind and mode has an account, in which alice has just 10 SU available.
# shellcheck shell=bash

KINDS=(year award carry borrow member tree)
MODES=(hold reject demote)

# allocation_of KIND MODE
allocation_of() {
    local account=$1_$2 rest under=$1_$2 demote_to=''
    case $1 in
    year) rest='"period": "year", "year_starts": "09-01", "default": {"su": 30}' ;;
    award) rest='"period": "award", "default": {"awards": [{"start": "2026-12-01", "end": "2027-01-20", "su": 99},
        {"start": "2027-01-21", "end": "2027-06-30", "su": 30}]}' ;;
    carry) rest='"carry_over": 1, "default": {"su": 15}' ;;
    borrow) rest='"borrow": "100%", "default": {"su": 10}' ;;
    member) rest='"default": {"su": 40, "members": {"a*": {"su": "25%"}}}' ;;
    tree) under=faculty_$2 rest="\"default\": {\"su\": 99}, \"accounts\": {\"$under\": {\"su\": 30}}" ;;
    esac
    [[ $2 != demote ]] || demote_to='"demote_to": {"cpu": "pauper"},'
    echo "{\"name\": \"$account\", \"when\": {\"account_under\": [\"$under\"]}, \"exhausted\": \"$2\", $demote_to $rest}"
}

# balances_policy [ACCOUNTS]
balances_policy() {
    local kind mode allocations=()
    for mode in "${MODES[@]}"; do
        for kind in "${KINDS[@]}"; do allocations+=("$(allocation_of "$kind" "$mode")"); done
    done
    set_policy <<END
{"version": 1, ${1:+\"accounts\": $1,} "units": {"su": {"label": "SU", "charge": [{"per_hour": "cores"}]}},
 "allocations": $(json_list "${allocations[@]}")}
END
}

# balances_cluster_start [OPTION...]
balances_cluster_start() {
    cluster_configure --clock '2027-01-25 00:00' "$@"
    slurm_conf 'PartitionName=pauper Nodes=cpu[1-3]'
    cluster_start
}

# Spends in January, and moves on to February.
use_all_but_ten() {
    local mode spent
    for mode in "${MODES[@]}"; do
        for spent in year=20 award=20 carry=12 borrow=20; do
            sitepolicy charge "${spent%=*}_$mode" --amount "su=${spent#*=}" --reason test || return
        done
    done
    wait_for figure_is alice units.su.used 20 0 --account borrow_demote || return
    next_month
    for mode in "${MODES[@]}"; do
        sitepolicy charge "carry_$mode" --amount su=8 --reason test &&
            sitepolicy charge "sibling_$mode" --amount su=20 --reason test || return
    done
    wait_for "as alice sbatch --test-only --explain-policy -A tree_demote -t 1 --wrap true 2>&1 | grep '10.0 of its 30.0'"
}

# holder_of KIND MODE: how messages name the figure that is short.
holder_of() {
    case $1 in
    member) echo "alice, as a member of $1_$2," ;;
    tree) echo "faculty_$2, which $1_$2 is under," ;;
    *) echo "$1_$2" ;;
    esac
}

# start_each MODE TIME: starts a job of one core in each kind's account.
start_each() {
    local kind ids=()
    for kind in "${KINDS[@]}"; do ids+=("$(submit alice -A "${kind}_$1" -t "$2")") || return; done
    wait_state RUNNING "${ids[@]}"
}

hold_is_exact() {
    local kind
    local -A waiting
    start_each hold 9:00:00
    for kind in "${KINDS[@]}"; do waiting[$kind]=$(submit alice -A "${kind}_hold" -t 1:01:00); done
    for kind in "${KINDS[@]}"; do
        wait_reason "${waiting[$kind]}" "$(holder_of "$kind" hold) has 1.0 SU available"
    done
    start_each hold 1:00:00
    # Hours that come back in one account free a job in another under the same parent.
    sitepolicy charge sibling_hold --amount su=-2 --reason test
    wait_state RUNNING "${waiting[tree]}"
    has_jobs 5 pending
}

reject_is_exact() {
    local kind
    start_each reject 9:00:00
    for kind in "${KINDS[@]}"; do
        refused_by_slurm alice "$(holder_of "$kind" reject) has 1.0 available" -A "${kind}_reject" -t 1:01:00
    done
    start_each reject 1:00:00
}

demote_is_exact() {
    local kind
    start_each demote 9:00:00
    start_each demote 1:00:00
    has_jobs 12 running --partition cpu
    for kind in "${KINDS[@]}"; do
        assert_contains "$(accepted alice -A "${kind}_demote" -t 10 --explain-policy 2>&1)" 'in partition pauper' \
            "$(holder_of "$kind" demote) has used up"
    done
}
