#!/usr/bin/env bats
# What the gate says of burst buffers, and how users' own text comes out in metrics.

load helpers
load faults

setup_file() {
    small_cluster_configure
    echo '{"version": 1, "mode": "audit", "allocations": [{"name": "monthly", "default": {"core_hours": 100}}]}' >"$POLICY"
    cluster_start
}

@test "the refusal of a burst buffer names only the options that cause it" {
    echo '#BB create_persistent name=x' >request
    printf '%s\n' '#!/bin/sh' '#DW jobdw capacity=1G' '#BB x' >script
    as alice sbatch --test-only --bbf=request script
    run -1 as alice sbatch --bb=x script
    assert_contains "$output" 'This cluster has no burst buffer. Remove --bb.'
    run -1 as alice salloc --bbf=request true
    assert_contains "$output" 'Remove --bb or --bbf.'
}

@test "an account's name is printable in metrics, and two that then look alike make one series" {
    for account in $'a\eb' $'a\u202eb'; do
        start_job alice --account "$account"
    done
    wait_for "sitepolicy metrics | grep -E 'granted_seconds.*account=\"a\?b\".* 720000$'"
    run -0 sitepolicy metrics
    assert_lacks "$output" $'\e' $'\u202e'
    assert_equal "$(cut -d ' ' -f 1 <<<"$output" | grep -v '^#' | sort | uniq --repeated)" ''
    promtool check metrics <<<"$output"
}
