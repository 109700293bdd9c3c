#!/usr/bin/env bats
# scripts/demo's options, and its cleaning up. CI runs the whole tour on a clean system.

load helpers

# The demo's daemons are the only ones in this file's sandbox.
no_daemon_is_left() {
    ! pgrep --list-full 'slurmctld|slurmd|slurmstepd|munged'
}

@test "--shell gives a shell on the demo's cluster, which ends with it" {
    run "$TOP/scripts/demo" --shell <<<'as alice srun -Q -t 5 --mem 1G --gpu-type=l40 hostname'
    assert_success
    assert_equal "${lines[-1]}" gpu4
    no_daemon_is_left
}

@test "--site boots that site's cluster, under its policy" {
    run "$TOP/scripts/demo" --site ifml <<<'as alice sbatch --wrap true'
    assert_contains "$output" allnodes 'This job has no time limit'
}

@test "--centre spends one award from two clusters" {
    run "$TOP/scripts/demo" --centre
    assert_success
    assert_matches "$output" 'north +alice +1 +300\.[0-9].*south +bob +1 +660\.[0-9].*The clusters are gone'
    no_daemon_is_left
}

@test "--site with another name lists the sites" {
    run "$TOP/scripts/demo" --site nowhere
    assert_failure
    assert_contains "$output" 'borah cosma costar'
}

@test "Ctrl-C in the middle of the tour leaves no daemon" {
    setsid env --default-signal "$TOP/scripts/demo" >out 2>&1 3>&- &
    wait_for -t 120 grep 'Submitted batch job 2' out
    run ! no_daemon_is_left
    kill -s INT -- "-$!"
    wait_for no_daemon_is_left
    assert_lacks "$(<out)" 'The cluster is gone'
}
