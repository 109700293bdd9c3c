#!/usr/bin/env bats
# Whether the plugins fit this very Slurm: its symbols, and the layout of its structures.

load helpers
load faults

setup_file() {
    small_cluster_configure
    echo '{"version": 1, "rules": [{"name": "named", "set": {"time": "7"}}],
        "caps": [{"name": "one-job", "per": "user", "max": {"jobs": 1}}],
        "priority": {"weights": {"fairshare": 1000}}}' >"$POLICY"
    cluster_start
}

LIBRARY=$SITEPOLICY_PREFIX/lib/slurm-sitepolicy/libsitepolicy-controller.so

# Prints the symbols that these files define, or the libraries that they load, or the dynamic linker.
defined_by() {
    # shellcheck disable=SC2046 # one argument for each library
    nm --dynamic --defined-only --just-symbols "$@" $(ldd "$@" | grep -oP '/\S+(?= \(0x)' | sort -u) |
        sed 's/@.*//' | sort -u
}

# unresolved FILE PROGRAM. The toolchain's own weak symbols start with an underscore.
unresolved() {
    comm -23 <(nm --dynamic --undefined-only "$1" | awk '$1 == "U" || $2 !~ /^_/ { print $2 }' |
        sed 's/@.*//' | sort -u) <(defined_by "$1" "$(command -v "$2")")
}

from_make() {
    make --silent -C "$BUILD_DIR" "${@/#/print-}" | tr '\n' ' '
}

# build_altered STRUCTURE SOURCE...: installs a library in which these of its sources were compiled
# with one more field at the top of that structure, which is a `struct` tag or a typedef's name.
build_altered() {
    local slurm header file objects=() folder=$PWD/$1
    slurm=$(from_make SLURM_SOURCE | xargs)
    header=$(cd "$slurm" && grep -lE "^((typedef )?struct $1 \{|\} $1;)" slurm/*.h src/{common,slurmctld,interfaces}/*.h 2>/dev/null | head -n 1)
    mkdir -p "$folder/${header%/*}"
    tac "$slurm/$header" | awk -v name="$1" '
        $0 ~ "^} " name ";" { inside = 1 }
        /^(typedef )?struct.*\{/ && (inside || $0 ~ "struct " name " ") { print "char patched[64];"; inside = 0 }
        { print }' | tac >"$folder/$header"
    grep -q patched "$folder/$header"
    for file in $(from_make libsitepolicy_controller_la_OBJECTS); do
        objects+=("$BUILD_DIR/${file%/*}/.libs/$(basename "$file" .lo).o")
    done
    for file in "${@:2}"; do
        objects=("${objects[@]/*-$(basename "$file" .c).o/}")
    done
    # shellcheck disable=SC2046,SC2068 # lists of flags and of files
    (cd "$BUILD_DIR" && gcc -shared -fPIC -w -o "$folder/library" -Wl,-z,nodelete,-z,lazy,-Bsymbolic -I "$folder" \
        -DPACKAGE_VERSION='"0"' $(from_make SLURM_PRIVATE_CPPFLAGS) "${@:2}" ${objects[@]} .libs/libcore.a \
        $(from_make SANITIZER_CFLAGS CORE_LIBS))
    install "$folder/library" "$LIBRARY"
}

# Two jobs of one user run at once, as they were submitted.
plugins_do_nothing() {
    local ids=("$(submit alice -G 1)" "$(submit alice -G 1)")
    wait_state RUNNING "${ids[@]}"
    assert_equal "$(job_field "${ids[1]}" TimeLimit)" 10:00:00
    run as alice myusage
    assert_failure
    assert_contains "$output" 'not built for this slurmctld'
}

@test "every symbol that the plugins name is one that Slurm's programs have" {
    # Binding is lazy: a missing function would end the controller only when it is first called.
    for file in "$LIBRARY" "$SITEPOLICY_PREFIX"/lib/slurm/{job_submit,priority,burst_buffer}_sitepolicy.so; do
        assert_equal "$(unresolved "$file" slurmctld)" ''
    done
    for program in sbatch salloc srun slurmd slurmstepd; do
        assert_equal "$(unresolved "$SITEPOLICY_PREFIX/lib/slurm/spank_sitepolicy.so" "$program")" ''
    done
    assert_contains "$(unresolved "$LIBRARY" sinfo)" lock_slurmctld job_list
}

@test "built for another job record, the plugins say so once, and touch nothing" {
    running=$(start_job bob)
    controller_stop
    cp "$LEDGER" ledger
    mapfile -t sources < <(find "$TOP/plugins/controller" -name '*.c')
    build_altered job_record "${sources[@]}"
    logs "this slurmctld's job record is not as the plugins were built for" controller_start
    plugins_do_nothing
    scontrol update "JobId=$running" TimeLimit=5
    sprio
    cancel_all
    controller_stop
    assert_equal "$(log_count 'Rebuild them')" 1
    cmp ledger "$LEDGER"
}

@test "the guard knows of each other structure that the plugins read" {
    for pair in slurm_conf_t:configuration job_desc_msg_t:'job request' node_record:'node record' \
        part_record_t:'partition record' gres_job_state:'GRES of a job'; do
        controller_stop
        build_altered "${pair%:*}" "$TOP/plugins/controller/slurm/layout.c"
        controller_start
        submit bob -G 1
        wait_for log_has "this slurmctld's ${pair#*:} is not as"
        plugins_do_nothing
        cancel_all
    done
}
