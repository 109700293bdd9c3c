#!/usr/bin/env bats
# The rules of conf-examples/tacc, on its own cluster.

load helpers
load figures
load sites

setup_file() {
    cluster_configure --site tacc --clock "2027-01-15 09:00"
    cluster_start
}

@test "tacc: offline and live verdicts agree" {
    cases_agree tacc
}

@test "tacc: a job pays for its nodes at the queue's rate, for 15 minutes at least, and only if it ran" {
    scancel "$(submit alice -p spr -N 4 -t 10 --hold)"
    run_for 5m alice -p spr -N 4 -t 1:00:00
    wait_for figure_is alice units.su.used 2 0.000001
    controller_restart
    wait_for figure_is alice units.su.used 2 0.000001
    costs su 192 24h alice -p spr -N 4 -t 25:00:00
}
