# Reading figures from Slurm and from myusage, for the tests of caps, allocations and priority.
# shellcheck shell=bash

# The GPUs that Slurm has handed out, on all nodes.
gpus_in_use() {
    sinfo --Node --noheader --Format NodeList,GresUsed:300 | sort -u | grep -oE ':[0-9]+\(IDX' |
        tr -dc '0-9\n' | awk '{ sum += $1 } END { print sum + 0 }'
}

# count_jobs STATE [SQUEUE-OPTION...]: array tasks count singly.
count_jobs() {
    squeue --noheader --array --states "$@" | wc -l
}

# has_jobs COUNT STATE [SQUEUE-OPTION...]
has_jobs() {
    assert_equal "$(count_jobs "${@:2}")" "$1"
}

# field_is ID FIELD VALUE
field_is() {
    assert_equal "$(job_field "$1" "$2")" "$3"
}

# json_list ITEM...
json_list() {
    local IFS=,
    echo "[$*]"
}

# is_near ACTUAL EXPECTED TOLERANCE
is_near() {
    jq --null-input --exit-status "($1) - ($2) | fabs <= $3" >/dev/null ||
        fail "Expected $2, give or take $3, but it is $1."
}

# figure USER PATH [MYUSAGE-OPTION...]: a figure of the user's first balance, as core_hours.used.
figure() {
    as "$1" myusage --json "${@:3}" | jq --raw-output ".balances[0].$2"
}

# figure_is USER PATH EXPECTED TOLERANCE [MYUSAGE-OPTION...]
figure_is() {
    is_near "$(figure "$1" "$2" "${@:5}")" "$3" "$4"
}

# instant ID FIELD: a time of the job, as StartTime, in seconds since the epoch.
instant() {
    SLURM_TIME_FORMAT=%s job_field "$1" "$2"
}

priority_of() {
    job_field "$1" PriorityLong
}

# priority_is ID PRIORITY
priority_is() {
    assert_equal "$(priority_of "$1")" "$2"
}

# ranks_above ID ID
ranks_above() {
    (($(priority_of "$1") > $(priority_of "$2"))) ||
        fail "Job $1 has priority $(priority_of "$1"), and job $2 has $(priority_of "$2")."
}

# run_for DURATION USER SBATCH-OPTION...: runs a job for that long on the moved clock, and prints its id.
run_for() {
    local id
    id=$(submit "${@:2}") && wait_state RUNNING "$id" && clock_advance "$1" && finish "$id" &&
        echo "$id"
}

# finish ID...: cancels jobs, and waits until their nodes are free.
finish() {
    scancel "$@" && wait_state CANCELLED "$@"
}

# Moves the clock to the second day of the next month, when nobody has used anything.
next_month() {
    clock_set "$(date +%Y-%m-02) + 1 month"
}

sweep_count() {
    sitepolicy metrics | awk '/^sitepolicy_[a-z_]*calls_total.*"sweep"/ { print $2 }'
}

# sweeps_pass COUNT: waits until the controller has gone over a short queue so many more times.
sweeps_pass() {
    wait_for "((\$(sweep_count) >= $(($(sweep_count) + $1))))"
}
