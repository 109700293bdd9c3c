# Making up seeded requests.
# shellcheck shell=bash

pick_state=${SEED:-1}

# Adds one of its arguments to `options`. Bash's own generator differs between its versions.
pick() {
    pick_state=$(((pick_state * 1103515245 + 12345) % 2147483648))
    local choice=$((1 + (pick_state >> 16) % $#))
    options+=${!choice:+ ${!choice}}
}
