#!/usr/bin/env bats
# Years, awards, carry-over, borrowing, members and parents, with Slurm's accounts and tree.

load helpers
load figures
load sites
load balances

setup_file() {
    local mode accounts
    balances_cluster_start --slurmdbd
    for mode in "${MODES[@]}"; do
        accounts=$(IFS=, && echo "${KINDS[*]/%/_$mode}")
        sacctmgr -i add account "${accounts/tree/faculty}"
        sacctmgr -i add account "tree_$mode,sibling_$mode" "parent=faculty_$mode"
        sacctmgr -i add user alice "account=$accounts"
    done
    balances_policy
    use_all_but_ten
}

@test "each kind of figure is exact under hold, with slurmdbd" {
    hold_is_exact
}

@test "each kind of figure is exact under reject, with slurmdbd" {
    reject_is_exact
}

@test "each kind of figure is exact under demote, with slurmdbd" {
    demote_is_exact
}
