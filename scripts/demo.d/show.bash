# How the demos print what they do. Source it after scripts/lib/cluster.bash.
# shellcheck shell=bash

bold='' plain=''
[[ ! -t 1 ]] || bold=$'\e[1m' plain=$'\e[0m'

heading() {
    printf '\n%s== %s%s\n' "$bold" "$*" "$plain"
}

say() {
    printf '\n# %s\n' "$*"
}

# show USER COMMAND: also leaves the output's last word, such as a job's id, in $last.
show() {
    local output status=0
    printf '%s%s$ %s%s\n' "$bold" "$1${DEMO_HOST-}" "$2" "$plain"
    output=$(as "$1" bash -c "$2" 2>&1 </dev/null) || status=$?
    [[ ! $output ]] || echo "$output"
    # shellcheck disable=SC2034 # it is for the caller
    last=${output##*[[:space:]]}
    return "$status"
}

show_refused() {
    ! show "$@" || fail "That should have been refused."
}
