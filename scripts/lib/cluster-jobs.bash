# Jobs and policies on the private cluster. Sourced by cluster.bash.
# shellcheck shell=bash

# submit USER [SBATCH-OPTION...]: prints the job's id. With no --wrap, it runs until it is ended.
submit() {
    local script=(--output /dev/null --wrap 'exec sleep infinity')
    [[ " ${*:2}" != *' --wrap'* ]] || script=()
    as "$1" sbatch --parsable "${script[@]}" "${@:2}"
}

# job_field ID FIELD: a field of `squeue --Format`, such as Partition, NodeList or tres-alloc.
job_field() {
    squeue --all --noheader --states all --jobs "$1" --Format "$2:1000" | sed 's/ *$//'
}

job_state() {
    job_field "$1" State
}

job_reason() {
    job_field "$1" Reason
}

# job_is STATE ID...: all of them are in that state.
job_is() {
    local id state
    for id in "${@:2}"; do
        state=$(job_state "$id" | sort -u)
        [[ $state == "$1" ]] || fail "Job $id is ${state:-unknown}, not $1." || return
    done
}

# reason_has ID TEXT: TEXT may leave out the gate's code, as "one: alice" for "one:CapIsFull... alice".
reason_has() {
    local reason plain
    reason=$(job_reason "$1")
    plain=$(sed -E 's/^([^ ]+:)[A-Z][A-Za-z]+\.* /\1 /' <<<"$reason")
    [[ $reason == *"$2"* || $plain == *"$2"* ]] || fail "The reason of job $1 is '$reason', without '$2'."
}

# wait_state STATE ID...
wait_state() {
    wait_for job_is "$@"
}

# wait_reason ID TEXT
wait_reason() {
    wait_for reason_has "$@"
}

# in_sacct ID: the controller has recorded the job, which takes 22.05 up to 5 seconds. If a job is
# requeued before that, backfill may clear its start time, and sacct never learns it. Being listed is
# not enough: for a step of an unrecorded job, slurmdbd makes up a row with no partition.
in_sacct() {
    [[ $(sacct --noheader --allocations --parsable2 --format Partition --jobs "$1") ]]
}

# Succeeds if each running batch job's script has reached its node.
launches_are_done() {
    local id batch host
    while read -r id batch host; do
        [[ $batch == 0 ]] || ! daemon_runs "$host" ||
            test -e "$CLUSTER/spool/$host/$(printf job%05d "$id")/slurm_script" || return
    done < <(squeue --all --noheader --states running --Format JobID,BatchFlag,BatchHost)
}

queue_is_empty() {
    local ids
    ids=$(squeue --all --noheader --format %F | sort -u) || return
    [[ $ids ]] || return 0
    # shellcheck disable=SC2086 # one argument for each job
    scancel --quiet $ids
    return 1
}

# Cancels every job, and waits until the nodes are free.
cancel_all() {
    wait_for -t 60 queue_is_empty
}

# log_count TEXT: how many lines of the controller's log contain it.
log_count() {
    grep -cF -- "$1" "$CONTROLLER_LOG" || true
}

# log_has TEXT [COUNT]: more than COUNT lines contain it, by default more than none.
log_has() {
    (($(log_count "$1") > ${2:-0})) || fail "The controller's log has no new line with '$1'."
}

# reload_after EXPECTED COMMAND...: runs a command that changes the policy's files, then waits for
# the controller's verdict, which must be EXPECTED: "loaded" or "not loaded".
reload_after() {
    local verdict='sitepolicy: policy (not )?loaded' lines
    lines=$(wc -l <"$CONTROLLER_LOG")
    "${@:2}" || return
    daemon_runs slurmctld || daemon_runs backup || return 0
    wait_for "tail -n +$((lines + 1)) '$CONTROLLER_LOG' | grep -E '$verdict'" || return
    tail -n "+$((lines + 1))" "$CONTROLLER_LOG" | grep -F "sitepolicy: policy $1" >/dev/null ||
        fail "Expected the policy to be $1, but:" "$(tail -n "+$((lines + 1))" "$CONTROLLER_LOG")"
}

# save_policy_file FILE [--broken]: saves standard input as FILE, in one step, if it differs.
save_policy_file() {
    local expected=loaded
    [[ ${2-} != --broken ]] || expected='not loaded'
    cat >"$CLUSTER/run/policy.new"
    cmp -s "$CLUSTER/run/policy.new" "$1" ||
        reload_after "$expected" mv "$CLUSTER/run/policy.new" "$1"
}

# set_policy [--broken] <JSON
# shellcheck disable=SC2120
set_policy() {
    save_policy_file "$POLICY" "$@"
}

# set_rule NAME.lua [--broken] <LUA
set_rule() {
    save_policy_file "$CONF_DIR/sitepolicy.d/$1" "${@:2}"
}

# Removes all Lua rules.
remove_rules() {
    [[ $(ls -A "$CONF_DIR/sitepolicy.d") ]] || return 0
    reload_after loaded find "$CONF_DIR/sitepolicy.d" -mindepth 1 -delete
}
