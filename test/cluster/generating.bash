# Making up seeded requests.
# shellcheck shell=bash

# Adds one of its arguments to `options`, and steps `state` on. Bash's own generator differs between
# its versions.
pick() {
    state=$(((state * 1103515245 + 12345) % 2147483648))
    local choice=$((1 + (state >> 16) % $#))
    options+=${!choice:+ ${!choice}}
}
