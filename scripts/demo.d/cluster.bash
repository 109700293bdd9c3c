# The demo's cluster, which test/cluster/main.bats uses too. Source it after scripts/lib/cluster.bash.
# shellcheck shell=bash

demo_cluster_start() {
    cluster_configure --clock '2027-01-15 09:00' &&
        cp -R --no-preserve=mode "$TOP"/scripts/demo.d/sitepolicy.{json,d} "$CONF_DIR" &&
        cluster_start
}

# hours_used USER: prints the core-hours that myusage shows for that user.
hours_used() {
    as "$1" myusage --json | jq --arg user "$1" '[.balances[].users[] | select(.user == $user).core_hours] | add // 0'
}

# used_at_least USER HOURS
used_at_least() {
    hours_used "$1" | jq --exit-status ". >= $2"
}

# priorities ID OPERATOR ID: compares two jobs, with an operator of `test` such as -lt.
priorities() {
    test "$(job_field "$1" PriorityLong)" "$2" "$(job_field "$3" PriorityLong)"
}
