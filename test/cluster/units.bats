#!/usr/bin/env bats
# A site's own units: formulas, refunds by state and priority. Each test has a month to itself.

load helpers
load figures
load sites

setup_file() {
    cluster_configure --clock '2027-01-02 00:00'
    cluster_start
}

setup() {
    test_setup
    next_month
}

# su_policy FORMULA [KEYS]
su_policy() {
    set_policy <<END
{"version": 1, "accounts": {"physics": {"groups": ["phys"]}, "biology": {"groups": ["bio"], "shares": 4}},
 "units": {"su": {"label": "SU", "charge": [{"per_hour": "$1"}]}}${2:+, $2}}
END
}

MONTHLY='"allocations": [{"name": "monthly", "default": {"su": 1000}}]'

@test "memory is charged as Slurm gives it, however it is asked for" {
    su_policy memory_gb "$MONTHLY"
    costs su 12 1h alice -N 2 -n 3 --mem-per-cpu 4G -t 2:00:00
    costs su 16 1h alice -N 2 --mem 8G -t 2:00:00
    costs su 64 1h alice -w cpu1 --mem 0 -t 2:00:00
    costs su 6 1h alice -p gpu --gres gpu:2 --mem-per-gpu 3G -t 2:00:00
}

@test "the gate goes by the site's unit, and says so" {
    su_policy 'max(cores, memory_gb / 2)' "$MONTHLY"
    wait_state RUNNING "$(submit alice --mem 60G -t 30:00:00)"
    id=$(submit bob --mem 20G -t 11:00:00)
    wait_reason "$id" 'physics has 100.0 SU available until'
    assert_contains "$(as bob sitepolicy why "$id")" '110.0' SU
    assert_contains "$(as bob sbatch --test-only --explain-policy --mem 4G -t 60 --wrap true 2>&1)" \
        '1.0 core-hours and 2.0 SU' '100.0 of its 1,000.0 SU available'
}

@test "a unit that is added while a job runs counts from then on" {
    set_policy <<<'{"version": 1, "accounts": {"physics": {"groups": ["phys"]}}}'
    id=$(submit alice -n 4 -t 10:00:00)
    wait_state RUNNING "$id"
    clock_advance 2h
    sweeps_pass 2
    su_policy 'cores * 10' "$MONTHLY"
    wait_for figure_is alice units.su.committed 320 1
    clock_advance 1h
    wait_for figure_is alice units.su.used 40 1
    figure_is alice core_hours.used 12 0.2
}

@test "a run that a node failure ends is refunded, whether or not the job is requeued" {
    su_policy cores "$MONTHLY"', "refund_states": ["NODE_FAIL"]'
    ended=$(submit alice -p gpu -w gpu4 -n 2 -t 9:00:00 --no-requeue)
    requeued=$(submit alice -p gpu -w gpu4 -n 3 -t 9:00:00)
    by_hand=$(submit alice -w cpu2 -n 5 -t 9:00:00)
    wait_state RUNNING "$ended" "$requeued" "$by_hand"
    clock_advance 2h
    wait_for figure_is alice units.su.used 20 0.2
    scontrol requeuehold "$by_hand"
    scontrol update NodeName=gpu4 State=DOWN Reason=test
    wait_state NODE_FAIL "$ended"
    wait_for figure_is alice units.su.used 10 0.2
}

@test "account_fairshare goes by each account's usage and shares, in the site's unit" {
    su_policy 'cores * 10' '"priority": {"unit": "su", "half_usage": 100, "interval": 1,
        "weights": {"account_fairshare": 6000}}'
    physics=$(submit bob -t 10 --begin now+9days)
    biology=$(submit dave -t 10 --begin now+9days)
    sitepolicy charge physics --user alice --amount su=200 --reason test
    sitepolicy charge biology --user carol --amount su=200 --reason test
    wait_for priority_is "$physics" 1002000
    wait_for priority_is "$biology" 1004000
}

@test "delta: CPU and GPU jobs each have a formula and a factor, are refunded by id, and expire" {
    set_policy <<END
{"version": 1, "accounts": {"physics": {"groups": ["phys"]}},
 "units": {"su": {"charge": [{"when": {"partition": ["gpu"]}, "per_hour": "max(gpus, cores / 16, memory_gb / 62.5)"},
                             {"per_hour": "max(cores, memory_gb / 2)"}]}},
 "rates": [{"when": {"partition": ["gpu"]}, "factor": 1.5}],
 "allocations": [{"name": "projects", "period": "award", "accounts": {"physics": {"awards": [
   {"start": "$(date +%F)", "end": "$(date +%Y-%m-20)", "su": 100}]}}}]}
END
    costs su 4.5 1h alice -p gpu --gres gpu:1 -c 48 -t 2:00:00
    costs su 3 1h alice -p gpu --gres gpu:1 --mem 125G -t 2:00:00
    id=$(run_for 1h alice -n 2 --mem 20G -t 2:00:00)
    wait_for figure_is alice units.su.used 17.5 0.2
    wait_for sitepolicy refund "$id" --reason test
    sitepolicy grant physics --amount su=50 --reason Supplement
    wait_for figure_is alice units.su.available 142.5 0.2
    clock_set "$(date +%Y-%m-21)"
    refused_by_slurm alice 'has no award' -t 10
}

@test "leonardo: priority falls as a project runs ahead of an even pace, and its total stays available" {
    set_policy <<END
{"version": 1, "accounts": {"physics": {"groups": ["phys"]}},
 "units": {"local_h": {"charge": [{"per_hour": "32 * max(cores / 64, memory_gb / 512, gpus / 8)"}]}},
 "allocations": [{"name": "projects", "period": "award", "accounts": {"physics": {"awards": [
   {"start": "$(date +%F)", "end": "$(date -d '99 days' +%F)", "local_h": 1000}]}}}],
 "priority": {"interval": 1, "weights": {"pace": 100}}}
END
    began=$(date +%F)
    costs local_h 16 1h alice -p gpu -w gpu1 --gres gpu:4 -t 2:00:00
    id=$(submit alice -t 10 --begin now+90days)
    clock_set "$began + 40 days"
    wait_for priority_is "$id" 1000100
    figure_is alice units.local_h.available 984 0.2
    sitepolicy charge physics --amount local_h=784 --reason test
    wait_for priority_is "$id" 1000050
}

@test "archer2: a reservation is charged when it is booked, and its jobs are then free" {
    set_policy <<END
{"version": 1, "accounts": {"physics": {"groups": ["phys"]}},
 "units": {"cu": {"label": "CU", "charge": [{"unless": {"reservation": ["*"]}, "per_hour": "nodes"}]}},
 "allocations": [{"name": "budgets", "period": "award", "accounts": {"physics": {"awards": [
   {"start": "$(date +%F)", "end": "$(date +%Y-%m-20)", "cu": 100}]}}}]}
END
    scontrol create reservation=booked users=alice nodes=cpu2,cpu3 starttime=now duration=10:00:00
    sitepolicy charge physics --amount cu=$((2 * 10 * 3 / 2)) --id booked --reason 'Reservation booked'
    costs cu 0 1h alice --reservation booked -N 2 -t 2:00:00
    costs cu 1 1h alice -w smt1 -t 2:00:00
    wait_for figure_is alice units.cu.available 69 0.1
    scontrol delete reservation=booked
}
