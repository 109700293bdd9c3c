# Minimal Debian systems in a folder, for other releases and for clean installations. Needs root.
# shellcheck shell=bash

declare -A DEBIAN_SUITES=([12]=bookworm [13]=trixie)

# Prints "URI SUITE" for each of Debian's own archives in apt's configuration.
debian_archives() {
    # shellcheck disable=SC2016 # apt expands these
    apt-get indextargets --format '$(REPO_URI) $(RELEASE)' \
        'Origin: Debian' 'Created-By: Packages' 'Component: main' | sort -u
}

# make_root RELEASE FOLDER: a fresh system, copied from one that is bootstrapped once.
make_root() {
    local suite=${DEBIAN_SUITES[$1]-} base mirror
    [[ $suite ]] || die "Debian $1 is not supported: use 12 or 13."
    ((EUID == 0)) || die "this needs root."
    base=$CACHE/debian-$1-base
    if [[ ! -d $base ]]; then
        need_packages debootstrap debian-archive-keyring
        [[ $(debian_archives) ]] || quietly apt-get update
        mirror=$(debian_archives | awk '$2 !~ /-/ && !found++ { print $1 }')
        echo "Bootstrapping Debian $1" >&2
        mkdir -p "$CACHE"
        rm -rf "$base.new"
        # On Ubuntu there is no such mirror, and debootstrap takes its own default.
        quietly unshare --mount debootstrap --variant=minbase "$suite" "$base.new" ${mirror:+"$mirror"}
        apt-config dump | sed -nE '/^Acquire::(Check-|https?::)/Ip' >"$base.new/etc/apt/apt.conf.d/host"
        echo force-unsafe-io >"$base.new/etc/dpkg/dpkg.cfg.d/fast"
        rm -f "$base.new"/var/cache/apt/archives/*.deb
        mv "$base.new" "$base"
    fi
    cp -a "$base" "$2.new"
    mv "$2.new" "$2"
}

# in_root FOLDER DIRECTORY COMMAND...: its mounts and processes end with the command.
in_root() {
    cp --dereference /etc/resolv.conf /etc/hosts "$1/etc"
    # pivot_root and not chroot, which would forbid user namespaces inside.
    # shellcheck disable=SC2016 # the inner shell expands these
    env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root LANG=C.UTF-8 TERM="${TERM:-dumb}" \
        ${SANITIZE:+SANITIZE="$SANITIZE"} ${http_proxy:+http_proxy="$http_proxy"} \
        setpriv --pdeathsig KILL unshare --mount --pid --kill-child bash -ec '
            mount --bind "$0" "$0" && cd "$0"
            mount -t proc proc proc
            mount --rbind /dev dev
            mount --rbind /sys sys
            pivot_root . mnt
            umount --lazy /mnt
            cd "$1"
            "${@:2}"
            exit' "$@"
}

# copy_checkout FOLDER: the working tree as it is now, less what git ignores. Unchanged files keep
# their times, so a build there is incremental.
copy_checkout() {
    need_packages rsync
    mkdir -p "$1"
    rsync --archive --delete --exclude=/.git --exclude-from="$TOP/.gitignore" "$TOP/" "$1"
}
