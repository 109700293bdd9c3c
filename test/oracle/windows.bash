# The oracle's windows, which windows.txt lists: what `record` and `compare` share.
# shellcheck shell=bash

ORACLE=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

window_names() {
    awk '/^[a-z]/ { print $1 }' "$ORACLE/windows.txt"
}

# window_read NAME: sets WINDOW_SET, WINDOW_CONF, WINDOW_POLICY, WINDOW_AGAINST and WINDOW_VARIABLES.
# shellcheck disable=SC2034 # the scripts that source this file use them
window_read() {
    local cluster policy
    read -r _ WINDOW_SET cluster policy WINDOW_AGAINST WINDOW_VARIABLES < <(grep "^$1 " "$ORACLE/windows.txt") ||
        { echo "There is no window '$1' in $ORACLE/windows.txt." >&2 && return 1; }
    WINDOW_CONF=$ORACLE/clusters/$cluster.conf WINDOW_POLICY=$ORACLE/policies/$policy.json
}

# window_jobs [VARIABLE=VALUE...]: prints the jobs of the window that was read. Its cluster's file
# has the generator's partitions in a comment, which a window's `load` is put into.
# shellcheck disable=SC2120 # only a run in real time gives one
window_jobs() {
    local variable partitions options=()
    partitions=$(sed -n 's/^# partitions: //p' "$WINDOW_CONF" | xargs)
    for variable in users=12 accounts=4 $WINDOW_VARIABLES "$@"; do
        if [[ $variable == load=* ]]; then
            partitions=${partitions//LOAD/${variable#*=}}
        else
            options+=(-v "$variable")
        fi
    done
    awk "${options[@]}" -v partitions="$partitions" -f "$ORACLE/../../scripts/lib/workload.awk"
}

# window_digest: prints a checksum of all that the oracle is given for the window that was read.
window_digest() {
    { window_jobs && cat "$WINDOW_CONF" "$WINDOW_POLICY"; } | sha256sum | cut -c 1-16
}
