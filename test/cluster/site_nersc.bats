#!/usr/bin/env bats
# The rules of conf-examples/nersc, on its own cluster.

load helpers
load figures
load sites

setup_file() {
    cluster_configure --site nersc --clock "2027-01-15 09:00"
    cluster_start
}

@test "nersc: offline and live verdicts agree, also for a project with nothing left" {
    cases_agree nersc
    sitepolicy charge m2 --amount node_hours=100 --reason test
    wait_for figure_is carol units.node_hours.available 0 0
    cases_agree nersc balance
    wait_state RUNNING "$(submit carol -p overrun -t 10)"
}

@test "nersc: a large job pays half" {
    cp -R "$TOP/conf-examples/nersc" .
    sed -i 's/c\[1-2\]/c[1-300]/' nersc/nodes.conf
    echo '{"cases": [{"name": "large", "options": "-N 256 -t 60", "expect": {"cost": {"node_hours": 128}}},
        {"name": "less", "options": "-N 255 -t 60", "expect": {"cost": {"node_hours": 255}}}]}' >nersc/cases.json
    sitepolicy test nersc/cases.json
}

@test "nersc: a preemptible job pays for two hours" {
    run_for 30m alice -p preempt -t 1:00:00
    wait_for figure_is alice units.node_hours.used 1 0.000001
}

@test "nersc: the year ends on its own day" {
    clock_set '2027-01-20 07:50' # in UTC
    figure_is alice units.node_hours.granted 8000 0
    clock_advance 20m
    figure_is alice units.node_hours.granted 10000 0
    run ! accepted carol -t 10
    assert_contains "$output" 'm2 has no award for 2027-01-20 (its last ran from 2026-01-21 to 2027-01-19)'
}

@test "nersc: time that is unused against the plan is taken back, once" {
    clock_set '2027-04-20'
    sitepolicy charge m1 --amount node_hours=400 --reason test
    wait_for figure_is alice units.node_hours.used 400 0
    bash "$TOP/conf-examples/nersc/take-back" m1 10
    wait_for figure_is alice units.node_hours.granted 9400 0
    assert_contains "$(bash "$TOP/conf-examples/nersc/take-back" m1 10)" already
}
