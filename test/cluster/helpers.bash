# What every bats file loads: the private cluster, assertions, and default set-up and teardown.
# docs/testing.md describes them.
# shellcheck shell=bash

bats_require_minimum_version 1.5.0
# shellcheck source=scripts/lib/cluster.bash
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/cluster.bash"

# Moves to the test's own folder, where every user may write.
test_setup() {
    chmod a+rx "$BATS_RUN_TMPDIR"
    chmod 1777 "$BATS_TEST_TMPDIR"
    cd "$BATS_TEST_TMPDIR" || return
    rm -f "$CLUSTER/run/dumped"
}

# Shows the cluster's state if the test failed, and leaves the queue empty and the nodes ready for the next.
test_teardown() {
    [[ -d $CONF_DIR ]] || return 0
    [[ ${BATS_TEST_COMPLETED-} || ${BATS_TEST_SKIPPED-} || -e $CLUSTER/run/dumped ]] || cluster_dump
    daemon_runs slurmctld || return 0
    cancel_all && wait_for nodes_have_registered
}

setup() {
    test_setup
}

teardown() {
    test_teardown
}

teardown_file() {
    cluster_stop
}

has_scrontab() {
    command -v scrontab >/dev/null
}

assert_success() {
    ((status == 0)) || fail "Expected success, but the status is $status:" "$output"
}

# assert_failure [STATUS]
assert_failure() {
    ((status != 0 && status == ${1:-status})) ||
        fail "Expected failure${1:+ with status $1}, but the status is $status:" "$output"
}

# assert_equal ACTUAL EXPECTED
assert_equal() {
    [[ $1 == "$2" ]] || fail "Expected: $2" "Actual:   $1"
}

# assert_contains TEXT PART...
assert_contains() {
    local part
    for part in "${@:2}"; do
        [[ $1 == *"$part"* ]] || fail "Expected to find: $part" "In: $1" || return
    done
}

# assert_lacks TEXT PART...
assert_lacks() {
    local part
    for part in "${@:2}"; do
        [[ $1 != *"$part"* ]] || fail "Expected not to find: $part" "In: $1" || return
    done
}

# assert_matches TEXT REGEX
assert_matches() {
    [[ $1 =~ $2 ]] || fail "Expected to match: $2" "Actual: $1"
}

# node_resume NAME: for a node that was set down. It returns by itself if it happens to register.
node_resume() {
    scontrol update "NodeName=$1" State=RESUME || [[ $(sinfo --noheader --nodes "$1" --format %T) != down* ]]
}
