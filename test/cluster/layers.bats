#!/usr/bin/env bats
# Lint keeps the source in layers.

load helpers

# tree_with FILE HEADER: a source tree of one file, which includes that header.
tree_with() {
    rm -rf tree
    mkdir -p tree/{lib,plugins,tools} "tree/${1%/*}"
    echo "#include $2" >"tree/$1"
}

@test "a file may include an earlier layer, and the project's own source keeps to that" {
    tree_with lib/gate/new.c '"lib/accounting/meter.h"'
    "$TOP/scripts/check-layers" tree
    tree_with tools/sitepolicy/why/new.c '"tools/formats/sacct.h"'
    "$TOP/scripts/check-layers" tree
    "$TOP/scripts/check-layers"
}

@test "an include of a later layer, or of the other stack, is named with its file and line" {
    for pair in lib/job:lib/policy lib/gate:lib/rules lib/query:plugins/controller tools/formats:tools/common \
        tools/common:tools/sitepolicy plugins/controller:tools/formats tools/myusage:plugins/controller; do
        tree_with "${pair%:*}/new.c" "\"${pair#*:}/some.h\""
        run ! "$TOP/scripts/check-layers" tree
        assert_contains "$output" "${pair%:*}/new.c:1: ${pair%:*} may not include ${pair#*:}"
    done
}

@test "the core may include nothing of Slurm, and have no folder outside the layers" {
    tree_with lib/job/new.c '<slurm/slurm.h>'
    run ! "$TOP/scripts/check-layers" tree
    assert_contains "$output" 'may not include a header of Slurm'
    tree_with lib/extra/new.c '<stdio.h>'
    run ! "$TOP/scripts/check-layers" tree
    assert_contains "$output" 'is in no layer'
}
