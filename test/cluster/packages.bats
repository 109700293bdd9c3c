#!/usr/bin/env bats
# How the scripts get packages and Slurm's source. apt and dpkg are the real ones, with a
# configuration, a list of installed packages and an archive that are all in the test's folder.

load helpers

setup() {
    test_setup
    mkdir -p apt/{sources.list.d,empty,lists/partial,cache/archives/partial} dpkg archive/pool releases
    cat >apt/apt.conf <<END
Dir::Etc "$PWD/apt";
Dir::Etc::Parts "$PWD/apt/empty";
Dir::Etc::PreferencesParts "$PWD/apt/empty";
Dir::State "$PWD/apt";
Dir::State::status "$PWD/dpkg/status";
Dir::Cache "$PWD/apt/cache";
Dir::Log "$PWD/apt";
APT::Sandbox::User "root";
END
    cat >apt/sources.list.d/ubuntu.sources <<END
Types: deb
URIs: file:$PWD/archive
Suites: noble
Components: main universe
Trusted: yes
END
    mkdir -p archive/dists/noble/{main,universe}/{source,binary-"$(dpkg --print-architecture)"}
    SOURCES=archive/dists/noble/universe/source/Sources
    PACKAGES=$(echo archive/dists/noble/universe/binary-*)/Packages
    touch dpkg/status "$SOURCES" "$PACKAGES" "${SOURCES/universe/main}" "${PACKAGES/universe/main}"
    export APT_CONFIG=$PWD/apt/apt.conf DPKG_ADMINDIR=$PWD/dpkg SITEPOLICY_CACHE=$PWD/cache
    export SLURM_RELEASES=file://$PWD/releases
}

# describe_package NAME VERSION [FIELD...]
describe_package() {
    printf '%s\n' "Package: $1" "Version: $2" 'Architecture: all' 'Maintainer: x' 'Description: x' "${@:3}" ''
}

is_installed() {
    describe_package "$@" 'Status: install ok installed' >>dpkg/status
}

is_on_offer() {
    describe_package "$@" "Filename: pool/$1.deb" 'Size: 1' >>"$PACKAGES"
}

# offer_source VERSION REVISION: adds a source package of Slurm to universe.
offer_source() (
    cd archive/pool || exit
    mkdir "slurm-wlm-$1"
    echo "$1" >"slurm-wlm-$1/META"
    tar -czf "slurm-wlm_$1.orig.tar.gz" "slurm-wlm-$1"
    mkdir -p "slurm-wlm-$1/debian/source"
    echo '3.0 (quilt)' >"slurm-wlm-$1/debian/source/format"
    printf '%s\n' 'Source: slurm-wlm' 'Maintainer: x <x@example.org>' '' 'Package: libslurm-dev' \
        'Architecture: all' >"slurm-wlm-$1/debian/control"
    printf '%s\n' "slurm-wlm ($1-$2) noble; urgency=low" '' '  * x' '' \
        ' -- x <x@example.org>  Mon, 01 Jan 2024 00:00:00 +0000' >"slurm-wlm-$1/debian/changelog"
    dpkg-source --build "slurm-wlm-$1"
    rm -r "slurm-wlm-$1"
    cd .. && dpkg-scansources pool >"../$SOURCES"
)

# in_script CODE: runs it as a script would. apt only says what it would install, and what the
# scripts put in /usr/sbin stays private.
in_script() {
    [[ $1 != need_* ]] || echo 'APT::Get::Simulate "true";' >>apt/apt.conf
    unshare --mount bash -euo pipefail -c \
        "mount -t tmpfs tmpfs /usr/sbin; source \"\$TOP/scripts/lib/setup.bash\"; $1"
}

@test "the source of the installed Slurm is found in universe, beside that of a later one" {
    is_installed libslurm-dev 23.11.4-1.2ubuntu5 'Source: slurm-wlm'
    offer_source 23.11.4 1.2ubuntu5.1
    offer_source 24.11.5 4
    run -0 --separate-stderr in_script packaged_slurm_source
    assert_equal "$(<"$output/META")" 23.11.4
}

@test "with SchedMD's packages, the source is the release's tarball, or the script asks for it" {
    for package in slurm-smd slurm-smd-dev; do is_installed "$package" 24.05.8-1 'Source: slurm-smd'; done
    for package in ca-certificates curl bzip2; do is_installed "$package" 1; done
    run -1 in_script packaged_slurm_source
    assert_contains "$output" 'set SLURM_SOURCE'
    mkdir slurm-24.05.8
    echo 24.05.8 >slurm-24.05.8/META
    tar -cjf releases/slurm-24.05.8.tar.bz2 slurm-24.05.8
    run -0 --separate-stderr in_script packaged_slurm_source
    assert_equal "$(<"$output/META")" 24.05.8
}

@test "SchedMD's packages stand in for the distribution's, which are never installed over them" {
    is_on_offer libslurm-dev 23.11.4-1
    is_on_offer slurmctld 23.11.4-1
    is_installed slurm-smd 24.05.8-1
    is_installed slurm-smd-dev 24.05.8-1 'Conflicts: libslurm-dev'
    is_installed slurm-smd-client 24.05.8-1
    run -0 in_script 'need_packages libslurm-dev slurm-client'
    assert_equal "$output" ''
    run -1 in_script 'need_packages slurmctld'
    assert_contains "$output" 'could not install these packages: slurm-smd-slurmctld. Install the'
}

@test "a package is not installed if another would have to be removed" {
    is_on_offer mariadb-server 10 'Conflicts: mysql-server'
    run -0 in_script 'need_packages mariadb-server'
    is_installed mysql-server 8
    run -1 in_script 'need_packages mariadb-server'
    assert_contains "$output" 'remove is disabled' 'choose between them yourself'
}

@test "a package that was renamed counts under its old name" {
    is_installed libfoo1t64 1 'Provides: libbar, libfoo1 (= 1)'
    run -0 in_script 'need_packages libfoo1'
    assert_equal "$output" ''
}
