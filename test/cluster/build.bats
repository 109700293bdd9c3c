#!/usr/bin/env bats
# What configure refuses, what the built plugins show to their hosts, and how the scripts end.

load helpers

setup_file() {
    SOURCE=$(make --silent -C "$BUILD_DIR" print-SLURM_SOURCE)
    VERSION=$(make --silent -C "$BUILD_DIR" print-SLURM_VERSION)
    export SOURCE VERSION
}

configure() {
    "$TOP/configure" --quiet ${SLURM_PREFIX:+"--with-slurm=$SLURM_PREFIX"} "$@"
}

# assert_exports FILE REGEX: the file exports something, and nothing that does not match.
assert_exports() {
    local symbols
    symbols=$(nm --dynamic --defined-only --format=just-symbols "$SITEPOLICY_PREFIX/lib/$1")
    assert_matches "$symbols" .
    assert_equal "$(grep -vxE "$2" <<<"$symbols")" ''
}

@test "each plugin exports only its entry points" {
    common='plugin_(name|type|version)|init|fini'
    assert_exports slurm/job_submit_sitepolicy.so "$common|job_(submit|modify)"
    assert_exports slurm/priority_sitepolicy.so "$common|priority_p_\w+"
    assert_exports slurm/burst_buffer_sitepolicy.so "$common|bb_p_\w+"
    assert_exports slurm/spank_sitepolicy.so "$common|spank_plugin_version|slurm_spank_\w+"
    assert_exports slurm-sitepolicy/libsitepolicy-controller.so 'sitepolicy_\w+'
}

@test "the SPANK plugin needs nothing on a compute node but the C library" {
    run readelf --dynamic "$SITEPOLICY_PREFIX/lib/slurm/spank_sitepolicy.so"
    assert_success
    assert_equal "$(grep NEEDED <<<"$output" | grep -v '\[libc\.so')" ''
}

@test "nothing links MariaDB's library, and configure does without its headers" {
    run -0 readelf --dynamic "$SITEPOLICY_PREFIX"/bin/* "$SITEPOLICY_PREFIX"/lib/slurm*/*.so
    assert_lacks "$output" mariadb
    configure --with-slurm-source="$SOURCE" --without-mariadb --enable-werror --disable-dependency-tracking
    run -1 grep HAVE_MARIADB Makefile
    make --silent CFLAGS=-O0 tools/sitepolicy/centre/mariadb.lo
}

@test "configure asks for Slurm's source, and says how to get it" {
    run configure
    assert_failure
    assert_contains "$output" "source of Slurm $VERSION" 'apt-get source slurm-wlm' --with-slurm-source=DIR
}

@test "configure refuses a folder that is not Slurm's source" {
    run configure --with-slurm-source="$PWD"
    assert_failure
    assert_contains "$output" "$PWD is not a Slurm source"
}

@test "configure refuses the source of another version, even by one patch level" {
    mkdir other
    ln -s "$SOURCE/src" other/src
    sed -E 's/(Micro:\s*).*/\199/' "$SOURCE/META" >other/META
    run configure --with-slurm-source=other
    assert_failure
    assert_contains "$output" "is Slurm ${VERSION%.*}.99, but the installed Slurm is $VERSION"
}

@test "configure names every missing library at once, with its packages" {
    PKG_CONFIG_LIBDIR=$PWD run configure --with-slurm-source="$SOURCE"
    assert_failure
    assert_contains "$output" libglib2.0-dev libjansson-dev libsqlite3-dev liblua5.4-dev lua-devel
}

@test "a script that has waited for its jobs succeeds and cleans up, whichever of them ended last" {
    mkdir results
    cat >script <<'END'
source "$TOP/scripts/lib/setup.bash"
trap 'clean_up results' EXIT
until test -s results/pid && ! test -e "/proc/$(<results/pid)"; do sleep 0.1; done &
echo "$BASHPID" >results/pid &
wait
END
    run -0 bash -euo pipefail script
    test ! -e results
}
