# What the stages that install the suite on a clean system share.
# shellcheck shell=bash

# shellcheck source=scripts/lib/setup.bash
source "$(dirname "$0")/../scripts/lib/setup.bash"
# shellcheck source=scripts/lib/debian-root.bash
source "$TOP/scripts/lib/debian-root.bash"

# clean_system RELEASE: makes one in $root, which is removed on exit.
clean_system() {
    mkdir -p "$CACHE"
    scratch=$(mktemp -d "$CACHE/clean.XXXXXX")
    trap 'rm -rf --one-file-system "$scratch"' EXIT
    root=$scratch/root
    make_root "$1" "$root"
}

# test_installed PREFIX: runs the main job in $root. The test's own files are all that it gets of
# the checkout. With an empty PREFIX, Slurm must find the plugins by itself.
test_installed() {
    mkdir -p "$root/srv/rig"
    (cd "$TOP" && cp -R --parents scripts/{lib,demo.d} test/cluster/{helpers.bash,main.bats} "$root/srv/rig")
    in_root "$root" /srv/rig env SITEPOLICY_PREFIX="$1" bash -ec '
        source scripts/lib/setup.bash
        need_cluster_packages
        need_packages bats
        scripts/lib/sandbox bats --tap --print-output-on-failure test/cluster/main.bats'
}
