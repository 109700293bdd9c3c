# Assertions on submissions, for the tests of rules, updates and the submit options.
# shellcheck shell=bash disable=SC2154 # `run` sets `output`

# accepts OPTION...: alice's job, held, is accepted with nothing said. Sets `id`.
accepts() {
    id=$(submit alice --hold "$@" 2>&1) || fail "Refused: $*" "$id" || return
    [[ $id =~ ^[0-9]+$ ]] || fail "Expected only an id for: $*" "$id"
}

# refuses TEXT OPTION...: alice's job is refused with a message that has the text.
refuses() {
    run submit alice --hold "${@:2}"
    assert_failure && assert_contains "$output" "$1"
}

# shows TEXT...: `scontrol show job` has each text for the job `id`.
shows() {
    assert_contains "$(scontrol --oneliner show job "$id") " "$@"
}

# counts_as TEXT OPTION...: our reading of the job has the text.
counts_as() {
    run submit alice --test-only --explain-policy "${@:2}"
    assert_matches "$output" "it counts as[^"$'\n'"]* $1[ .,]"
}

# update_refused ERROR REASON CHANGE...: 22.05 can send only the error, and logs the reason.
update_refused() {
    run as alice scontrol update job="$id" "${@:3}"
    assert_failure && assert_contains "$output" "$1" && wait_for log_has "$2" || return
    ! slurm_at_least 23.02 || assert_contains "$output" "$2"
}
