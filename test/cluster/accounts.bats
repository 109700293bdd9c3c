#!/usr/bin/env bats
# Accounts from the policy's tables, with no slurmdbd.

load helpers
load figures

# from_manual FENCE: the first such block of the page on accounts.
from_manual() {
    sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`\$/q;/^\`\`\`/!p}" "$TOP/docs/accounts.md"
}

# The manual's sheets with 298 more projects, as Excel saves them.
export_sheets() {
    local number
    {
        printf '\xef\xbb\xbf'
        from_manual 'csv accounts.csv'
        for number in {1..298}; do echo "p$number,,erin,,erin,"; done
    } | sed 's/$/\r/' >accounts.csv
    {
        from_manual 'csv budgets.csv'
        for number in {1..298}; do echo "projects,p$number,,2027-01-01,2027-01-31,$number"; done
    } | sed 's/$/\r/' >budgets.csv
}

setup_file() {
    cluster_configure --clock '2027-02-10 12:00'
    cd "$BATS_FILE_TMPDIR" || return
    export_sheets
    cp accounts.csv budgets.csv "$CONF_DIR/sitepolicy.d"
    from_manual json >"$POLICY"
    cluster_start
}

set_budgets() {
    save_policy_file "$CONF_DIR/sitepolicy.d/budgets.csv" "$@"
}

@test "300 projects load as the manual says, and loading them again changes nothing" {
    sitepolicy check --strict
    wait_for log_has 'check: done, with 0 errors and 0 warnings'
    run_for 1h alice -n 4 --mem 1G -t 2:00:00
    run -1 submit bob -n 16 --mem 1G -t 14-0
    assert_contains "$output" bob 5,000.0
    run -1 submit erin -A p298 -t 10
    assert_contains "$output" 'its last ran from 2027-01-01 to 2027-01-31'
    run -1 submit carol -A physics -t 10
    assert_contains "$output" 'Give --account one of yours: biology'
    wait_for figure_is alice units.su.used 4 0.1
    before=$(figure alice units.su)
    assert_equal "$(jq '.granted == 100000' <<<"$before")" true

    export_sheets
    tr -d '\r' <budgets.csv | set_budgets
    assert_equal "$(figure alice units.su)" "$before"
}

@test "a bad row leaves the last good tables in force, also after a restart" {
    export_sheets
    sed 's/,40000/,1/; s/^projects,p7,,2027-01-01/projects,p7,,01\/01\/2027/' budgets.csv | set_budgets --broken
    log_has 'budgets.csv:11:4: start: "01/01/2027"'
    controller_restart
    wait_for figure_is carol units.su.granted 40000 0
    submit carol --hold -t 2:00:00
}

@test "a row for a parent binds the sum of the accounts under it" {
    export_sheets
    echo projects,science,,2027-01-01,2028-12-31,1000 | cat budgets.csv - | set_budgets
    sitepolicy charge physics --amount su=900 --reason test
    wait_for figure_is alice units.su.used 900 5 --account physics
    wait_reason "$(submit carol -n 16 --mem 1G -t 10:00:00)" science
    wait_state RUNNING "$(submit carol --mem 1G -t 10:00:00)"
}
