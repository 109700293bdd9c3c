# Sets a Debian machine up for the other scripts: packages, and the source of its Slurm.
# shellcheck shell=bash

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
CACHE=${SITEPOLICY_CACHE:-$TOP/.deps-cache}
SANITIZE=${SANITIZE-}
BUILD_DIR=$(realpath -m "${BUILD_DIR:-$TOP/build${SLURM_PREFIX:+-${SLURM_PREFIX##*/}}${SANITIZE:+-${SANITIZE//,/-}}}")

die() {
    echo "${0##*/}: $*" >&2
    exit 1
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) && return
    echo "$output" >&2
    return 1
}

# clean_up FOLDER, for a trap on EXIT: ends what still runs in the background. That a job has just
# ended by itself must not become the script's status.
clean_up() {
    jobs -pr | xargs -r kill 2>/dev/null || true
    rm -rf "$1"
}

# need_packages NAME...: installs those that are missing. A package that is there is never upgraded.
need_packages() {
    local installed name missing=()
    installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n') ||
        die "this script needs Debian 12 or 13. Elsewhere, build as docs/install.md says."
    for name; do
        [[ $'\n'$installed$'\n' == *$'\n'"installed $name"$'\n'* ]] || missing+=("$name")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    quietly as_root "$TOP/scripts/lib/install-packages" "${missing[@]}" ||
        die "could not install these packages: ${missing[*]}"
}

# Prints "URI SUITE" for each of Debian's own archives in apt's configuration.
debian_archives() {
    # shellcheck disable=SC2016 # apt expands these
    apt-get indextargets --format '$(REPO_URI) $(RELEASE)' \
        'Origin: Debian' 'Created-By: Packages' 'Component: main' | sort -u
}

# fetch_slurm_source URI SUITE VERSION FOLDER: apt gets lists of its own for this, so the machine
# needs no deb-src line and nothing needs root.
fetch_slurm_source() (
    work=$(mktemp -d "$CACHE/fetch.XXXXXX")
    trap 'rm -rf "$work"' EXIT
    cd "$work" && mkdir -p lists/partial || exit
    echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $1 $2 main" >sources.list
    apt=(apt-get -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work")
    "${apt[@]}" update && "${apt[@]}" source slurm-wlm && mv -T "slurm-wlm-$3" "$4"
)

# Prints the folder with the source of the installed Slurm, from the first archive that has it.
debian_slurm_source() {
    local version source uri suite
    version=$(dpkg-query -W -f '${source:Upstream-Version}' libslurm-dev)
    source=$CACHE/slurm-$version
    if [[ ! -d $source ]]; then
        echo "Fetching the source of Slurm $version" >&2
        [[ $(debian_archives) ]] || quietly as_root apt-get update
        mkdir -p "$CACHE"
        while [[ ! -d $source ]] && read -r uri suite; do
            fetch_slurm_source "$uri" "$suite" "$version" "$source" </dev/null || true
        done < <(debian_archives) >"$CACHE/fetch.log" 2>&1
        [[ -d $source ]] ||
            die "no archive has it: see $CACHE/fetch.log. Unpack it, and set SLURM_SOURCE to its folder."
    fi
    echo "$source"
}

# Installs what a private cluster runs. Slurm itself is Debian's, unless SLURM_PREFIX is set.
need_cluster_packages() {
    need_packages munge libfaketime iproute2 hostname mount jq
    [[ ${SLURM_PREFIX-} ]] || need_packages slurmctld slurmd slurm-client
    ((EUID == 0)) || need_packages uidmap
}

# Prints why no private cluster can run here, or nothing.
sandbox_obstacle() {
    local error
    error=$("$TOP/scripts/lib/sandbox" true 2>&1) && return
    echo "a private cluster needs root, or user namespaces and a range in /etc/subuid and" \
        "/etc/subgid (${error//$'\n'/ })"
}
