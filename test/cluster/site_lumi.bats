#!/usr/bin/env bats
# The rules of conf-examples/lumi, on its own cluster.

load helpers
load figures
load sites

setup_file() {
    cluster_configure --site lumi --clock "2027-02-15 09:00"
    cluster_start
}

@test "lumi: offline and live verdicts agree" {
    cases_agree lumi
}

@test "lumi: a job pays for the largest of its cores, memory and GPUs, for the project's whole life" {
    costs cpu_units 384 24h alice -p small -c 4 --mem 32G -t 25:00:00
    costs gpu_units 24 24h alice -p small-g --gres gpu:1 --mem 128G -t 25:00:00
    costs cpu_units 128 1h bob -p standard -n 1 -t 2:00:00
    clock_set '2029-01-02'
    figure_is bob 'units.cpu_units.used' 512 3
    figure_is bob 'units.gpu_units.available' 49976 0.1
}
