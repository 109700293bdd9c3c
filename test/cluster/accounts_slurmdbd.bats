#!/usr/bin/env bats
# Slurm's own tree of accounts, whether or not Slurm enforces associations.

load helpers
load figures

setup_file() {
    cluster_configure --slurmdbd --clock '2027-02-10 12:00'
    cat >"$POLICY" <<'END'
{"accounts_from": "slurm",
 "accounts": {"physics": {"email": "pi@example.edu"}},
 "rules": [{"name": "one-day", "when": {"account_under": "science"}, "max": {"time": "1-0"}}],
 "allocations": [{"name": "monthly", "default": {"core_hours": 1000},
                  "accounts": {"science": {"core_hours": 100}}}]}
END
    cluster_start
    sacctmgr -i add account science
    sacctmgr -i modify account physics set parent=science
    sacctmgr -i add coordinator account=physics names=bob
    wait_for saved_tree_has '.parents.physics == "science" and .coordinators.physics.bob'
    sitepolicy charge physics --amount core_hours=90 --reason test
    wait_for figure_is alice core_hours.used 90 0 --account physics
}

saved_tree_has() {
    jq --exit-status "$1" "$STATE_DIR/sitepolicy.accounts"
}

@test "an account that sacctmgr moves comes under its new parent's rule and figure" {
    sitepolicy check --strict
    submit carol --hold -t 2-0
    id=$(submit carol --hold -n 4 -t 10:00:00)
    sacctmgr -i modify account biology set parent=science
    wait_for saved_tree_has '.parents.biology == "science"'
    run -1 submit carol -t 2-0
    assert_contains "$output" '[one-day]'
    scontrol release "$id"
    wait_reason "$id" science

    # physics takes its usage with it.
    sacctmgr -i modify account physics set parent=root
    wait_state RUNNING "$id"
    sacctmgr -i modify account physics set parent=science
    wait_for saved_tree_has '.parents.physics == "science"'
}

@test "no job on a new account slips past its parent's rule" {
    sacctmgr -i add account optics parent=physics
    sacctmgr -i add user dave account=optics
    wait_for '! submit dave -A optics --hold -t 2-0 2>refusal && grep one-day refusal'
    has_jobs 0 all --user dave
}

@test "the tree binds from the first moment of a restart with slurmdbd down" {
    id=$(submit alice -n 4 -t 10:00:00)
    wait_reason "$id" science
    slurmdbd_stop
    controller_restart
    run -1 submit alice -t 2-0
    assert_contains "$output" '[one-day]'
    wait_reason "$id" science
    slurmdbd_start
}

@test "accounts_from gives members and default accounts where Slurm enforces nothing" {
    controller_stop
    slurm_conf_remove AccountingStorageEnforce
    controller_start
    wait_for saved_tree_has '.enforced == false'
    sitepolicy check --strict
    id=$(submit alice -n 4 -t 10:00:00)
    wait_reason "$id" science
    assert_equal "$(job_field "$id" Account)" physics
    run -1 submit carol -A physics -t 10
    assert_contains "$output" 'You do not belong to account physics'
    sacctmgr -i add user carol account=physics
    wait_for submit carol -A physics --hold -t 10
}
