#!/usr/bin/env bats
# Years, awards, carry-over, borrowing, members and parents, with the policy's own accounts.

load helpers
load figures
load sites
load balances

setup_file() {
    local mode kind accounts=()
    balances_cluster_start
    for mode in "${MODES[@]}"; do
        accounts+=("{\"faculty_$mode\": {}, \"sibling_$mode\": {\"parent\": \"faculty_$mode\", \"users\": [\"bob\"]}}")
        for kind in "${KINDS[@]}"; do accounts+=("{\"${kind}_$mode\": {\"users\": [\"alice\"]}}"); done
        accounts+=("{\"tree_$mode\": {\"parent\": \"faculty_$mode\", \"users\": [\"alice\"]}}")
    done
    balances_policy "$(json_list "${accounts[@]}" | jq add)"
    use_all_but_ten
}

@test "each kind of figure is exact under hold" {
    hold_is_exact
}

@test "each kind of figure is exact under reject" {
    reject_is_exact
}

@test "each kind of figure is exact under demote" {
    demote_is_exact
}

@test "a job that ends early frees one that waits for their parent" {
    sibling=$(submit bob -A sibling_hold -t 11:00:00)
    wait_state RUNNING "$sibling"
    id=$(submit alice -A tree_hold -t 5:00:00)
    wait_reason "$id" 'faculty_hold, which tree_hold is under,'
    scancel "$sibling"
    wait_state RUNNING "$id"
}

@test "balances are the same after a restart" {
    balances() {
        as alice myusage --json | jq --exit-status '[.balances[].units.su | .granted, .used | . * 1000 | round]'
    }
    balances_are() {
        assert_equal "$(balances)" "$1"
    }
    sweeps_pass 2
    before=$(balances)
    controller_restart
    wait_for balances_are "$before"
}

@test "a queued job waits between awards, and starts on the first day of the next" {
    set_policy <<END
{"version": 1, "accounts": {"physics": {"users": ["alice"]}}, "allocations": [{"name": "projects",
 "period": "award", "accounts": {"physics": {"awards": [{"start": "2027-02-01", "end": "2027-02-10", "core_hours": 9},
   {"start": "2027-02-20", "end": "2027-02-28", "core_hours": 9}]}}}]}
END
    id=$(submit alice -t 10 --hold)
    clock_set 2027-02-11
    refused_by_slurm alice 'its next runs from 2027-02-20 to 2027-02-28). Add --begin=2027-02-20' -t 10
    accepted alice -t 10 --begin 2027-02-20
    scontrol release "$id"
    wait_reason "$id" 'physics has no award for 2027-02-11'
    clock_set 2027-02-20
    wait_state RUNNING "$id"
}
