# What the tests of the example sites share. Load it after helpers.
# shellcheck shell=bash

# cases_agree SITE [balance]: the site's cases pass offline, and the live cluster gives each the same
# verdict, message and partition. Takes those that state a balance, or else those that do not.
cases_agree() {
    local file=$TOP/conf-examples/$1/cases.json results case options live status count=0
    results=$(sitepolicy test --json "$file") || fail "$results" || return
    while read -r case; do
        read -ra options <<<"$(jq -r .options <<<"$case")"
        if jq -e .interactive <<<"$case" >/dev/null; then
            options=(srun --test-only "${options[@]}" true)
        else
            options=(sbatch --test-only "${options[@]}" --wrap true)
        fi
        status=accepted
        live=$(as "$(jq -r .user <<<"$case")" "${options[@]}" 2>&1 </dev/null) || status=refused
        assert_equal "${options[*]}: $status: $(sed -E '/Job [0-9]+ to start at|allocation failure/d
            s/^(sbatch|srun): (error: )?//' <<<"$live")" "${options[*]}: $(jq -r '
            (if .verdict == "refused" then "refused" else "accepted" end) + ": " + .message' <<<"$case")" || return
        assert_contains "$live" "$(jq -r '.expect.job.partition // empty | "in partition " + .' <<<"$case")" || return
        count=$((count + 1))
    done < <(jq -c --slurpfile written "$file" --arg want "${2-}" \
        '[$written[0].cases, .cases] | transpose[] | add | select(has("balance") == ($want != ""))' <<<"$results")
    ((count > 0))
}

# refused_by_slurm USER TEXT OPTION...
refused_by_slurm() {
    local said
    ! said=$(as "$1" sbatch --test-only "${@:3}" --wrap true 2>&1) || fail "Accepted: ${*:3}" || return
    assert_contains "$said" "$2"
}

# accepted USER OPTION...
accepted() {
    as "$1" sbatch --test-only "${@:2}" --wrap true
}

# time_limit_is PARTITION LIMIT [USER]: that limit is accepted, and a minute more is not.
time_limit_is() {
    accepted "${3:-alice}" -p "$1" --mem 1G -t "$2" &&
        refused_by_slurm "${3:-alice}" 'time limit' -p "$1" --mem 1G -t "$(($2 + 1))"
}

# outranks ID ID
outranks() {
    (($(job_field "$1" PriorityLong) > $(job_field "$2" PriorityLong)))
}

# level ID ID
level() {
    (($(job_field "$1" PriorityLong) == $(job_field "$2" PriorityLong)))
}

# Holds the scheduler back, so that jobs can be compared in the queue; and lets it go.
partitions_set() {
    local partition
    for partition in "${@:2}"; do
        scontrol update "PartitionName=$partition" "State=$1" || return
    done
}

# was_requeued ID
was_requeued() {
    [[ $(job_field "$1" RestartCnt) == 1 ]]
}

# spend USER ACCOUNT PARTITION TRES: imports a run of an hour that ended a minute ago.
spend() {
    local end=$(($(date +%s) - 60))
    printf '%s\n' 'JobIDRaw|User|Account|Partition|Start|End|Elapsed|AllocTRES' \
        "$((1000000 + $(stat -c %s "$CONTROLLER_LOG")))|$1|$2|$3|$((end - 3600))|$end|01:00:00|$4" |
        sitepolicy import -
}

# balance_is USER FILTER [OPTION...]: jq's FILTER holds for one of the user's balances.
balance_is() {
    as "$1" myusage --json "${@:3}" | jq -e "any(.balances[]; $2)"
}

# costs UNIT AMOUNT DURATION USER SBATCH-OPTION...: a job that runs for so long on the moved clock is
# charged that. The seconds that the test itself takes are left out.
costs() {
    local id
    id=$(submit "${@:4}") && wait_state RUNNING "$id" && clock_advance "$3" && scancel "$id" &&
        wait_for run_cost "$id" "$1" || return
    is_near "$(run_cost "$id" "$1" "$3")" "$2" 0.001
}

# run_cost ID UNIT [DURATION]: prints what the run cost, or would have in exactly that time.
run_cost() {
    local seconds=0
    [[ ! ${3-} ]] || seconds=$(($(sed 's/m/*60/; s/h/*3600/' <<<"$3")))
    sitepolicy usage --json --by job | jq --exit-status --arg unit "$2" --argjson wanted "$seconds" \
        ".rows[] | select(.job_id == $1 and .state != \"RUNNING\") |
        .[\$unit] * if \$wanted > 0 then \$wanted / .seconds else 1 end"
}
