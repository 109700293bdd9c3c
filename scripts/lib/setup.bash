# Sets a Debian or Ubuntu machine up for the other scripts: packages, and the source of its Slurm.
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

# Prints the installed packages, and the names that they stand in for, one to a line.
installed_packages() {
    dpkg-query -W -f '${db:Status-Status},${Package},${Provides}\n' |
        sed -n 's/^installed,//p' | tr , '\n' | awk 'NF { print $1 }'
}

# SchedMD's packages of Slurm conflict with the distribution's, and have names of their own.
has_schedmd_packages() {
    [[ $(dpkg-query -W -f '${db:Status-Status}' slurm-smd 2>/dev/null) == installed ]]
}

# package_name NAME: what this machine calls the package that Debian calls NAME.
package_name() {
    local name=$1
    if [[ $name == *slurm* ]] && has_schedmd_packages; then
        case $name in
        libslurm-dev) name=slurm-smd-dev ;;
        slurm-client) name=slurm-smd-client ;;
        *) name=slurm-smd-$name ;;
        esac
    fi
    echo "$name"
}

# need_packages NAME...: installs those that are missing. It never removes a package, and upgrades
# one only if a missing package depends on that.
need_packages() {
    local installed name missing=()
    command -v dpkg-query >/dev/null ||
        die "this script needs Debian or Ubuntu. Elsewhere, build as docs/install.md says."
    installed=$(installed_packages)
    for name; do
        name=$(package_name "$name")
        grep -qxF "$name" <<<"$installed" || missing+=("$name")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    quietly as_root "$TOP/scripts/lib/install-packages" "${missing[@]}" && return
    if [[ ${missing[*]} == *slurm-smd* ]]; then
        die "could not install these packages: ${missing[*]}. Install the slurm-smd ones from the" \
            "same build as this machine's Slurm."
    fi
    die "could not install these packages: ${missing[*]}. If apt would have to remove another," \
        "choose between them yourself. On Ubuntu, most are in the component universe."
}

# list_source_archives FOLDER: copies apt's list of archives there, each turned into its archive of
# sources. That keeps the machine's own mirrors, components and keys.
list_source_archives() {
    local main parts file
    eval "$(apt-config shell main Dir::Etc::SourceList/f parts Dir::Etc::SourceParts/d)"
    mkdir "$1"
    for file in "$main" "$parts"/*.{list,sources}; do
        [[ -r $file ]] || continue
        sed -E 's/^\s*deb\s/deb-src /; s/^Types:.*/Types: deb-src/I' "$file" >"$1/own-${file##*/}"
    done
}

# unpack_from_apt PACKAGE VERSION: unpacks a source package of that Slurm into ./slurm. apt gets
# lists of its own for this, so the machine needs no deb-src line and nothing needs root.
unpack_from_apt() {
    local apt revision
    apt=(-o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$PWD/archives"
        -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD")
    mkdir -p lists/partial
    list_source_archives archives
    # Some archives have no sources, and another may have ours all the same.
    apt-get "${apt[@]}" update || true
    # An archive keeps only its latest revision, and may also have a later Slurm.
    revision=$(apt-cache "${apt[@]}" --only-source showsrc "$1" |
        awk -v wanted="$2-" '$1 == "Version:" && index($2, wanted) == 1 { print $2 }' |
        sort --version-sort | tail -n 1)
    [[ $revision ]] && apt-get "${apt[@]}" --only-source source "$1=$revision" && mv -T "$1-$2" slurm
}

# unpack_from_schedmd VERSION: unpacks the release that slurm-smd packages are built from.
unpack_from_schedmd() {
    curl --fail --location --silent --show-error --output slurm.tar.bz2 \
        "${SLURM_RELEASES:-https://download.schedmd.com/slurm}/slurm-$1.tar.bz2" &&
        tar --extract --no-same-owner --file slurm.tar.bz2 && mv -T "slurm-$1" slurm
}

# fetch_slurm_source PACKAGE VERSION FOLDER
fetch_slurm_source() (
    work=$(mktemp -d "$CACHE/fetch.XXXXXX")
    trap 'rm -rf "$work"' EXIT
    cd "$work" || exit
    if ! unpack_from_apt "$1" "$2"; then
        has_schedmd_packages && unpack_from_schedmd "$2" || exit
    fi
    mv -T slurm "$3"
)

# Prints the folder with the source of the Slurm whose packages are installed.
packaged_slurm_source() {
    local package version source
    read -r package version < <(dpkg-query -W -f '${source:Package} ${source:Upstream-Version}\n' \
        "$(package_name libslurm-dev)")
    source=$CACHE/slurm-$version
    if [[ ! -d $source ]]; then
        if has_schedmd_packages; then
            need_packages ca-certificates curl bzip2
        fi
        echo "Fetching the source of Slurm $version" >&2
        mkdir -p "$CACHE"
        fetch_slurm_source "$package" "$version" "$source" </dev/null >"$CACHE/fetch.log" 2>&1 || true
        [[ -d $source ]] ||
            die "no archive has it: see $CACHE/fetch.log. Unpack it, and set SLURM_SOURCE to its folder."
    fi
    echo "$source"
}

# Installs what a private cluster runs. Slurm itself comes in packages, unless SLURM_PREFIX is set.
need_cluster_packages() {
    need_packages munge libfaketime iproute2 hostname mount jq
    [[ ${SLURM_PREFIX-} ]] || need_packages slurmctld slurmd slurm-client
    ((EUID == 0)) || need_packages uidmap
}

# Prints why no private cluster can run here, or nothing.
sandbox_obstacle() {
    local error
    error=$("$TOP/scripts/lib/sandbox" true 2>&1) && return
    echo "a private cluster needs root, or user namespaces (which Ubuntu restricts) and a range" \
        "in /etc/subuid and /etc/subgid (${error//$'\n'/ })"
}
